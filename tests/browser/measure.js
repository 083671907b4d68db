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

/** From the click's own time stamp to the end of the first frame with the stone, and with the server's position. */
async function measureClicks(tab, title) {
  const times = [];
  for (let click = 0; click < CLICKS; click++) {
    const cell = `${"defg"[click % 4]}${4 + (click % 7)}`;
    await tab.page.evaluate((cell) => {
      const drawn = async (style, since) => {
        do await new Promise(requestAnimationFrame);
        while (!document.querySelector(`#board ${style}[data-cell=${cell}]`));
        await new Promise((resolve) => setTimeout(resolve));
        return performance.now() - since;
      };
      const clicked = new Promise((resolve) => document.addEventListener("click", resolve, { once: true }));
      const styles = [":is(.laid, .piece)", ".piece"];
      window.delays = clicked.then(({ timeStamp }) =>
        Promise.all(styles.map((style) => drawn(style, timeStamp))),
      );
    }, cell);
    await tab.point(`.spot[data-cell=${cell}]`);
    times.push(await tab.page.evaluate(() => window.delays));
    await tab.change(() => tab.page.keyboard.press("ArrowLeft"));
    await sleep(150);
  }
  ["the stone", "the server's position"].forEach((what, index) => {
    const sorted = times.map((pair) => Math.round(pair[index])).sort((a, b) => a - b);
    console.log(
      `${title}: click to ${what}: median ${sorted[CLICKS / 2]} ms, slowest of ${CLICKS} ${sorted.at(-1)} ms`,
    );
  });
}

const tabs = [await analysing("h8 i9")];
await measureClicks(tabs[0], "1 tab analysing");
while (tabs.length < TABS) {
  tabs.push(await analysing("h8 i9"));
  // A headless browser paints every tab, and one with a window only the tab in front.
  await tabs.at(-1).page.evaluate(() => (document.body.hidden = true));
}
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
