// The server's routes, and the shapes of their answers.

import { sleep } from "./dom.js";

/**
 * @typedef {object} Catalogue
 * @property {{id: string, rules: string}[]} games
 * @property {string} first
 * @property {boolean} has_directory
 *
 * @typedef {object} Rules
 * @property {string} id
 * @property {string} game
 * @property {string} rules
 * @property {string[]} assumed
 * @property {boolean} reconstructed
 * @property {{id: string, rules: string}} opening
 * @property {{key: string, value: string, about: string, choices: string[]}[]} parameters
 * @property {string} toml
 * @property {MokuGeometry} geometry
 * @property {{id: string, trained_for: string | null}[]} players
 *
 * @typedef {{text: string, start: number, end: number, seat: number, colour: number}} Turn
 * @typedef {{text: string, piece: MokuPiece | null, moves: {name: string, cells: string[]}[]}} Choice
 *
 * @typedef {object} Position
 * @property {string[]} moves
 * @property {number} at
 * @property {Turn[]} turns
 * @property {MokuSnapshot} snapshot
 * @property {number | null} seat
 * @property {number | null} winner
 * @property {number[]} colours
 * @property {boolean} in_opening
 * @property {string} task
 * @property {Choice[]} options
 *
 * @typedef {object} Line
 * @property {string[]} moves
 * @property {string} text
 * @property {string[]} cells
 * @property {number[]} scores
 * @property {number} visits
 * @property {{winner: number | null, length: number} | null} proof
 *
 * @typedef {object} Finding
 * @property {boolean} done
 * @property {boolean} forced
 * @property {number} simulations
 * @property {number} milliseconds
 * @property {string | null} best
 * @property {number[] | null} scores
 * @property {Line[]} lines
 * @property {Record<string, number>} policy
 *
 * @typedef {{simulations?: number, milliseconds?: number, casual?: boolean, lines?: number}} Budget
 * @typedef {{game: string, moves: string, player: string} & Budget} Question
 */

/**
 * @param {string} route
 * @param {object} [body]
 * @param {string} [method]
 * @returns {Promise<any>}
 */
export async function ask(route, body, method = body ? "POST" : "GET") {
  const request = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/v1/${route}`, request).catch(() => {
    throw new Error("The server does not answer. Is `moku serve` still running?");
  });
  const answer = await response
    .json()
    .catch(() => ({ error: `The server answers with status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** One search at a time. The server drops it soon after the asking stops, as when the tab is closed. */
export class Searcher {
  #id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #serial = 0;
  #isRunning = false;
  /** @type {Promise<unknown>} */
  #latest = Promise.resolve();

  /**
   * Requests go one after another, or an old one could overtake a new one and replace its search.
   * @param {string} method
   * @param {Question} [question]
   * @returns {Promise<Finding>}
   */
  #send(method, question) {
    const answer = this.#latest.then(() => ask(`searches/${this.#id}`, question, method));
    this.#latest = answer.catch(() => {});
    return answer;
  }

  /**
   * Gives the final result, or null if the search was stopped or replaced.
   * @param {Question} question
   * @param {(finding: Finding) => unknown} [onProgress] Ends the search by returning true.
   */
  async run(question, onProgress) {
    const serial = ++this.#serial;
    this.#isRunning = true;
    for (let wait = 15; serial === this.#serial; wait = Math.min(250, 1.3 * wait)) {
      const finding = await this.#send("PUT", question);
      if (serial !== this.#serial) break;
      this.#isRunning = !finding.done;
      const isEnough = finding.scores && onProgress?.(finding) === true;
      if (isEnough) this.stop();
      if (isEnough || finding.done) return finding;
      await sleep(wait);
    }
    return null;
  }

  stop() {
    this.#serial++;
    if (this.#isRunning) void this.#send("DELETE");
    this.#isRunning = false;
  }
}
