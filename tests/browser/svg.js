// Usage: node svg.js < JOBS. JOBS is a JSON list of {file, width, height, picture}. Draws each SVG
// file on a clear background, and saves that as the PNG `picture`.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { withPage } from "./chromium.js";

const jobs = await json(process.stdin);
const folder = mkdtempSync(join(tmpdir(), "kinora-svg-"));
await withPage(async (page) => {
  // A page from the disk may show files from the disk.
  writeFileSync(join(folder, "blank.html"), `<body style="margin: 0">`);
  await page.goto(pathToFileURL(join(folder, "blank.html")).href);
  await page.setOfflineMode(true);
  for (const { file, width, height, picture } of jobs) {
    // An <img> is scaled to any size, but only an <iframe> loads the files that a drawing links to.
    const tag = /href=["'](?!#|data:)/.test(readFileSync(file, "latin1")) ? "iframe" : "img";
    const show = (tag, attributes) =>
      new Promise((resolve) => {
        const element = Object.assign(document.createElement(tag), attributes, { onload: resolve, onerror: resolve });
        element.style = "display: block; border: 0";
        document.body.replaceChildren(element);
      });
    await page.evaluate(show, tag, { src: pathToFileURL(file).href, width, height });
    const clip = { x: 0, y: 0, width, height };
    await page.screenshot({ path: picture, clip, omitBackground: true, optimizeForSpeed: true, captureBeyondViewport: false });
  }
}).finally(() => rmSync(folder, { recursive: true }));
