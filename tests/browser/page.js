// Usage: node page.js FILE KEY:STATE:FRAME... Opens an exported page, presses each key, waits until
// the page is in that state at that frame, and prints what it shows then.
import { pathToFileURL } from "node:url";
import { withPage } from "./chromium.js";

const [file, ...presses] = process.argv.slice(2);
await withPage(async (page) => {
  const [steps, problems] = [[], []];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || problems.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.waitForFunction(() => video.readyState >= 2);
  for (const [key, state, frame] of presses.map((press) => press.split(":"))) {
    await page.keyboard.press(key);
    const hasArrived = (state, frame) =>
      player.dataset.state === state && player.dataset.frame === frame && !video.seeking && video.readyState >= 2;
    await page.waitForFunction(hasArrived, { timeout: 60_000, polling: 50 }, state, frame).catch(async () => {
      throw new Error(`after ${key}: ${await page.evaluate(() => JSON.stringify(player.dataset))}`);
    });
    const look = async () => {
      await new Promise((resolve) => setTimeout(resolve, 200));
      const context = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
      context.drawImage(video, 0, 0);
      const color = [...context.getImageData(32, 8, 1, 1).data];
      return { color, subtitle: subtitle.textContent, chapter: chapter.textContent };
    };
    steps.push(await page.evaluate(look));
  }
  const hasSound = await page.evaluate(() => video.webkitAudioDecodedByteCount > 0);
  console.log(JSON.stringify({ steps, problems, hasSound, title: await page.title() }));
});
