// A board with controls, to step through the snapshots of one game.
/* exported MokuReplay */
/* global MokuBoard */

class MokuReplay {
  /**
   * Replaces the contents of `parent`, and shows the end of the game.
   * @param {Element} parent
   * @param {MokuGeometry} geometry
   * @param {MokuSnapshot[]} turns
   */
  constructor(parent, geometry, turns) {
    const [holder, controls] = [document.createElement("div"), document.createElement("div")];
    this.turns = turns;
    this.board = new MokuBoard(holder, geometry);
    this.slider = Object.assign(document.createElement("input"), {
      type: "range",
      min: 0,
      max: turns.length - 1,
    });
    this.slider.setAttribute("aria-label", "Turn");
    this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
    this.caption = Object.assign(document.createElement("p"), { className: "moku-caption" });
    /** @type {(text: string, title: string, step: number) => HTMLButtonElement} */
    const button = (text, title, step) => {
      const element = Object.assign(document.createElement("button"), {
        type: "button",
        textContent: text,
        title,
      });
      element.setAttribute("aria-label", title);
      element.addEventListener("click", () => this.go(this.slider.valueAsNumber + step));
      return element;
    };
    controls.className = "moku-controls";
    controls.append(button("‹", "Previous turn", -1), this.slider, button("›", "Next turn", 1));
    parent.replaceChildren(holder, controls, this.caption);
    this.go(turns.length - 1);
  }

  /** @param {number} turn 0 is the start. */
  go(turn) {
    const snapshot = this.turns[turn];
    if (!snapshot) return;
    this.slider.valueAsNumber = turn;
    this.board.show(snapshot);
    const move = turn ? `${turn}. ${snapshot.turn}` : "Start";
    this.caption.textContent = [move, snapshot.status, ...(snapshot.notes ?? [])].join(" · ");
  }
}
