import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInBrowser } from "../testing/browser.ts";
import { folderWith } from "../testing/cli.ts";
import { fitsAPhone, open, panel, shows, textOf } from "../testing/report.ts";

const FOLDER = "test/fixtures/pull-request";
const DIFF = ["diff", `${FOLDER}/base`, `${FOLDER}/head`, "--cluster", `${FOLDER}/cluster.yaml`];

const api = (replicas) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "api" },
  spec: {
    replicas,
    selector: { matchLabels: { app: "api" } },
    template: { metadata: { labels: { app: "api" } }, spec: { containers: [{ name: "api", image: "api" }] } },
  },
});

describeInBrowser("the page of a diff", () => {
  test("gives the line that causes a problem, and plays the change", async () => {
    const { page, faults } = await open(DIFF);
    await shows(page.locator(".headline"), "1 new problem");
    expect(await textOf(page.locator(".finding"))).toMatch(/^rollout stalls .*caused by .*api.yaml:15/);
    await page.getByRole("link", { name: "Play it" }).click();
    expect(await textOf(panel(page, "What happens"))).toMatch(/apply Deployment.*FailedScheduling api-/);
    await panel(page, "Pods across nodes")
      .getByRole("button", { name: /Pending/ })
      .click();
    await shows(page.getByRole("complementary"), "needs 11Gi memory, 10Gi free");
    expect(faults).toEqual([]);
  });

  test("plays the later disruption that a change makes harmful", async () => {
    const folder = folderWith({ "old.yaml": api(3), "new.yaml": api(1) });
    const { page } = await open(["diff", join(folder, "old.yaml"), join(folder, "new.yaml"), ...DIFF.slice(3)]);
    await page.getByRole("link", { name: "Play it" }).first().click();
    expect(await textOf(panel(page, "What happens"))).toMatch(/apply Deployment.*(drain|fail) Node/);
    expect(await page.locator(".was-evicted").count()).toBe(1);
  });

  test("fits a phone", () => fitsAPhone(DIFF));
});
