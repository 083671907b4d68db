// Puts the page together.

import { Analysis } from "./analysis.js";
import { ask } from "./api.js";
import { byId, complain, showView } from "./dom.js";
import { editRules } from "./editor.js";
import { Field } from "./field.js";
import { offerGames } from "./games.js";
import { keepLink, linked } from "./link.js";
import { listMoves } from "./moves.js";
import { openRecords, saveRecords } from "./records.js";
import { Review } from "./review.js";
import { watchRun } from "./run.js";
import { seatPlayers } from "./seats.js";
import { Table, USUAL_SEATS } from "./table.js";

/** @import { SetUp } from "./table.js" */

const THEME = "moku-theme";

function switchThemes() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem(THEME) ?? "";
  byId("theme").onclick = () => {
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem(THEME, dataset.theme);
  };
}

/**
 * @param {Field} field
 * @param {Analysis} analysis
 */
function listenToKeys(field, analysis) {
  const press = (/** @type {string} */ id) => () => byId(id).hidden || byId(id).click();
  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys = {
    arrowleft: press("back"),
    arrowright: press("forward"),
    home: press("first"),
    end: press("last"),
    "ctrl+z": press("undo"),
    "ctrl+y": press("redo"),
    "ctrl+shift+z": press("redo"),
    a: press("analyse"),
    h: press("heat"),
    p: press("pause"),
    b: () => analysis.playBest(),
    m: () => byId("typed").focus(),
    escape: () => field.cancel(),
  };
  document.addEventListener("keydown", (event) => {
    if (byId("play").hidden || event.altKey || document.querySelector("dialog[open]")) return;
    const { target } = event;
    if (target instanceof HTMLElement && target.matches("input:not([type=checkbox]), select")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    const prefix = event.ctrlKey || event.metaKey ? (event.shiftKey ? "ctrl+shift+" : "ctrl+") : "";
    const act = keys[prefix + event.key.toLowerCase()];
    if (act) event.preventDefault();
    act?.();
  });
}

async function start() {
  switchThemes();
  /** @type {import("./api.js").Catalogue} */
  const catalogue = await ask("games");
  const sit = async (/** @type {SetUp} */ setUp) => new Table(setUp, await Table.fetch(setUp));
  const link = linked();
  const table =
    (link && (await sit(link).catch(complain))) || (await sit({ game: catalogue.first, seats: USUAL_SEATS }));

  const [field, review] = [new Field(table), new Review(table)];
  listenToKeys(field, new Analysis(table, field, review));
  listMoves(table, review);
  seatPlayers(table);
  offerGames(table, catalogue);
  openRecords(table);
  saveRecords(table);
  editRules(table);
  if (catalogue.has_directory) void watchRun(table);
  for (const view of /** @type {const} */ (["play", "run", "editor"]))
    byId(`to-${view}`).onclick = () => showView(view);
  for (const event of ["rules", "position"]) table.dispatchEvent(new Event(event));
  // Only now, so that a reload before any move is a fresh start, and a broken link stays to be mended.
  keepLink(table);
  showView(catalogue.has_directory && !link ? "run" : "play");
}

start().catch(complain);
