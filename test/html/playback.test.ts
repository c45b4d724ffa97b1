import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInBrowser } from "../testing/browser.ts";
import { folderWith, simschedJson } from "../testing/cli.ts";
import { COROOT, dataIn, NARROW, open, panel, scenarioFile, shows, textOf, WIDE } from "../testing/report.ts";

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

async function sideBySide(options = WIDE) {
  const opened = await open(["run", COROOT], options);
  await opened.page.getByLabel("Beside").selectOption({ label: "priority-class" });
  const sides = panel(opened.page, "Pods across nodes").locator(".side");
  return { ...opened, sides, victim: sides.nth(1).getByRole("button", { name: /^velero.* on worker-2/ }) };
}

/** It is on the screen, and nothing lies over it. */
const isInView = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getClientRects()[0];
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

describeInBrowser("the playback", () => {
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
    for (let presses = 0; presses < 100 && !(await focused()).startsWith("clickhouse-0"); presses++) {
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

  test.each([WIDE, NARROW])("keeps the chosen pod in view at %j", async (options) => {
    const { page, victim } = await sideBySide(options);
    await victim.click();
    await page.getByRole("complementary").waitFor();
    await expect.poll(() => isInView(victim)).toBe(true);
  });

  test("lines the rows of the sides up, also beside the inspector", async () => {
    const { page, victim } = await sideBySide();
    await page.getByLabel("Show", { exact: false }).first().selectOption({ label: "priority-class-scale-up" });
    await victim.click();
    await page.getByRole("complementary").waitFor();
    for (const name of ["Ready replicas", "Pods across nodes", "Requested resources"]) {
      const [left, right] = await panel(page, name)
        .locator(".side")
        .evaluateAll((sides) =>
          sides.map((side) =>
            [...side.querySelectorAll(".row strong:first-child")].flatMap((label) =>
              label.closest(".label") ? `${label.textContent} ${Math.round(label.getBoundingClientRect().y)}` : [],
            ),
          ),
        );
      expect(left.length).toBeGreaterThan(2);
      expect(left).toEqual(right);
    }
  });

  test("tells a preemption from a termination, and leads to the replacement", async () => {
    const { page, sides, victim } = await sideBySide();
    expect(await victim.getAttribute("aria-label")).toMatch(/; preempted, replaced by velero-/);
    expect([
      await sides.nth(0).locator(".was-evicted").count(),
      await sides.nth(1).locator(".was-evicted").count(),
    ]).toEqual([0, 1]);
    await victim.click();
    await page.getByRole("button", { name: "Its replacement" }).click();
    await shows(page.getByRole("complementary"), "node autoscaled-1");
    await shows(page.getByRole("complementary"), "1.3Gi is held for clickhouse-0, which preempted here");
    expect(await textOf(page.getByRole("complementary"))).not.toMatch(/-\d+Mi free/);
    expect(await textOf(panel(page, "What happens").locator(".side").nth(1))).toMatch(
      /clickhouse-0 preempts velero.* clickhouse-0 goes to worker-2/,
    );
  });

  test.each([WIDE, NARROW])(
    "never puts the focus under the inspector, and Esc closes it from anywhere, at %j",
    async (options) => {
      const { page, victim } = await sideBySide(options);
      await victim.click();
      await page.getByRole("complementary").waitFor();
      await page.locator("main a").first().focus();
      for (let presses = 0; presses < 70; presses++) {
        await page.keyboard.press("Tab");
        const isCovered = await page.evaluate(() => {
          const [focused, inspector] = [document.activeElement, document.querySelector(".inspector")];
          const [own, over] = [focused.getClientRects()[0], inspector.getBoundingClientRect()];
          return !inspector.contains(focused) && own.left >= over.left && own.top >= over.top && focused.outerHTML;
        });
        expect(isCovered).toBe(false);
      }
      await page.getByLabel("Filter").focus();
      await page.keyboard.press("Escape");
      await page.getByRole("complementary").waitFor({ state: "detached" });
    },
  );

  test("is reached by a variant's name, and a reload keeps the view", async () => {
    const { page, faults } = await open(["run", COROOT], WIDE);
    await page.getByRole("rowheader", { name: "priority-class", exact: true }).getByRole("link").click();
    await shows(panel(page, "What happens"), "preempts velero");
    expect(await isInView(page.getByRole("slider"))).toBe(true);

    await page.getByLabel("Beside").selectOption({ label: "base" });
    await page.getByRole("button", { name: "Go to 5m9s" }).first().click();
    await page.getByLabel("Filter").fill("velero");
    const victim = page.getByRole("button", { name: /^velero.* on worker-2.*preempted, replaced/ });
    await victim.click();
    await page.waitForURL(/pod=/);
    const before = await textOf(page.locator(".player"));
    await page.reload();
    await shows(page.locator(".player"), before);
    await expect.poll(() => isInView(victim)).toBe(true);
    expect(faults).toEqual([]);
  });

  test("makes nothing of an address that does not fit", async () => {
    const { page, faults } = await open(["run", COROOT]);
    await page.goto(`${page.url()}#show=base&beside=none&at=-9&pod=7:x&filter=%`);
    await shows(page.locator("output"), "input");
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
});
