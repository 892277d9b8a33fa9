// Usage: node main.js MODEL CLIP FRAMES [ENVIRONMENT]. Prints the processor seconds that Chromium
// spends on the frames alone, without starting up, loading or compiling shaders. With an environment,
// that lights the model, which stands on a soft shadow.
import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const [model, clip, frames, environment] = process.argv.slice(2);
const onPath = () => execSync("command -v chromium", { encoding: "utf8" }).trim();
const offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
const software = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
// Chromium refuses to start as root with its sandbox on.
const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
const browser = await puppeteer.launch({
  executablePath: process.env.CHROMIUM ?? onPath(),
  pipe: true,
  args: ["--no-first-run", "--allow-file-access-from-files", ...offline, ...software, ...asRoot],
});
try {
  const page = await browser.newPage();
  await page.goto(new URL("page.html", import.meta.url).href);
  const urls = [model, environment].map((path) => path && pathToFileURL(path).href);
  await page.evaluate((clip, url, environment) => prepare(url, clip, environment, 1280, 720), clip, ...urls);
  await page.evaluate(() => draw(3));
  const session = await browser.target().createCDPSession();
  const used = async () =>
    (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, one) => sum + one.cpuTime, 0);
  const before = await used();
  const covered = await page.evaluate((frames) => draw(frames), Number(frames));
  const seconds = (await used()) - before;
  if (covered < 0.02) throw new Error("the model was not drawn");
  console.log(seconds, covered);
} finally {
  await browser.close();
}
