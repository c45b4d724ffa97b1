import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { describeInBrowser, openPage } from "./testing/browser.ts";
import { folderWith, simsched, simschedJson } from "./testing/cli.ts";

const COROOT = "scenarios/coroot.yaml";
const HEADER = { apiVersion: "simsched/v1", kind: "Scenario", name: "test" };
const MARKUP = `</script><!--<img src=x onerror="document.title='ran'"></title>`;

const scenarioFile = (scenario) => join(folderWith({ "scenario.yaml": { ...HEADER, ...scenario } }), "scenario.yaml");

const pages = new Map();

/** Each command is run once, however many tests look at its page. */
async function htmlOf(...args) {
  if (!pages.has(String(args))) pages.set(String(args), await simsched([...args, "--output", "html"]));
  const { stdout, stderr } = pages.get(String(args));
  expect(stdout, stderr).toMatch(/^<!doctype html>/);
  return stdout;
}

async function open(args, options) {
  const file = join(folderWith({ "report.html": await htmlOf(...args) }), "report.html");
  const opened = await openPage(pathToFileURL(file).href, options);
  if (options?.javaScriptEnabled !== false)
    await opened.page.getByText("needs JavaScript").first().waitFor({ state: "detached" });
  return { ...opened, file };
}

const dataIn = (html) => gunzipSync(Buffer.from(/id="report-data"[^>]*>([^<]*)</.exec(html)[1], "base64")).toString();
const panel = (page, name) => page.getByRole("region", { name, exact: true });
const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
const shows = (locator, text) => expect.poll(() => textOf(locator), { timeout: 10_000 }).toContain(text);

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

test("the playback is of the very run that was judged, whatever its seed", async () => {
  const file = scenarioFile({
    nodes: [{ name: "node", count: 40, cpu: 1, memory: "1Gi" }],
    workloads: [{ name: "web" }],
  });
  const page = join(folderWith(), "report.html");
  const { runs } = await simschedJson(["run", file, "--seed", "7", "--out", page]);
  const [{ seed, pods }] = JSON.parse(dataIn(readFileSync(page, "utf8"))).scenarios[0].playbacks;
  expect([seed, { [pods[0].node]: 1 }]).toEqual([7, runs[0].workloads["Deployment/default/web"].nodes]);
});

test("what is not modelled is named before the verdicts", async () => {
  const workloads = [{ name: "web", pod: { schedulerName: "volcano" } }];
  const html = await htmlOf("run", scenarioFile({ nodes: [{ name: "node", cpu: 1, memory: "1Gi" }], workloads }));
  expect(html).toMatch(/Not modelled:<\/strong> scheduler\/volcano.*<table/);
});

describeInBrowser("the HTML report", () => {
  test("gives the answer first, and does so without scripts", async () => {
    const { page } = await open(["run", COROOT], { javaScriptEnabled: false });
    expect(await page.locator(".answer .good dd").allInnerTexts()).toContain("priority-class");
    expect(await page.locator(".answer .bad dd").allInnerTexts()).toContain("base");
    expect(await textOf(page.getByRole("row").first())).toMatch(/^variant result gets-a-place .* cost$/);
    expect(await textOf(page.getByRole("row").nth(1))).toMatch(/^base as declared ✕ ?violated .* stuck .* 0\.080$/);
    expect(await textOf(page.locator(".waiting").first())).toMatch(/clickhouse 1 of 2 Ready .*153Mi short/);
  });

  test("loads nothing, and its policy lets no other script run", async () => {
    const { page, faults } = await open(["run", COROOT]);
    expect(faults).toEqual([]);
    expect(await page.evaluate(() => performance.getEntriesByType("resource").length)).toBe(0);
    await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow();
    expect(await page.title()).toBe("coroot: simsched run");
  });

  test("steps from change to change, and the replicas and nodes follow", async () => {
    const { page } = await open(["run", COROOT]);
    const [replicas, nodes] = [panel(page, "Ready replicas"), panel(page, "Requested resources")];
    await shows(replicas, "clickhouse 1 of 2 Ready");
    await shows(nodes, "no node 1 pod clickhouse-0");
    await shows(panel(page, "Pods across nodes"), "▼ restart StatefulSet/observability/clickhouse");

    const slider = page.getByRole("slider", { name: "Time" });
    await slider.press("Home");
    await shows(replicas, "clickhouse 2 of 2 Ready");
    await shows(nodes, "worker-1 3 pods cpu 3.3 of 8");
    for (const moment of ["0s", "5s", "5m", "5m2s"]) {
      await slider.press("ArrowRight");
      await shows(page.locator("output"), moment);
    }
    await page.getByRole("button", { name: "Go to 5m9s" }).click();
    await shows(nodes, "worker-1 2 pods cpu 3.1 of 8");
  });

  test("explains a pod, by keyboard alone", async () => {
    const { page, faults } = await open(["run", COROOT]);
    const focused = () => page.evaluate(() => document.activeElement.getAttribute("aria-label") ?? "");
    for (let presses = 0; presses < 60 && !(await focused()).startsWith("clickhouse-0"); presses++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    const inspector = page.getByRole("complementary", { name: "Pod clickhouse-0" });
    expect(await textOf(inspector)).toMatch(
      /Why Pending.*153Mi short.*autoscaler adds no node.*require-baseline-workers.*nodeAffinity.*FailedScheduling/,
    );
    expect(await textOf(inspector)).toMatch(/VerticalPodAutoscaler.*memory: "1331Mi"/);

    await page.keyboard.press("Escape");
    await inspector.waitFor({ state: "detached" });
    expect(await focused()).toBe("clickhouse-0: Pending, no node at 5m9s");
    await page.keyboard.press("ArrowDown");
    expect(await focused()).toContain("on autoscaled-1");
    await page.keyboard.press("Tab");
    expect(await panel(page, "Pods across nodes").locator(":focus").count()).toBe(0);
    expect(faults).toEqual([]);
  });

  test("puts two variants side by side, and says why a pod is on its node", async () => {
    const { page } = await open(["run", COROOT], { viewport: { width: 1400, height: 900 } });
    await page.getByLabel("Beside").selectOption({ label: "priority-class" });
    const sides = panel(page, "Ready replicas").locator(".side");
    await shows(sides.nth(1), "clickhouse 2 of 2 Ready");
    await shows(sides.nth(0), "clickhouse 1 of 2 Ready");
    expect((await sides.nth(1).boundingBox()).y).toBe((await sides.nth(0).boundingBox()).y);

    const fixed = panel(page, "Pods across nodes").locator(".side").nth(1);
    await fixed.getByRole("button", { name: /^velero.* on worker-2/ }).click();
    await shows(page.getByRole("complementary"), "Preempted by clickhouse-0 on worker-2");
    await fixed.getByRole("button", { name: /^homepage/ }).click();
    await shows(page.getByRole("complementary"), "scores best of 4 nodes");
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
      variants: [{ name: MARKUP }],
    });
    for (const javaScriptEnabled of [true, false]) {
      const { page, faults } = await open(["run", file], { javaScriptEnabled });
      expect(await page.title()).toBe(`${MARKUP}: simsched run`);
      expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(MARKUP);
      expect(await page.getByRole("rowheader").last().innerText()).toBe(MARKUP);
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

  test("opens a long run zoomed in, and follows the slider", async () => {
    const busy = scenarioFile({
      until: "2h",
      nodes: [{ name: "node", cpu: 1, memory: "1Gi" }],
      workloads: [{ name: "web" }],
      timeline: [{ at: "1m", every: "1m", restart: "deploy/web" }],
    });
    const { page } = await open(["run", busy]);
    const pods = panel(page, "Pods across nodes");
    expect(await pods.locator(".pod").count()).toBeLessThan(20);
    await page.getByRole("slider").press("Home");
    await shows(pods, "input");
    await page.getByLabel("Zoom to the cursor").uncheck();
    await expect.poll(() => pods.locator(".pod").count(), { timeout: 10_000 }).toBe(121);
  });

  test("folds the scenarios of a folder, and plays one when it is opened", async () => {
    const file = join(
      folderWith({ "all.html": await htmlOf("run", COROOT, "scenarios/multi-attach.yaml") }),
      "all.html",
    );
    const { page } = await openPage(pathToFileURL(file).href);
    expect(await page.locator(".scenario > summary strong").allInnerTexts()).toEqual(["coroot", "multi-attach"]);
    await page.locator(".scenario > summary").last().click();
    await page.getByRole("slider").waitFor();
    expect(await page.locator(".player").count()).toBe(1);
  });

  test("shows a drill's findings, worst first", async () => {
    const { page, faults } = await open(["drill", COROOT]);
    expect((await page.getByRole("heading", { level: 2 }).allInnerTexts())[0]).toMatch(/^Stays broken/);
    expect(await textOf(page.locator(".fold").first())).toMatch(
      /^stranded StatefulSet\/observability\/clickhouse.*Mi short/,
    );
    expect(faults).toEqual([]);
  });

  test("shows a proof, with the replay of a violation", async () => {
    const { page, faults } = await open(["prove", COROOT, "--variant", "base"]);
    await shows(page.getByRole("table"), "proved");
    await shows(page.locator(".fold"), "--replay");
    expect(faults).toEqual([]);
  });

  test("shows merged shards, and says that they have no playback", async () => {
    const shards = ["1/2", "2/2"].map((shard) => ({ shard, file: join(folderWith(), "shard.json") }));
    await Promise.all(shards.map(({ shard, file }) => simsched(["run", COROOT, "--shard", shard, "--out", file])));
    const { page } = await open(["merge", ...shards.map(({ file }) => file)]);
    expect(await page.getByRole("rowheader").count()).toBe(8);
    await shows(page.locator(".notes"), "No playback of base");
  });
});
