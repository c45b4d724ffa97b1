// Real Chromium for tests. Without one they are skipped, with the reason; in CI they fail instead.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, describe, it, onTestFinished } from "vitest";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MISSING = "no Chromium was found: put it on PATH, or set CHROMIUM to its path";

const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path));

let launched: Promise<Browser> | undefined;

/** A `describe` whose tests may call `openPage`. */
export function describeInBrowser(name, body) {
  if (!executablePath && process.env.CI !== "true") {
    describe(name, () => it("needs a browser", ({ skip }) => skip(MISSING)));
    console.warn(`Skipped "${name}": ${MISSING}.`);
    return;
  }
  describe(name, () => {
    afterAll(async () => {
      const browser = await launched;
      launched = undefined;
      await browser?.close();
    });
    body();
  });
}

/**
 * Opens a file:// or loopback page for the length of the test; `options` are those of a Playwright context.
 * `faults` gathers uncaught errors, console errors (a breach of the CSP is one) and requests that leave the page's host.
 */
export async function openPage(url, options = {}) {
  if (!executablePath) throw new Error(MISSING);
  launched ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const context = await (await launched).newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.route(
    ({ host }) => host !== new URL(url).host,
    (route) => {
      faults.push(`a request for ${route.request().url()}`);
      return route.abort();
    },
  );
  await page.goto(url);
  return { page, faults };
}
