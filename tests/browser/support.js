// Starting `moku` and a browser, and using the page as a person would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const MOKU = fileURLToPath(new URL("../../target/release/moku", import.meta.url));
const children = [];
process.on("exit", () => children.forEach((child) => child.kill()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** Starts a command, which ends with this process at the latest. */
export function start(...words) {
  const child = spawn(MOKU, words, {
    stdio: ["ignore", "pipe", words[0] === "serve" ? "inherit" : "ignore"],
  });
  children.push(child);
  return child;
}

/** The JSON of a command. */
export function moku(...words) {
  return JSON.parse(execFileSync(MOKU, [...words, "--json"], { encoding: "utf8" }));
}

export async function serve(...words) {
  const child = start("serve", "--port", "0", "--seed", "1", ...words);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), once(child, "exit")]);
  const url = /http\S+/.exec(line)[0];
  const load = async () => (await fetch(`${url}api/v1/searches`)).json();
  return { url, load, pid: child.pid, stop: () => child.kill() };
}

export function launch() {
  const args = ["gpu", "quic", "background-networking", "component-update", "sync"].map(
    (what) => `--disable-${what}`,
  );
  args.push("--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

export async function until(holds, what) {
  for (const started = Date.now(); !(await holds()); await sleep(25)) {
    assert(Date.now() - started < 90_000, `waited in vain for ${what}`);
  }
}

export class Tab {
  errors = [];

  static async open(context, url, fields) {
    const tab = new Tab();
    tab.page = await context.newPage();
    tab.page.setDefaultTimeout(60_000);
    tab.page.on("console", (message) => message.type() === "error" && tab.errors.push(message.text()));
    tab.page.on("pageerror", (error) => tab.errors.push(error.stack));
    await tab.page.goto(fields ? `${url}#${new URLSearchParams(fields)}` : url);
    await tab.page.waitForSelector("main:not([hidden])");
    return tab;
  }

  /** Does `action`, and waits until the page shows a new position. */
  async change(action) {
    await this.page.evaluate(() => {
      window.changed = new Promise((resolve, reject) => {
        new MutationObserver(() => resolve()).observe(document.getElementById("prompt"), { childList: true });
        setTimeout(
          () => reject(new Error(`no change: ${document.getElementById("message").textContent}`)),
          30_000,
        );
      });
      window.changed.catch(() => {});
    });
    await action();
    await this.page.evaluate(() => window.changed);
  }

  /** Follows a link. */
  visit(fields) {
    return this.change(() =>
      this.page.evaluate((hash) => (location.hash = hash), String(new URLSearchParams(fields))),
    );
  }

  /** Clicks with the mouse in the middle of an element, whatever lies on top there. */
  async point(selector) {
    const [x, y] = await this.page.evaluate((selector) => {
      const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    }, selector);
    await this.page.mouse.click(x, y);
  }

  /** Clicks the cells or buttons of moves, such as "h8 take-white". */
  async play(moves) {
    for (const move of moves.split(" ")) {
      const isCell = /^[a-z]+\d+$/.test(move);
      await this.change(() =>
        isCell ? this.point(`.spot[data-cell=${move}]`) : this.page.click(`#buttons [value=${move}]`),
      );
    }
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  texts(selector) {
    return this.page.evaluate(
      (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent),
      selector,
    );
  }

  /** The cells that have a mark of this class, or with `paint` a piece of that colour. */
  cells(style, paint) {
    const selector = `#board .${style}${paint ? `:has(> .paint-${paint})` : ""}`;
    return this.page.evaluate(
      (selector) => [...document.querySelectorAll(selector)].map((one) => one.dataset.cell).sort(),
      selector,
    );
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.errors, []);
  }
}
