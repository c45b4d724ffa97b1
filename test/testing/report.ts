// The HTML report of a command, as a file and in a browser.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { openPage } from "./browser.ts";
import { folderWith, simsched } from "./cli.ts";

export const COROOT = "scenarios/coroot.yaml";
const HEADER = { apiVersion: "simsched/v1", kind: "Scenario", name: "test" };
export const MARKUP = `</script><!--<img src=x onerror="document.title='ran'"></title>`;

export const scenarioFile = (scenario) =>
  join(folderWith({ "scenario.yaml": { ...HEADER, ...scenario } }), "scenario.yaml");

const pages = new Map();

/** Each command is run once, however many tests look at its page. */
export async function htmlOf(...args) {
  if (!pages.has(String(args))) pages.set(String(args), await simsched([...args, "--output", "html"]));
  const { stdout, stderr } = pages.get(String(args));
  expect(stdout, stderr).toMatch(/^<!doctype html>/);
  return stdout;
}

export async function open(args, options) {
  const file = join(folderWith({ "report.html": await htmlOf(...args) }), "report.html");
  const opened = await openPage(pathToFileURL(file).href, options);
  if (options?.javaScriptEnabled !== false)
    await opened.page.getByText("needs JavaScript").first().waitFor({ state: "detached" });
  return { ...opened, file };
}

export const dataIn = (html) =>
  gunzipSync(Buffer.from(/id="report-data"[^>]*>([^<]*)</.exec(html)[1], "base64")).toString();
export const panel = (page, name) => page.getByRole("region", { name, exact: true });
export const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
export const shows = (locator, text) => expect.poll(() => textOf(locator), { timeout: 10_000 }).toContain(text);

export const WIDE = { viewport: { width: 1280, height: 800 } };
export const NARROW = { viewport: { width: 390, height: 800 } };

export async function fitsAPhone(args) {
  const { page, faults } = await open(args, NARROW);
  await page.evaluate(() => {
    for (const fold of document.querySelectorAll("details")) fold.open = true;
  });
  expect([await page.evaluate(() => document.documentElement.scrollWidth), faults]).toEqual([390, []]);
}
