// Small helpers for the page. Text only ever enters it as text.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {MokuPiece | null | undefined} piece */
export function icon(piece) {
  return piece ? MokuBoard.icon(document.createElement("span"), piece) : "";
}

/**
 * @param {MokuGeometry} geometry
 * @param {number} colour
 */
export function stone(geometry, colour) {
  return icon(geometry.colours[colour]);
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/** @param {number} count */
export function compact(count) {
  return count.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

let hiding = 0;

/**
 * Shows a message for about as long as it takes to read.
 * @param {string} text
 * @param {boolean} [isFault]
 */
export function tell(text, isFault = false) {
  const message = Object.assign(byId("message"), { textContent: text, hidden: false });
  message.classList.toggle("fault", isFault);
  message.onclick = () => (message.hidden = true);
  clearTimeout(hiding);
  hiding = setTimeout(() => (message.hidden = true), 2500 + 50 * text.length);
}

/** @param {unknown} error */
export function complain(error) {
  tell(reason(error), true);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @param {"play" | "run" | "editor"} shown */
export function showView(shown) {
  for (const view of ["play", "run", "editor"]) {
    byId(view).hidden = view !== shown;
    byId(`to-${view}`).ariaCurrent = String(view === shown);
  }
  // On a phone, the button that leads here may be far down the page.
  scrollTo(0, 0);
  byId(shown).dispatchEvent(new Event("shown"));
}
