// The game on the page. Every change is checked by the server first, so one that fails changes nothing.

import { ask } from "./api.js";
import { complain } from "./dom.js";

/**
 * @import { Position, Rules } from "./api.js"
 * @typedef {{player: string, level: number}} Seat
 * @typedef {{game: string, moves?: string, at?: number, seats?: Seat[], names?: string[]}} SetUp
 */

export const PERSON = "person";
const USUAL_LEVEL = 3;

/**
 * The seats that are wanted, as far as this game has them and their players can play it.
 * @param {Rules} rules
 * @param {Seat[]} wanted
 * @returns {Seat[]}
 */
function fitted(rules, wanted) {
  return rules.geometry.colours.map((_, seat) => {
    const { player, level } = wanted[seat] ?? wanted.at(-1) ?? { player: PERSON, level: USUAL_LEVEL };
    const isAble = player === PERSON || rules.players.some(({ id }) => id === player);
    return { player: isAble ? player : rules.players[0].id, level };
  });
}

/** A person against the fittest player. */
export const USUAL_SEATS = [PERSON, ""].map((player) => ({ player, level: USUAL_LEVEL }));

/** Sends "rules" when the game or its players change, and "position" after every change. */
export class Table extends EventTarget {
  game = "";
  /** @type {Seat[]} */
  seats = [];
  /** As they were chosen, so that a network returns after a game that it cannot play. @type {Seat[]} */
  #wanted = [];
  /** From a record, by seat. @type {string[]} */
  names = [];
  isPaused = false;
  /** The moves that were left for a variation, and where. @type {{moves: string[], at: number} | null} */
  trunk = null;
  rules;
  position;
  #queue = Promise.resolve();

  /**
   * @param {SetUp} setUp
   * @param {[Rules, Position]} fetched
   */
  constructor(setUp, fetched) {
    super();
    [this.rules, this.position] = fetched;
    this.#adopt(setUp, fetched);
  }

  /**
   * @param {SetUp} setUp
   * @returns {Promise<[Rules, Position]>}
   */
  static async fetch({ game, moves, at }) {
    return [await ask("game", { game }), await ask("position", { game, moves, at })];
  }

  /**
   * @param {SetUp} setUp
   * @param {[Rules, Position]} fetched
   */
  #adopt({ game, seats = this.#wanted, names = [] }, [rules, position]) {
    this.#wanted = seats;
    Object.assign(this, {
      game,
      rules,
      position,
      names,
      seats: fitted(rules, seats),
      trunk: null,
      isPaused: false,
    });
  }

  /**
   * Changes wait their turn, so that each of several quick clicks sees the result of the one before.
   * @param {() => unknown} change
   */
  #inTurn(change) {
    this.#queue = this.#queue
      .then(async () => {
        if ((await change()) !== false) this.dispatchEvent(new Event("position"));
      })
      .catch(complain);
    return this.#queue;
  }

  /**
   * @param {string[]} moves
   * @param {number} [at]
   */
  async #show(moves, at) {
    this.position = await ask("position", { game: this.game, moves: moves.join(" "), at });
  }

  /** The moves up to the position that is shown. */
  get played() {
    return this.position.moves.slice(0, this.position.at);
  }

  get isAtEnd() {
    return this.position.at === this.position.moves.length;
  }

  /** The seat that the server is to move for now, if any. */
  get engine() {
    const seat = this.seats[this.position.seat ?? -1];
    return seat && seat.player !== PERSON && this.isAtEnd && !this.isPaused ? seat : null;
  }

  /** @param {SetUp} setUp */
  open(setUp) {
    return this.#inTurn(async () => {
      this.#adopt(setUp, await Table.fetch(setUp));
      this.dispatchEvent(new Event("rules"));
    });
  }

  /**
   * Plays moves from the position that is shown.
   * @param {() => string | null} choose Called when the changes before it are done.
   */
  play(choose) {
    return this.#inTurn(async () => {
      const text = choose();
      if (text === null) return false;
      const { moves, at } = this.position;
      const isAnalysis = this.isPaused || this.seats.every(({ player }) => player === PERSON);
      if (isAnalysis && moves[at] === text) return this.#show(moves, at + 1);
      const left = this.isAtEnd ? null : { moves, at };
      await this.#show([...moves.slice(0, at), text]);
      this.trunk ??= left;
      return true;
    });
  }

  /** Takes back the lifting of a piece, and with it the leaving of the game for a variation. */
  putBack() {
    return this.#inTurn(async () => {
      const { position, trunk } = this;
      if (!position.snapshot.lifted || !position.at) return false;
      const before = this.played.slice(0, -1);
      if (!this.isAtEnd) return this.#show(position.moves, before.length);
      const hasLeft = trunk?.at === before.length && before.every((move, at) => move === trunk.moves[at]);
      await this.#show(hasLeft ? trunk.moves : before, before.length);
      if (hasLeft) this.trunk = null;
      return true;
    });
  }

  /** @param {(position: Position) => number} choose The number of moves to show. */
  go(choose) {
    return this.#inTurn(() => {
      const at = choose(this.position);
      return at !== this.position.at && this.#show(this.position.moves, at);
    });
  }

  /**
   * Goes to the start of the previous or next turn.
   * @param {number} direction
   * @param {boolean} [skipsEngines] Only a person's turn will do, if a person plays.
   */
  step(direction, skipsEngines = false) {
    const isPerson = (/** @type {number} */ seat) => this.seats[seat].player === PERSON;
    return this.go(({ turns, at, moves }) => {
      const takesAll = !skipsEngines || !this.seats.some((_, seat) => isPerson(seat));
      const starts = turns.filter(({ seat }) => takesAll || isPerson(seat)).map(({ start }) => start);
      return direction < 0
        ? (starts.findLast((start) => start < at) ?? at)
        : (starts.find((start) => start > at) ?? moves.length);
    });
  }

  returnToTrunk() {
    return this.#inTurn(async () => {
      if (this.trunk) await this.#show(this.trunk.moves, this.trunk.at);
      this.trunk = null;
    });
  }

  /** Stops the engines, or has them play on from the position that is shown. */
  togglePause() {
    return this.#inTurn(async () => {
      const { moves, at } = this.position;
      this.isPaused = this.isAtEnd && !this.isPaused;
      if (this.isAtEnd) return;
      await this.#show(this.played);
      this.trunk ??= { moves, at };
    });
  }

  /**
   * @param {number} seat
   * @param {Seat} occupant
   */
  seat(seat, occupant) {
    return this.#inTurn(() => {
      this.seats = this.seats.with(seat, occupant);
      this.#wanted = this.seats.map((own, other) => (other === seat ? own : (this.#wanted[other] ?? own)));
    });
  }
}
