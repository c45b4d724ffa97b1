import { expect, test } from "vitest";
import { describeInBrowser } from "../testing/browser.ts";
import { dataIn, fitsAPhone, htmlOf, open, panel, scenarioFile, shows, textOf, WIDE } from "../testing/report.ts";

const DRILL = ["drill", "test/fixtures/cluster-dump.yaml"];

describeInBrowser("the page of a drill", () => {
  test("names what is stuck already, and gives the worst weakness its fix", async () => {
    const { page } = await open(DRILL, { javaScriptEnabled: false });
    expect(await textOf(page.locator(".fold").first())).toMatch(/^stuck already Deployment\/default\/report .*9Gi/);
    expect(await textOf(page.locator(".finding").first())).toMatch(
      /^rollout stalls .*Fix: .*changes Deployment\/default\/web .*nodeTaintsPolicy: Honor.*maxSkew 1/,
    );
  });

  test("explains an outage by its longest case", async () => {
    const { page } = await open(DRILL);
    const outage = page.locator(".finding", { hasText: "A workload with one replica" });
    const [, longest] = /for 5s to (\w+)/.exec(await textOf(outage));
    await outage.locator("summary").click();
    expect(await textOf(outage.getByRole("heading").first())).toMatch(new RegExp(`^After fail .* for ${longest}$`));
  });

  test("plays a weakness beside its fix", async () => {
    const { page, faults } = await open(DRILL, WIDE);
    await page.getByRole("link", { name: "Play it beside the fix" }).first().click();
    const stories = panel(page, "What happens").locator(".side");
    await shows(stories.nth(1), "Deployment/default/web has all 3 Ready and up to date");
    await shows(stories.nth(0), "ProgressDeadlineExceeded Deployment/default/web");
    await shows(panel(page, "Ready replicas").locator(".row").first(), "web 3 of 3 Ready");
    expect(faults).toEqual([]);
  });

  test("fits a phone", () => fitsAPhone(DRILL));
});

test("only the first weaknesses are played, and the page says so", async () => {
  const names = ["a", "b", "c", "d", "e", "f", "g"];
  const file = scenarioFile({
    nodes: [{ name: "node", count: 2, cpu: 4, memory: "8Gi" }],
    workloads: names.map((name) => ({ name, replicas: 2 })),
    objects: names.map((name) => ({
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name },
      spec: { maxUnavailable: 0, selector: { matchLabels: { app: name } } },
    })),
  });
  const { sections, notes } = JSON.parse(dataIn(await htmlOf("drill", file))).findings;
  expect(sections[0].cards.length).toBeGreaterThanOrEqual(7);
  expect(sections[0].cards.filter(({ playback }) => playback)).toHaveLength(5);
  expect(notes[0]).toMatch(/^Only the first 5 of \d+ findings are played/);
});
