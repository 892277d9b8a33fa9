// Usage: node player.js SCENARIO FOLDER [ARGUMENT]. Serves a folder that `kinora web` wrote, and uses it
// as a visitor would. It fails on a false assertion or a complaint in the console. Pictures are left in
// the folder, for the caller to compare with native ones.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { withPage } from "./chromium.js";

const [scenario, folder, ...rest] = process.argv.slice(2);
const server = createServer(async (request, response) => {
  const file = await readFile(join(folder, basename(request.url) || "index.html")).catch(() => null);
  response.writeHead(file ? 200 : 404, request.url.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {}).end(file);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const site = `http://127.0.0.1:${server.address().port}/`;

/** Counts what a page does, in `spied`. */
function spy() {
  const spied = (globalThis.spied = { frames: 0, sounds: [], events: [] });
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => request((time) => (spied.frames++, callback(time)));
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (at) {
    spied.sounds.push({ at, length: this.buffer.duration, peak: Math.max(...this.buffer.getChannelData(0)) });
    start.call(this, at);
  };
  for (const type of ["play", "pause", "signal", "chapter", "wait", "error"]) {
    document.addEventListener(type, ({ detail }) => spied.events.push({ type, ...detail }), true);
  }
  Object.defineProperty(globalThis, "player", { get: () => document.querySelector("kinora-player") });
}

await withPage(async (page) => {
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  // Chromium remarks on the speed of its own software driver.
  page.on("console", (message) => /GPU stall|software WebGL/.test(message.text()) || problems.push(message.text()));
  await page.evaluateOnNewDocument(spy);
  const cdp = await page.createCDPSession();

  /** Unlike Puppeteer's own, this does not count as a gesture. */
  async function run(expression) {
    const { result, exceptionDetails } = await cdp.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }
  async function until(condition) {
    for (const end = Date.now() + 120_000; !(await run(`Boolean(${condition})`)); await sleep(50)) {
      assert(Date.now() < end, `${condition} never held, at frame ${await run("player?.frame")}: ${problems}`);
    }
  }
  /** Waits until the page draws no more frames. */
  async function rested() {
    for (let tries = 0, before; before !== (before = await run("spied.frames")); await sleep(400)) {
      assert(tries++ < 200, "it never stops drawing");
    }
  }
  async function open(address = site) {
    await page.goto(address);
    await run("player.ready.then(() => {})");
  }
  /** Opens a page with this body, in which each player is as large as the probe's stage. */
  async function embed(body, script = '<script src="kinora.js"></script>') {
    const style = "<link rel=icon href=data:,><style>body { margin: 0 } kinora-player { width: 528px }</style>";
    await writeFile(join(folder, "embedded.html"), `<!doctype html>${style}${body}${script}`);
    await page.goto(`${site}embedded.html`);
    await run(`Promise.allSettled([...document.querySelectorAll("kinora-player")].map((one) => one.ready)).then(() => {})`);
  }
  const shoot = (name, clip) => page.screenshot({ path: join(folder, `${name}.png`), clip, captureBeyondViewport: false });
  const STAGE = { x: 0, y: 0, width: 528, height: 297 };
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const snapshot = async () => Buffer.from(await run("btoa(Array.from(player.snapshot().data, (byte) => String.fromCharCode(byte)).join(''))"), "base64");
  const touch = (type, ...places) => cdp.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
  const tap = (x, y) => touch("touchStart", [x, y]).then(() => touch("touchEnd"));
  const drop = async (...files) => {
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) await cdp.send("Input.dispatchDragEvent", { type, x: 100, y: 100, data });
  };

  const scenarios = {
    async keys() {
      await page.setViewport({ width: 528, height: 297 });
      await open();
      await until("player.frame > 2");
      assert.deepEqual(await run("[player.renderer, player.fps, spied.sounds.length]"), ["webgl", 30, 0]);
      await press("KeyK", "Home", "PageDown");
      await rested();
      assert.deepEqual(await run("[player.paused, player.frame, player.chapter]"), [true, 60, "<b>Two"]);
      await press("ArrowLeft", "Period", "Period", "Period", "Comma", "KeyH");
      await until("player.frame === 32 && !player.controls");
      await rested();
      await shoot("talk-32");
      await writeFile(join(folder, "talk-32.rgba"), await snapshot());

      await run("spied.events.length = spied.sounds.length = 0");
      await press("Home", "Space");
      await until("player.waiting");
      const events = (await run("spied.events")).filter(({ frame }) => frame > 0);
      assert.deepEqual(events.slice(-3).map(({ type, name }) => [type, name]), [["signal", "drawn"], ["chapter", "<b>Two"], ["wait", undefined]]);
      assert.deepEqual(events.slice(-3, -1).map(({ frame, backward }) => [frame, backward]), [[30, false], [60, false]]);
      const sounds = await run("spied.sounds");
      const heard = sounds.filter(({ peak }) => Math.abs(peak - 0.25) < 0.01).reduce((sum, { length }) => sum + length, 0);
      assert(heard > 3, `only ${heard} s of the hum's 4 were played`);
      assert(sounds.slice(1).every(({ at }, index) => at > sounds[index].at + sounds[index].length - 1e-6), "sounds overlap");
      await press("Enter");
      await until("!player.waiting");
      await press("KeyK");

      // A drag on the bar seeks, and a change of size or density is followed.
      await press("KeyH");
      await page.setViewport({ width: 900, height: 506, deviceScaleFactor: 2 });
      await until(`player.shadowRoot.querySelector("canvas").width === 1800`);
      await rested();
      await page.mouse.click(20, 491);
      await until("player.frame === 0");
      await shoot("desktop");

      await run("void (HTMLAnchorElement.prototype.click = function () { spied.saved = this.download; })");
      await press("KeyE", "KeyF");
      await until(`spied.saved === "probe-talk-0000.png" && document.fullscreenElement === player`);
      await press("KeyF", "?");
      await until("!document.fullscreenElement");
      await rested();
      await shoot("help");
    },

    async touch() {
      await page.setViewport({ width: 390, height: 780, deviceScaleFactor: 2, isMobile: true, hasTouch: true });
      await open();
      await run("player.pause(); player.frame = 90");
      await rested();
      await shoot("phone");
      const before = await snapshot();
      await touch("touchStart", [250, 400], [290, 400]);
      await touch("touchMove", [200, 400], [340, 400]);
      await touch("touchEnd");
      assert(!before.equals(await snapshot()), "a pinch changes nothing");
      await rested();
      await tap(340, 30);
      assert(before.equals(await snapshot()), "the view is not reset");
      await tap(20, 765);
      await until("player.frame === 0");
      await tap(78, 729);
      await until("!player.paused && spied.sounds.length");
    },

    async several() {
      await page.setViewport({ width: 528, height: 600 });
      const one = (attributes) => `<kinora-player src="probe.wasm" ${attributes}></kinora-player>`;
      await embed(`${one('id=a paused bare start="32f"')}${one("id=b cpu paused bare")}<div style="height: 3000px"></div>`);
      await run("b.time = 32 / 30");
      await rested();
      assert.deepEqual(await run("[a.renderer, b.renderer, a.frame, b.frame]"), ["webgl", "cpu", 32, 32]);
      await shoot("cpu-32", { ...STAGE, y: 297 });
      await page.mouse.click(200, 400);
      await press("Period");
      await until("b.frame === 33");
      assert.equal(await run("a.frame"), 32);
      // Its focus ring would reach into the other's picture.
      await run("b.blur()");
      await assert.rejects(run(`a.chapter = "Three"`), /no chapter "Three"/);
      await assert.rejects(run("a.frame = NaN"), /RangeError/);
      await assert.rejects(run(`a.open(new File([], "x.glb"))`), /run_or_play/);

      // Losing WebGL costs nothing but speed.
      await run(`a.shadowRoot.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext()`);
      await until(`a.renderer === "cpu"`);
      await rested();
      await shoot("lost-32", STAGE);
      problems.splice(0, Infinity, ...problems.filter((text) => !text.includes("CONTEXT_LOST")));

      await run("a.play(); scrollTo(0, 2000)");
      await rested();
      const frame = await run("a.frame");
      await sleep(1500);
      assert.deepEqual(await run("[a.frame, a.paused]"), [frame, false]);
      const next = await run(`new Promise((resolve) => (a.addEventListener("frame", () => resolve(a.frame)), scrollTo(0, 0)))`);
      assert(next > frame && next < frame + 25, `it went from frame ${frame} to ${next}`);

      // One that panics says why, and the other plays on.
      await run(`b.clip = "panic"; b.play()`);
      await until(`b.shadowRoot.querySelector("p").textContent.includes("on purpose")`);
      assert.match(problems.pop(), /on purpose/);
      await until("a.waiting");
      await run("a.remove()");
      await rested();
    },

    async gallery() {
      await embed('<kinora-player src="probe.wasm" paused bare></kinora-player>');
      for (const name of (await run("player.clips")).slice(2)) {
        await run(`player.clip = ${JSON.stringify(name)}; player.stop(); new Promise(requestAnimationFrame).then(() => {})`);
        await shoot(name, STAGE);
        assert.deepEqual(await run(`[player.renderer, spied.events.filter(({ type }) => type === "error")]`), ["webgl", []], name);
      }
    },

    async unpacked() {
      await embed('<kinora-player src="probe.wasm"></kinora-player>');
      await assert.rejects(run("player.ready"), /triangle\.gltf.*--pack/);
      assert.match(problems.pop(), /--pack/);
    },

    async file(name) {
      page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || problems.push(request.url()));
      await open(pathToFileURL(join(folder, name)).href);
      assert.equal(await page.title(), '</title>"é"');
      await press("End");
      await until("player.paused && player.frame > 100");
    },

    async viewer(fox, ...parts) {
      await page.setViewport({ width: 960, height: 540 });
      await open();
      await rested();
      await shoot("empty");
      await drop(join(folder, "kinora.js"));
      await until(`spied.events.some(({ type, message }) => type === "error" && message.includes("kinora.js"))`);
      await drop(...parts);
      await until(`player.shadowRoot.querySelector("button").hidden`);
      await drop(fox);
      await until("player.clips.length === 3");
      await press("ArrowUp", "KeyK");
      await rested();
      assert.deepEqual(await run("[player.clip, player.renderer]"), ["Run", "webgl"]);
      await run("player.frame = 7");
      await writeFile(join(folder, "fox-7.rgba"), await snapshot());
      await rested();
      await shoot("fox");
    },

    async showreel(fox) {
      await page.setViewport({ width: 960, height: 540 });
      await open();
      await press("KeyK");
      for (const { name, frame } of await run("player.chapters")) {
        await run(`player.frame = ${frame} + 3 * player.fps; new Promise(requestAnimationFrame).then(() => {})`);
        await shoot(name);
      }
      await drop(fox);
      await until("player.clips.length === 3 && player.frame > 0");
      assert.deepEqual(await run(`[player.renderer, spied.events.filter(({ type }) => type === "error")]`), ["webgl", []]);
    },

    async game(loader) {
      await page.setViewport({ width: 480, height: 270 });
      // The game's clock jumps to a time at which its character is clear of the wall.
      await page.evaluateOnNewDocument(() => (Date.now = () => (spied.frames < 3 ? 1000 : 3000)));
      await open();
      await until("spied.frames > 6");
      await shoot("game");
      // The same game, on the page that miniquad's own script runs.
      await writeFile(join(folder, "gl.js"), await readFile(loader));
      const scripts = '<script src="gl.js"></script><script src="kinora.js"></script><script>load("game.wasm")</script>';
      await embed('<canvas id="glcanvas" style="display: block; width: 480px; height: 270px"></canvas>', scripts);
      await until("spied.frames > 6");
      await shoot("game with miniquad's script");
    },
  };
  await scenarios[scenario](...rest);
  assert.deepEqual(problems, []);
}, { webgl: true }).finally(() => server.close());
