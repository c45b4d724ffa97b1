// Makes the README's picture of the HTML report. Build first. It needs Chromium, at $CHROMIUM or in /usr/bin.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { chromium } from "playwright-core";

const WIDTH = 1100;
const MARGIN = 6;

const root = resolve(import.meta.dirname, "..");
const command = ["dist/simsched.js", "run", "scenarios/coroot.yaml", "--output", "html"];
const html = execFileSync(process.execPath, command, { cwd: root, encoding: "utf8" });

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--disable-lcd-text"],
});
try {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 1200 }, colorScheme: "light" });
  await page.setContent(html);
  const { y, height } = await page.locator(".chosen").boundingBox();
  const clip = { x: 0, y: 0, width: WIDTH, height: Math.ceil(y + height + MARGIN) };
  await page.screenshot({ path: resolve(root, "docs/report.png"), clip });
} finally {
  await browser.close();
}
