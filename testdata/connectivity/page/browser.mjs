// Starts a browser that can reach nothing but files, and uses a page through real input.

import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const puppeteer = createRequire(import.meta.url)("puppeteer-core");
const { BROWSER: program, PAGES: folder } = process.env;

export function launch() {
  const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();
  if (program.startsWith("firefox")) {
    const off = ["network.captive-portal-service.enabled", "network.connectivity-service.enabled", "app.update.enabled"];
    const extraPrefsFirefox = { "network.dns.disabled": true, ...Object.fromEntries(off.map((name) => [name, false])) };
    return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 120_000 });
  }
  const args = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"];
  return puppeteer.launch({ executablePath, args: process.getuid?.() === 0 ? [...args, "--no-sandbox"] : args, timeout: 120_000 });
}

export async function open(browser, name, viewport = { width: 1440, height: 900 }) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.setViewport(viewport);
  await page.goto(pathToFileURL(join(folder, `${name}.html`)).href);
  const texts = (selector) => page.$$eval(selector, (all) => all.filter((it) => !it.closest(".copies") && it.getClientRects().length).map((it) => it.textContent));
  const middleOf = (selector, text) =>
    page.$$eval(
      selector,
      (all, text) => {
        const element = all.find((it) => text === null || it.textContent === text);
        if (element instanceof HTMLElement) element.scrollIntoView({ block: "nearest" });
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
      },
      text ?? null,
    );
  return {
    page,
    errors,
    texts,
    middleOf,
    click: async (selector, text) => page.mouse.click(...(await middleOf(selector, text))),
    title: async () => (await texts("#panel h2"))[0],
    rows: () => texts("#panel .row span:first-child"),
    // In pixels on the screen.
    smallestText: (selector) => page.$$eval(selector, (all) => Math.min(...all.map((it) => parseFloat(getComputedStyle(it).fontSize) * Math.hypot(it.getScreenCTM().a, it.getScreenCTM().b)))),
    async filter(text) {
      await page.$eval("#filter", (input) => (input.focus(), input.select()));
      await page.keyboard.type(text);
      await page.waitForFunction((text) => new URLSearchParams(location.hash.slice(1)).get("filter") === text, {}, text);
    },
  };
}
