// Measures how the page responds under load: scripts/browser-tests.sh tests/browser/measure.js

import { readFileSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Tab, launch, serve, until } from "./support.js";

const [TABS, THREADS, CLICKS] = [20, 2, 40];
const [browser, server] = await Promise.all([launch(), serve("--threads", String(THREADS))]);
const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
const proc = (name) => readFileSync(`/proc/${server.pid}/${name}`, "utf8");
const ticks = () =>
  proc("stat")
    .split(" ")
    .slice(13, 15)
    .reduce((sum, field) => sum + Number(field), 0);

async function analysing(moves) {
  const tab = await Tab.open(context, server.url, { game: "gomoku", moves });
  await tab.page.keyboard.press("a");
  await tab.page.waitForSelector("#lines li");
  return tab;
}

/** From the click's own time stamp to the end of the first frame with the stone, which the server has confirmed. */
async function measureClicks(tab, title) {
  const times = [];
  for (let click = 0; click < CLICKS; click++) {
    const cell = `${"defg"[click % 4]}${4 + (click % 7)}`;
    await tab.page.evaluate((cell) => {
      window.delay = new Promise((resolve) => {
        const watch = ({ timeStamp }) => {
          const isThere = () => document.querySelector(`#board .piece[data-cell=${cell}]`);
          const frame = () =>
            isThere()
              ? setTimeout(() => resolve(performance.now() - timeStamp))
              : requestAnimationFrame(frame);
          requestAnimationFrame(frame);
        };
        document.addEventListener("click", watch, { once: true, capture: true });
      });
    }, cell);
    await tab.point(`.spot[data-cell=${cell}]`);
    times.push(await tab.page.evaluate(() => window.delay));
    await tab.change(() => tab.page.keyboard.press("ArrowLeft"));
    await sleep(150);
  }
  times.sort((a, b) => a - b);
  console.log(
    `${title}: click to stone, median ${times[CLICKS / 2].toFixed(0)} ms, slowest of ${CLICKS} ${times.at(-1).toFixed(0)} ms`,
  );
}

const tabs = [await analysing("h8 i9")];
await measureClicks(tabs[0], "1 tab analysing");
while (tabs.length < TABS) tabs.push(await analysing("h8 i9"));
await tabs[0].page.bringToFront();
const { running } = await server.load();
await measureClicks(tabs[0], `${running} tabs analysing`);
const names = readdirSync(`/proc/${server.pid}/task`).map((task) => proc(`task/${task}/comm`).trim());
console.log(
  `threads: ${names.length}, of which ${names.filter((name) => name === "search").length} search (--threads ${THREADS})`,
);
console.log(`memory: ${/VmHWM:\s*(.*)/.exec(proc("status"))[1]} at most`);

await Promise.all(tabs.map((tab) => tab.close()));
const closed = Date.now();
await until(async () => (await server.load()).running === 0, "the searches to stop");
const [stopped, before] = [Date.now(), ticks()];
await sleep(2000);
console.log(
  `closed: no search after ${stopped - closed} ms; ${10 * (ticks() - before)} ms of processor time in the next 2 s`,
);
await browser.close();
server.stop();
