// The page in headless Chromium. Each test ends by checking that the console had no errors.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Tab, checker, launch, moku, serve, start, until } from "./support.js";

const MARKUP = "<img src=x><b>bold</b>";
const scratch = mkdtempSync(join(tmpdir(), "moku-"));
let browser, context, server;

before(async () => {
  [browser, server] = await Promise.all([launch(), serve("--threads", "1")]);
  context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
});

after(async () => {
  await browser.close();
  server.stop();
  rmSync(scratch, { recursive: true, force: true });
});

const check = checker(() => [context, server.url]);

check("a whole game of Gomoku against the built-in network", null, async (tab, page) => {
  assert.equal(await page.inputValue("#player-1"), "builtin");
  await tab.play("a1");
  await page.waitForSelector("#prompt:has-text('you')");
  await tab.change(() => page.click("#undo"));
  assert.deepEqual(await tab.cells("piece"), []);
  // Scattered stones, which cannot win and do not defend.
  for (const cell of "a15 o15 o1 a1 c1 e1 k1 m1 c15 e15 k15 m15 a4 o4 a12 o12 a6 o6".split(" ")) {
    await tab.play(cell);
    await page.waitForSelector("#prompt:text-matches('place|wins')");
    if ((await tab.text("#prompt")).includes("wins")) break;
  }
  assert.equal(await tab.text("#prompt"), "White wins");
  const [line, white] = [await tab.cells("deciding"), await tab.cells("piece", "white")];
  assert(line.length >= 5 && line.every((cell) => white.includes(cell)));
  const moves = (await tab.texts("#turns span")).join(" ");
  assert.equal(moku("show", "--game", "gomoku-freestyle", "--moves", moves).winner, "white");

  for (const [game, player] of Object.entries({ quixo: "mcts", qubic: "builtin", renju: "builtin" })) {
    await page.click("#choose");
    await tab.change(() => page.click(`#games [value=${game}]`));
    assert.equal(await page.inputValue("#player-1"), player);
  }
});

check("a Swap2 opening", { game: "gomoku:opening=swap2" }, async (tab) => {
  await tab.play("h8");
  assert.equal(await tab.text("#prompt"), "Player 1: place a white stone (2 of 3)");
  await tab.play("i9 h10");
  assert.deepEqual(await tab.texts("#buttons button"), ["Take black", "Take white", "Place two more stones"]);
  await tab.play("place-more g7 c3");
  assert.equal(await tab.text("#prompt"), "Player 1: choose a colour");
  await tab.play("take-white k11");
  assert.deepEqual(await tab.cells("piece", "white"), ["g7", "i9", "k11"]);
  assert.match(await tab.text("#rules"), /Swap2 opening/);
});

check(
  "the graph follows the seat that has just taken black",
  { game: "gomoku:opening=swap2", moves: "h8 a1 h9 take-black" },
  async (tab, page) => {
    await page.click("#judge");
    await page.waitForSelector("#judged:text('mistake')");
    const points = await tab.texts("#graph title");
    assert.equal(points.length, 3);
    assert(Number(/^black, at 2: ([\d.]+)%$/.exec(points[2])[1]) > 50, points[2]);
  },
);

check(
  "offers, forbidden points and captures",
  { game: "renju:opening=rif", moves: "h8 i8 j9 take-white g7" },
  async (tab) => {
    assert.match(await tab.text("#prompt"), /offer a point/);
    await tab.play("a1 a3");
    assert.deepEqual([await tab.cells("offer"), await tab.cells("legal")], Array(2).fill(["a1", "a3"]));
    await tab.visit({ game: "renju", moves: "g8 a1 h8 a3 i9 a5 i10 a7" });
    assert.deepEqual(await tab.cells("forbidden"), ["i8"]);
    await tab.visit({ game: "pente", moves: "j10 k10 a1 l10" });
    await tab.play("m10");
    assert.deepEqual([await tab.cells("captured"), await tab.cells("last")], [["k10", "l10"], ["m10"]]);
    assert.match(await tab.text("#notes"), /Captured by: \w+ 2/);
  },
);

check("parameters change the game, unless they are refused", { game: "gomoku:size=9" }, async (tab, page) => {
  await tab.change(() => page.selectOption("[name=opening]", "pro"));
  assert.deepEqual([(await tab.cells("spot")).length, await tab.cells("legal")], [81, ["e5"]]);
  await page.fill("[name=rows]", "99");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#message.fault:has-text('34')");
  await until(async () => (await page.inputValue("[name=rows]")) === "9", "the old value");
  tab.expectRefusals();
});

check("a hexagonal game and a 3D game", { game: "hex-gomoku" }, async (tab) => {
  await tab.play("h4 f6 g5 f7 i3 f8 j2 e9 k1");
  assert.deepEqual(await tab.cells("deciding"), ["g5", "h4", "i3", "j2", "k1"]);
  await tab.visit({ game: "qubic" });
  await tab.play("a1 b1 f2 c1 k3 d1 p4");
  assert.equal(await tab.text("#prompt"), "Black wins");
  assert.deepEqual(await tab.cells("deciding"), ["a1", "f2", "k3", "p4"]);
});

check("a game of moving pieces", { game: "neutreeko" }, async (tab, page) => {
  assert.deepEqual(await tab.cells("legal"), await tab.cells("piece", "black"));
  await tab.play("b1");
  assert.deepEqual(await tab.cells("lifted"), ["b1"]);
  await tab.play("b1");
  assert.deepEqual(await tab.cells("lifted"), []);
  await tab.play("b1 c1 b5 a5 c4 e2 a5 c5 e2 e1");
  assert.deepEqual(await tab.texts("#turns span"), ["b1-c1", "b5-a5", "c4-e2", "a5-c5", "e2-e1"]);
  assert.equal(await tab.text("#prompt"), "Black wins");
  assert.deepEqual(await tab.cells("deciding"), ["c1", "d1", "e1"]);

  // Looking back and touching a piece, the one that moved or another, leaves the game whole.
  await tab.change(() => page.click("#first"));
  await tab.play("b1 b1 d1 d1");
  assert.deepEqual([(await tab.texts("#turns span")).length, await page.isHidden("#trunk")], [5, true]);
});

check("a phone shows the board of each game that is started", { game: "hex-gomoku" }, async (tab, page) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await tab.change(() => page.selectOption("[name=diagonals]", "true"));
  await page.click("#choose");
  assert(await page.evaluate(() => scrollY > 0));
  await tab.change(() => page.click("#games [value=renju]"));
  assert.equal(await page.evaluate(() => scrollY), 0);
  await page.selectOption("#analyst", "mcts");
  await tab.change(() => page.click("#new"));
  assert.deepEqual([await page.evaluate(() => scrollY), await page.inputValue("#analyst")], [0, "mcts"]);
  await page.click("#to-editor");
  await tab.visit({ game: "quarto", moves: "give-slqf" });
  assert(await page.isVisible("#board"));
  assert.match(await tab.text("#prompt"), /place the given piece/);
  assert.equal(await page.getAttribute("#turns span svg", "aria-label"), "short light square full");
  assert.doesNotMatch(await page.innerText("#play"), /slqf/);
  await tab.visit({ game: "pentago" });
  assert.equal((await page.getAttribute("#board .border", "d")).split("M").length - 1, 4 * 12);
});

check(
  "every catalogue game draws, and takes a turn of each side by clicks",
  { game: "renju" },
  async (tab, page) => {
    const ids = moku("games").map(({ id }) => id);
    await page.click("#choose");
    assert.deepEqual((await tab.texts("#games b")).sort(), ids.toSorted());
    assert.equal(ids.length, 97);
    await page.fill("#filter", "quarto");
    await tab.change(() => page.keyboard.press("Enter"));
    assert.equal(await tab.text("#choose"), "quarto");

    const look = () =>
      page.evaluate(() => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        const legal = all(".spot.legal");
        const cell = legal[legal.length >> 1];
        const turns = all("#turns button").map((turn) => turn.value);
        const target = cell ? `.spot[data-cell=${cell.dataset.cell}]` : "#buttons button";
        return { target, turns, name: document.getElementById("choose").textContent };
      });
    for (const game of ids) {
      await tab.visit({ game });
      let seen = await look();
      assert.equal(seen.name, game);
      for (let clicks = 0; seen.turns.length < 2; clicks++) {
        assert(clicks < 30, `${game}: the turn does not end`);
        await tab.change(async () => {
          await tab.point(seen.target);
          const hasMenu = await page.evaluate(
            () =>
              new Promise((resolve) => setTimeout(() => resolve(!document.getElementById("chooser").hidden))),
          );
          if (hasMenu) await tab.point("#chooser button");
        });
        seen = await look();
      }
      const body = JSON.stringify({ game, moves: seen.turns[0] });
      const read = await (await fetch(`${server.url}api/v1/position`, { method: "POST", body })).json();
      assert.deepEqual(
        read.turns?.map(({ text }) => text),
        [seen.turns[0]],
        game,
      );
    }
  },
);

check("keys, undo, a variation and the link", { game: "gomoku", moves: "h8 i9 h9" }, async (tab, page) => {
  const press = (key) => tab.change(() => page.keyboard.press(key));
  await page.keyboard.press("m");
  await page.keyboard.type("H10");
  await press("Enter");
  await page.keyboard.press("Escape");
  await press("Control+z");
  await press("ArrowLeft");
  await press("Control+y");
  assert.deepEqual(await tab.cells("piece"), ["h8", "h9", "i9"]);
  await page.click("#link");
  const copy = await Tab.open(context, await page.evaluate(() => navigator.clipboard.readText()));
  assert.deepEqual(
    [await copy.cells("piece"), await copy.texts("#turns span")],
    [
      ["h8", "h9", "i9"],
      ["h8", "i9", "h9", "h10"],
    ],
  );
  await copy.close();
  await tab.play("a1");
  await tab.change(() => page.click("#trunk"));
  await press("End");
  assert.deepEqual(await tab.cells("piece", "white"), ["h10", "i9"]);
});

check(
  "two engines play each other",
  { game: "tic-tac-toe", seats: "mcts-4 mcts-4", moves: "b2 a1 c3 c1 b1" },
  async (_, page) => {
    await page.waitForSelector("#prompt:has-text('A draw')");
  },
);

check(
  "analysis, its proof, and the mistakes of a game",
  { game: "gomoku-freestyle", moves: "h8 h9 i8 i9 g8 a1", at: 2 },
  async (tab, page) => {
    await page.click("#heat");
    await page.waitForSelector("#board .heat");
    assert.match(await tab.text("#lines li:first-child b"), /^\d+%$/);
    const effort = await tab.text("#effort");
    await until(async () => (await tab.text("#effort")) !== effort, "more simulations");
    await page.click("#analyse");
    await until(async () => (await server.load()).running === 0, "the search to stop");

    await page.click("#judge");
    await page.waitForSelector("#judged:text('mistake')");
    // White leaves an open three alone.
    assert((await tab.texts("#mistakes b")).length > 0);
    assert((await page.locator("#graph :is(.bad, .warn)").count()) > 0);
    await tab.change(() => page.click("#last"));
    await page.click("#analyse");
    await page.waitForSelector("#lines .win:has-text('Win in 3')");
    assert.match((await tab.cells("foreseen")).join(), /^(e8,f8,j8|f8,j8,k8)$/);

    // Black goes to the corner with the game in hand, and is lost by its next move.
    await tab.visit({ game: "gomoku-freestyle", moves: "h8 h9 a1 i9 a3 j9 a5" });
    await page.click("#judge");
    await page.waitForSelector("#judged:text('mistake')");
    assert.match((await tab.texts("#mistakes li:has(.losing)")).join(), /^3\. a1\?\?lost the game[^,]*$/);
  },
);

check(
  "records open and save, and broken ones change nothing",
  { game: "gomoku", moves: "h8" },
  async (tab, page) => {
    const sgf = `(;GM[4]SZ[9]RU[Renju]PB[${MARKUP}]PW[Bo];B[ee];W[ff])`;
    await page.click("#open");
    await page.fill("#record-text", "(;GM[4]SZ[9];B[ee];W[ee];B[aa])");
    await page.click("#record-read");
    await page.waitForSelector("#record-fault:has-text('occupied')");
    assert.match(await tab.text("#record-fault"), /tick "Use the present rules"/);
    await page.fill("#record-text", "h8 z9");
    await page.click("#record-read");
    await page.waitForSelector("#record-fault:has-text('choose that first')");
    await page.fill(
      "#record-text",
      "<games><game><move>a1</move></game><game><move>a1 z1</move></game></games>",
    );
    await page.click("#record-read");
    await page.waitForSelector("#record-fault:has-text('left out 1 of 2 games')");
    assert.equal((await tab.texts("#records button")).length, 1);
    assert.deepEqual(await tab.cells("piece"), ["h8"]);

    await tab.change(() =>
      page.setInputFiles("#record-file", { name: "a.sgf", mimeType: "text/plain", buffer: Buffer.from(sgf) }),
    );
    assert.deepEqual(
      [await tab.text("#choose"), (await tab.cells("spot")).length, await tab.cells("piece")],
      ["renju", 81, ["e5", "f6"]],
    );
    assert((await tab.text("#prompt")).includes(MARKUP));
    await tab.point(".spot[data-cell=e5]");
    await page.waitForSelector("#message:has-text('e5 is illegal: the cell is occupied')");
    assert.deepEqual(await tab.texts("#turns span"), ["e5", "f6"]);
    tab.expectRefusals();

    await page.click("#save");
    await page.selectOption("#format", "psq");
    await until(async () => (await page.inputValue("#saved-text")).includes("Piskvorky"), "the record");
    const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
    const [own, source, converted] = ["own.psq", "a.sgf", "converted.psq"].map((name) => join(scratch, name));
    await saved.saveAs(own);
    writeFileSync(source, sgf);
    moku("convert", source, converted);
    assert.equal(readFileSync(own, "utf8"), readFileSync(converted, "utf8"));
    await page.keyboard.press("Escape");

    await page.evaluate(() => navigator.clipboard.writeText("a1b2\r\n\r\nC3 D4 E5\r\n"));
    await page.focus("#analyse");
    await page.keyboard.press("Control+v");
    await tab.change(() => page.click("#records button:has-text('3 moves')"));
    assert.deepEqual(await tab.cells("piece"), ["c3", "d4", "e5"]);
  },
);

check("a rule is edited, mended and played", { game: "gomoku" }, async (tab, page) => {
  const file = (key) =>
    `name = "${MARKUP}"\nrules = "${MARKUP}"\n[board]\nsize = 4\n[[goal]]\nkind = "line"\n${key}\nlength = 2`;
  await page.click("#to-editor");
  await page.waitForSelector("#verdict:has-text('225 cells')");
  await page.fill("#toml", (await page.inputValue("#toml")).replace("length", "lenght"));
  await page.waitForSelector("#backdrop .faulty:has-text('lenght')");
  await page.click("#to-play");
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([`\ufeff${text.replaceAll("\n", "\r\n")}`], "Own.TOML"));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, file("exakt = true"));
  await page.waitForSelector("#verdict:has-text('did you mean `exact`')");
  assert.equal(await tab.text("#backdrop .faulty"), "exakt = true");
  await page.fill("#toml", file("exact = true"));
  await tab.change(() => page.click("#editor-play"));
  await tab.play("a1 d4 b2");
  assert.deepEqual([await tab.text("#prompt"), await tab.text("#choose")], ["Black wins", MARKUP]);
  await until(() => page.url().includes("b2"), "the address");
  await page.reload();
  await page.waitForSelector("#board .deciding");
  assert.equal(await page.locator("main img").count(), 0);
  tab.expectRefusals();
});

test("a live run", async (t) => {
  const run = join(scratch, "run");
  const trainer = start(
    "train",
    "--game",
    "gomoku-freestyle:size=7",
    "--run",
    run,
    "--for",
    "5m",
    "--threads",
    "1",
  );
  t.after(() => trainer.kill() && once(trainer, "exit"));
  await until(() => existsSync(join(run, "run.toml")), "the run");
  mkdirSync(join(run, "a study"));
  writeFileSync(
    join(run, "a study", "index.html"),
    "<p></p><script>document.querySelector('p').append(origin)</script>",
  );
  const watcher = await serve("--run", run, "--threads", "1");
  t.after(watcher.stop);
  const tab = await Tab.open(context, watcher.url);
  const { page } = tab;

  await page.waitForSelector("#run-figures dd");
  const first = await tab.text("#run-figures");
  await page.waitForSelector("#play-best:enabled");
  await page.waitForSelector("#charts .whisker", { state: "attached" });
  for (const title of ["Policy loss", "Simulations a second", "Score by colour"]) {
    await page.waitForSelector(`#charts .card:has-text('${title}') circle`, { state: "attached" });
  }
  await until(async () => (await tab.text("#run-figures")) !== first, "new figures");
  await page.waitForSelector("#run-figures dd:text('Running')");
  trainer.kill("SIGKILL");

  await page.click("#recent-list button");
  const stones = await page.locator("#recent-game .piece").count();
  await page.click("#recent-game [title='Previous turn']");
  assert.equal(await page.locator("#recent-game .piece").count(), stones - 1);
  const [report] = await Promise.all([context.waitForEvent("page"), page.click("#reports a")]);
  // Its script runs, but not as the server's own.
  await report.waitForSelector("p:text('null')");
  await report.close();

  await tab.change(() => page.click("#play-best"));
  assert.equal(await page.inputValue("#player-1"), "run");
  await tab.play("d4");
  await page.waitForSelector("#board .piece .paint-white");
  await tab.close();
});

test("a balance report works from its file alone, on a phone too", async () => {
  const out = join(scratch, "study");
  moku(
    "balance",
    "tic-tac-toe",
    "mnk:m=4",
    "--player",
    "mcts@64",
    "--games",
    "20",
    "--seed",
    "1",
    "--out",
    out,
  );
  const [page, url] = [await context.newPage(), pathToFileURL(join(out, "index.html")).href];
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.stack));
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto(url);

  const details = page.locator("details[id]").last();
  await page.click(`a[href="#${await details.getAttribute("id")}"]`);
  const game = details.locator("figure:has(.moku-controls)").first();
  await game.waitFor();
  const stones = () => game.locator(".piece").count();
  const last = await stones();
  await game.getByTitle("Previous turn").click();
  assert.equal(await stones(), last - 1);
  await game.getByRole("slider").press("Home");
  await game.getByTitle("Next turn").click();
  assert.equal(await stones(), 1);

  assert(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
  assert.deepEqual([requests, errors], [[url], []]);
  await page.close();
});
