import { execSync } from "node:child_process";
import puppeteer from "puppeteer-core";

/** Runs `use` on a page of a headless Chromium: `$CHROMIUM`, or the one on the path. */
export async function withPage(use, { webgl = false } = {}) {
  const graphics = webgl ? ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] : ["--disable-gpu"];
  const offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  // Chromium refuses to start as root with its sandbox on.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const browser = await puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
    pipe: true,
    args: ["--no-first-run", ...graphics, ...offline, ...asRoot],
  });
  try {
    await use(await browser.newPage());
  } finally {
    await browser.close();
  }
}
