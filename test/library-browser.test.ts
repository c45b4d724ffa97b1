import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, relative } from "node:path";
import { parseScenario, prove, run } from "@simsched/core";
import { expect, it, onTestFinished } from "vitest";
import { describeInBrowser, openPage } from "./testing/browser.ts";
import { folderWith, ROOT } from "./testing/cli.ts";

const SCENARIOS = join(ROOT, "scenarios");

/** An empty page, and the folder's files as modules. */
async function serve(folder) {
  const modules = new Map(readdirSync(folder).map((file) => [`/${file}`, readFileSync(join(folder, file))]));
  const server = createServer(({ url }, response) => {
    response.setHeader("content-type", modules.has(url) ? "text/javascript" : "text/html");
    response.end(modules.get(url) ?? "<!doctype html><title>simsched</title>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

function textsUnder(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".yaml"));
  const paths = files.map((file) => join(folder, file));
  return Object.fromEntries(paths.map((path) => [relative(SCENARIOS, path), readFileSync(path, "utf8")]));
}

describeInBrowser("the library in Chromium", () => {
  it("runs and proves a scenario with Kyverno policies, with the same results as in Node", async () => {
    const folder = folderWith();
    execFileSync(process.execPath, [join(ROOT, "scripts/bundle-library.mjs"), folder]);
    const text = readFileSync(join(SCENARIOS, "coroot.yaml"), "utf8");
    const files = textsUnder(join(SCENARIOS, "policies/coroot"));
    const { page, faults } = await openPage(await serve(folder));

    // As text, since vitest would rewrite the import.
    const inBrowser = await page.evaluate(`import("/index.js").then(async ({ parseScenario, prove, run }) => {
      const scenario = parseScenario(${JSON.stringify(text)}, ${JSON.stringify({ files })});
      return [await run(scenario), await prove(scenario, { variant: "priority-class" })];
    })`);

    const scenario = parseScenario(text, { files });
    expect(faults).toEqual([]);
    expect(inBrowser).toMatchObject([{ ending: "stuck" }, { ok: true, complete: true }]);
    expect(inBrowser).toEqual([await run(scenario), await prove(scenario, { variant: "priority-class" })]);
  });
});
