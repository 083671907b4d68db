// The game in the page's address, so that a link or a reload restores it.

import { byId, showView, tell } from "./dom.js";
import { LEVELS } from "./seats.js";

/** @import { SetUp, Table } from "./table.js" */

/**
 * What the address names, if it names a game. Without `seats`, every seat is a person's.
 * @returns {SetUp | null}
 */
export function linked() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const seats = fields
    .get("seats")
    ?.split(" ")
    .map((word) => {
      const [player, level] = word.split("-");
      return { player, level: Math.min(LEVELS, Math.max(1, parseInt(level) || 1)) };
    });
  const [game, moves, at] = ["game", "moves", "at"].map((key) => fields.get(key) ?? "");
  return game ? { game, moves, at: /^\d{1,9}$/.test(at) ? Number(at) : undefined, seats: seats ?? [] } : null;
}

/**
 * @param {Table} table
 * @param {boolean} withSeats
 */
function fragment({ game, rules, position, isAtEnd, seats }, withSeats) {
  const fields = new URLSearchParams({ game: game.includes("\n") ? game : rules.game });
  if (position.moves.length) fields.set("moves", position.moves.join(" "));
  if (!isAtEnd) fields.set("at", String(position.at));
  if (withSeats) fields.set("seats", seats.map(({ player, level }) => `${player}-${level}`).join(" "));
  return `#${String(fields).replace(/%3A|%2C/g, decodeURIComponent)}`;
}

/** @param {Table} table */
export function keepLink(table) {
  let [waiting, written] = [0, 0];
  table.addEventListener("position", () => {
    // Browsers refuse to change the address many times a second, as a held key would have it.
    clearTimeout(waiting);
    const write = () => {
      written = performance.now();
      history.replaceState(null, "", fragment(table, true));
    };
    if (performance.now() - written > 350) write();
    else waiting = setTimeout(write, 350);
  });
  window.addEventListener("hashchange", () => {
    clearTimeout(waiting);
    const setUp = linked();
    if (setUp) void table.open(setUp).then(() => showView("play"));
  });
  byId("link").onclick = async () => {
    const link = new URL(fragment(table, false), location.href).href;
    try {
      await navigator.clipboard.writeText(link);
      tell("The link to this position is copied.");
    } catch {
      prompt("The link to this position:", link);
    }
  };
}
