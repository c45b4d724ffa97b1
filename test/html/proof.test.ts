import { expect, test } from "vitest";
import { describeInBrowser } from "../testing/browser.ts";
import { simsched, simschedJson } from "../testing/cli.ts";
import { fitsAPhone, open, panel, shows, textOf } from "../testing/report.ts";

const BINDING = ["prove", "scenarios/immediate-binding.yaml"];

describeInBrowser("the page of a proof", () => {
  test("plays a counterexample that the seed's own run does not show", async () => {
    const { page, faults } = await open(BINDING);
    await shows(page.locator(".headline"), "The incident reproduces. The fix holds: wait-for-first-consumer.");
    await shows(page.getByRole("table").first(), "proved");
    await shows(page.locator(".counterexample").first(), "it would have held");
    await page.getByRole("link", { name: "Play it" }).first().click();
    await shows(page.locator(".player"), "A run of base that violates all-run.");
    expect(await textOf(panel(page, "Ready replicas"))).toMatch(/db [12] of 3 Ready/);
    expect(faults).toEqual([]);
  });

  test("gives the whole command that replays it", async () => {
    const { page } = await open(BINDING, { javaScriptEnabled: false });
    const [program, ...args] = (await page.locator(".command").first().innerText()).split(" ");
    const { runs } = await simschedJson(args);
    expect([program, runs[0].variant, runs[0].expectations[0].verdict]).toEqual(["simsched", "base", "violated"]);
  });

  test("fits a phone", () => fitsAPhone(BINDING));
});

test.each(["markdown", "junit"])("a proof's %s has the whole command too", async (format) => {
  const { stdout } = await simsched([...BINDING, "--variant", "base", "--output", format]);
  expect(stdout).toMatch(/simsched run scenarios\/immediate-binding.yaml --variant base --replay [\dx.]+-\w{4}/);
});
