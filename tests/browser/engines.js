// Usage: node engines.js NAME... Loads each NAME.json of the current folder in Phaser and in PixiJS, as
// a game would. Prints, for each frame of each animation, its pivot and a sum over its pixels.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename } from "node:path";
import { withPage } from "./chromium.js";

async function inPage(names) {
  const describe = (image, { x, y, width, height }, pivot) => {
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, -x, -y);
    const bytes = context.getImageData(0, 0, width, height).data;
    const ink = bytes.reduce((sum, value, at) => (at % 4 == 3 ? sum + (value * (at + 1)) / 4 : sum), 0);
    return { ink, pivot: pivot === undefined ? null : Math.round(pivot * 1e4) };
  };
  const each = async (entries, make) =>
    Object.fromEntries(await Promise.all(entries.map(async (entry) => make(entry))));

  const scene = await new Promise((resolve) => {
    function preload() {
      for (const name of names) this.load.aseprite(name, `${name}.png`, `${name}.json`);
    }
    function create() {
      resolve(this);
    }
    new Phaser.Game({ type: Phaser.CANVAS, audio: { noAudio: true }, scene: { preload, create } });
  });
  const ofPhaser = ({ frame }) => {
    const region = { x: frame.cutX, y: frame.cutY, width: frame.cutWidth, height: frame.cutHeight };
    return describe(frame.source.image, region, frame.customPivot ? frame.pivotY : undefined);
  };
  const phaser = await each(names, async (name) => [
    name,
    await each(scene.anims.createFromAseprite(name), (one) => [one.key, one.frames.map(ofPhaser)]),
  ]);

  const ofPixi = (texture) => describe(texture.source.resource, texture.frame, texture.defaultAnchor?.y);
  const pixi = await each(names, async (name) => {
    const { animations } = await PIXI.Assets.load(`${name}.json`);
    return [name, await each(Object.entries(animations), ([key, frames]) => [key, frames.map(ofPixi)])];
  });
  return { phaser, pixi };
}

const server = createServer(async (request, response) => {
  response.end(await readFile(basename(request.url)).catch(() => "<!doctype html>"));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
await withPage(async (page) => {
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  for (const library of ["phaser/dist/phaser.min.js", "pixi.js/dist/pixi.min.js"]) {
    await page.addScriptTag({ content: await readFile(new URL(`node_modules/${library}`, import.meta.url), "utf8") });
  }
  console.log(JSON.stringify(await page.evaluate(inPage, process.argv.slice(2))));
}).finally(() => server.close());
