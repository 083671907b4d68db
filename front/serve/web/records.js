// Opening and saving records.

import { ask } from "./api.js";
import { byId, capital, complain, download, make, reason, showView, tell } from "./dom.js";
import { isVariantFile } from "./editor.js";
import { PLAYER_NAMES } from "./seats.js";
import { PERSON } from "./table.js";

/**
 * @import { Table } from "./table.js"
 * @typedef {{game: string, moves: string, players: string[], result: string | null}} GameRecord
 */

const MOST_BYTES = 1 << 20;

/**
 * The readers' advice is for the command line, so this gives the page's controls in place of `--game`.
 * @param {unknown} error
 */
function advice(error) {
  return reason(error)
    .replace("--game sets another game or board", "for another game or board, choose that first")
    .replace(/(use|give the rules with) --game/, 'choose its game and tick "Use the present rules"');
}

/**
 * @param {Table} table
 * @param {File} file
 */
async function read(table, file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than the page's limit of 1 MiB.`);
  const base64 = btoa(
    Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""),
  );
  const overrule = byId("overrule", HTMLInputElement).checked;
  /** @type {{count: number, records: GameRecord[], warning: string | null, notes: string[]}} */
  const { count, records, warning, notes } = await ask("records/read", {
    name: file.name,
    base64,
    game: table.game,
    overrule,
  });
  const dialog = byId("opening", HTMLDialogElement);
  const noted = notes.map((note) => `${capital(note)}.`).join(" ");
  const open = async (/** @type {GameRecord} */ { game, moves, players }) => {
    dialog.close();
    showView("play");
    await table.open({ game, moves, names: players, seats: [] });
    if (noted) tell(noted);
  };
  const buttons = records.map((record, index) => {
    const about = [`${record.moves.split(" ").filter(Boolean).length} moves`, record.result]
      .filter(Boolean)
      .join(", ");
    const title = `${index + 1}. ${record.players.join(" – ")}`;
    return make(
      "button",
      { onclick: () => open(record) },
      make("b", {}, title),
      make("span", { className: "faint" }, about),
    );
  });
  const opensAtOnce = count === 1 && !warning;
  byId("records").replaceChildren(...(opensAtOnce ? [] : buttons));
  const cut = count > records.length ? `These are the first ${records.length} of ${count} games.` : "";
  byId("record-fault").textContent = [cut, warning && `Moku ${warning}.`].filter(Boolean).join(" ");
  if (opensAtOnce) await open(records[0]);
  else if (!dialog.open) dialog.showModal();
}

/** @param {Table} table */
export function openRecords(table) {
  const [dialog, chooser] = [byId("opening", HTMLDialogElement), byId("record-file", HTMLInputElement)];
  const open = (/** @type {File | undefined} */ file) => {
    byId("record-fault").textContent = "";
    if (!file) return;
    read(table, file).catch((error) =>
      dialog.open ? (byId("record-fault").textContent = advice(error)) : complain(advice(error)),
    );
  };
  const openText = (/** @type {string} */ text) => open(new File([text], "The text"));
  byId("open").onclick = () => dialog.showModal();
  byId("record-read").onclick = () => openText(byId("record-text", HTMLTextAreaElement).value);
  chooser.onchange = () => {
    open(chooser.files?.[0]);
    chooser.value = "";
  };
  document.addEventListener("paste", ({ target, clipboardData }) => {
    const isInField = target instanceof Element && target.matches("input:not([type=checkbox]), textarea");
    if (clipboardData && !isInField && !byId("play").hidden) openText(clipboardData.getData("text"));
  });
  document.addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  document.addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (file) event.preventDefault();
    if (!file || !isVariantFile(file)) open(file);
  });
}

/** @param {Table} table */
export function saveRecords(table) {
  const [format, text] = [byId("format", HTMLSelectElement), byId("saved-text", HTMLTextAreaElement)];
  async function write() {
    const { game, position, seats, names } = table;
    const players = seats.map(
      ({ player, level }, seat) =>
        names[seat] ?? (player === PERSON ? "" : `${PLAYER_NAMES[player]}, level ${level}`),
    );
    const request = { game, moves: position.moves.join(" "), format: format.value, players };
    const answer = await ask("records/write", request).catch((error) => ({ text: "", fault: reason(error) }));
    [text.value, byId("saved-fault").textContent] = [answer.text, answer.fault ?? ""];
    byId("download", HTMLButtonElement).disabled = !answer.text;
    // A text area changes line ends.
    byId("download").onclick = () =>
      download(`${table.rules.id}.${request.format === "offsets" ? "txt" : request.format}`, answer.text);
  }
  format.onchange = write;
  byId("save").onclick = async () => {
    await write();
    byId("saving", HTMLDialogElement).showModal();
  };
}
