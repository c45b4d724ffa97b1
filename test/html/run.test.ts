import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { describeInBrowser, openPage } from "../testing/browser.ts";
import { folderWith, simsched } from "../testing/cli.ts";
import { COROOT, fitsAPhone, htmlOf, open, panel, shows, textOf, WIDE } from "../testing/report.ts";

describeInBrowser("the page of a run", () => {
  const card = (page, name) => page.getByRole("article", { name, exact: true });

  test("opens with the decision, and does so without scripts", async () => {
    const { page } = await open(["run", COROOT], { ...WIDE, javaScriptEnabled: false });
    expect(await textOf(page.locator(".headline"))).toBe(
      "The incident reproduces. 1 of 3 fixes holds: priority-class.",
    );
    expect(await page.locator("header .badge").count()).toBe(0);
    expect(await textOf(card(page, "What broke"))).toMatch(/violates gets-a-place.*needs 1.3Gi.*from-the-resource/);
    expect(await textOf(card(page, "Which to choose"))).toMatch(/^Choose priority-class: it is the only fix/);
    const chosen = await card(page, "priority-class").boundingBox();
    expect(chosen.y + chosen.height).toBeLessThan(800);

    expect(await textOf(page.getByRole("row").first())).toMatch(/^variant result gets-a-place .* cost$/);
    expect(await textOf(page.getByRole("row").nth(1))).toMatch(/^base as declared ✕ ?violated .* stuck .* 0\.080$/);
    expect(await textOf(page.locator(".waiting").first())).toMatch(/clickhouse 1 of 2 Ready .*153Mi short/);
  });

  test("says what each fix changes, where else it was tried, and why the others fail", async () => {
    const { page } = await open(["run", COROOT]);
    expect(await page.locator(".candidate h3 a").allInnerTexts()).toEqual([
      "priority-class",
      "priority-name-only",
      "keep-large-pods-off",
    ]);
    expect(await textOf(card(page, "priority-class"))).toMatch(
      /higher priority.*other conditions.*holds priority-class-scale-up.*fails fix-applied-while-stranded.*adds PriorityClass/,
    );
    expect(await textOf(card(page, "priority-name-only"))).toMatch(
      /API server refuses them.*Cause.*refused by Priority/,
    );
    expect(await textOf(card(page, "keep-large-pods-off"))).toContain("violates prefers-baseline: at 4m,");
    await shows(page.locator("main"), "Figures count from 1m until 1h");
  });

  test("gives the trade where the figures do not decide", async () => {
    const { page } = await open(["run", "scenarios/scale-from-zero.yaml"]);
    await shows(card(page, "Which to choose"), "label-in-template beats keep-one-node on shortfall");
    await shows(card(page, "Which to choose"), "keep-one-node beats label-in-template on evictions");
    expect(await page.locator(".chosen").count()).toBe(0);
  });

  test("of one variant says in its heading what is violated", async () => {
    const { page } = await open(["run", COROOT, "--variant", "keep-large-pods-off"]);
    await shows(page.locator(".headline"), "keep-large-pods-off violates prefers-baseline, as the scenario declares.");
  });

  test("fits a phone", () => fitsAPhone(["run", COROOT]));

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

    await page.getByRole("rowheader", { name: "recreate" }).getByRole("link").click();
    await page.reload();
    await shows(panel(page, "Ready replicas"), "importer 1 of 1 Ready");
    await shows(page.locator(".scenario[open] > summary"), "multi-attach The incident reproduces.");
    expect(await page.getByLabel("Show").first().locator(":checked").innerText()).toBe("recreate");
  });

  test("shows merged shards, and says that they have no playback", async () => {
    const shards = ["1/2", "2/2"].map((shard) => ({ shard, file: join(folderWith(), "shard.json") }));
    await Promise.all(shards.map(({ shard, file }) => simsched(["run", COROOT, "--shard", shard, "--out", file])));
    const { page } = await open(["merge", ...shards.map(({ file }) => file)]);
    expect(await page.getByRole("rowheader").count()).toBe(8);
    await shows(card(page, "Which to choose"), "Choose priority-class");
    await page.getByRole("rowheader", { name: "keep-large-pods-off" }).getByRole("link").click();
    await shows(page.locator(".fold[open]").last(), "prefers-baseline at 4m");
    await shows(page.locator(".notes"), "No playback of base");
  });
});
