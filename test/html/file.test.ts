import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInBrowser } from "../testing/browser.ts";
import { folderWith, simsched } from "../testing/cli.ts";
import { COROOT, dataIn, htmlOf, MARKUP, open, panel, scenarioFile, shows } from "../testing/report.ts";

test("--out writes the page that --output prints, and the exit code is the run's", async () => {
  const file = join(folderWith(), "report.html");
  const { code, stdout } = await simsched(["run", COROOT, "--out", file]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("8 of 8 runs as declared")]);
  expect(readFileSync(file, "utf8")).toBe(await htmlOf("run", COROOT));
});

test("env values and annotations are not in the file, even in its packed data", async () => {
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "vault", annotations: { note: "private-note" } },
    spec: { containers: [{ name: "main", image: "vault", env: [{ name: "TOKEN", value: "private-token" }] }] },
  };
  const html = await htmlOf("run", scenarioFile({ nodes: [{ name: "node", cpu: 1, memory: "1Gi" }], objects: [pod] }));
  expect(dataIn(html)).toContain("Pod/default/vault");
  expect(html + dataIn(html)).not.toContain("private-");
});

test("what is not modelled is named before the verdicts", async () => {
  const workloads = [{ name: "web", pod: { schedulerName: "volcano" } }];
  const html = await htmlOf("run", scenarioFile({ nodes: [{ name: "node", cpu: 1, memory: "1Gi" }], workloads }));
  expect(html).toMatch(/Not modelled:<\/strong> scheduler\/volcano.*<table/);
});

describeInBrowser("the file", () => {
  test("loads nothing, and its policy lets no other script run", async () => {
    const { page, faults } = await open(["run", COROOT]);
    expect(faults).toEqual([]);
    expect(await page.evaluate(() => performance.getEntriesByType("resource").length)).toBe(0);
    await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow();
    expect(await page.title()).toBe("coroot: simsched run");
  });

  test.each(["light", "dark"])("has readable text in %s, and fits a phone", async (colorScheme) => {
    const { page } = await open(["run", COROOT], { colorScheme, viewport: { width: 360, height: 740 } });
    await page.locator(".pod").first().click();
    await page.getByRole("complementary").waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

    const colours = await page.evaluate(() => {
      const styleOf = (selector) => getComputedStyle(document.querySelector(selector));
      const inks = ["h1", ".muted", ".verdict.good", ".verdict.bad", ".tag.unsure", ".moment"];
      return [styleOf("body").backgroundColor, ...inks.map((selector) => styleOf(selector).color)];
    });
    const [paper, ...inks] = colours.map((colour) => {
      const [red, green, blue] = colour.match(/\d+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    });
    expect(paper > 0.5).toBe(colorScheme === "light");
    for (const ink of inks) expect(Math.max(ink / paper, paper / ink)).toBeGreaterThan(4.5);
  });

  test("shows users' text as text", async () => {
    const file = scenarioFile({
      name: MARKUP,
      description: MARKUP,
      nodes: [{ name: "node", cpu: 1, memory: "1Gi" }],
      workloads: [{ name: "web" }],
      expect: [{ name: MARKUP, available: { target: "deploy/web", atLeast: 2 } }],
      variants: [{ name: MARKUP, description: MARKUP, timeline: [{ at: "1m", restart: "deploy/web" }] }],
    });
    for (const javaScriptEnabled of [true, false]) {
      const { page, faults } = await open(["run", file], { javaScriptEnabled });
      expect(await page.title()).toBe(`${MARKUP}: simsched run`);
      expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(MARKUP);
      expect(await page.getByRole("rowheader").last().innerText()).toBe(MARKUP);
      expect(await page.locator(".candidate p").first().innerText()).toBe(MARKUP);
      await page.getByRole("rowheader").last().getByRole("link").click();
      expect(await page.locator(":target").count()).toBe(1);
      expect([await page.locator("img").count(), faults]).toEqual([0, []]);
    }
  });

  test("stays small at 500 nodes, says what is left out, and finds any node", async () => {
    const fleet = scenarioFile({
      nodes: [{ name: "worker", count: 500, cpu: 8, memory: "32Gi" }],
      workloads: [{ name: "web", replicas: 6500, cpu: "250m" }],
      timeline: [{ at: "10m", drain: "node/worker-407" }],
    });
    const { page, faults, file } = await open(["run", fleet]);
    expect(statSync(file).size).toBeLessThan(1_000_000);
    expect(await page.locator("*").count()).toBeLessThan(5000);
    await shows(page.locator(".callout"), "Only 6000 of 6513 pods are drawn");
    await shows(panel(page, "Pods across nodes"), "worker-407 cordoned");
    await shows(panel(page, "Ready replicas"), "6500 of 6500 Ready");
    await page.getByLabel("Filter").fill("worker-499");
    await shows(panel(page, "Requested resources"), "worker-499");
    expect(faults).toEqual([]);
  });
});
