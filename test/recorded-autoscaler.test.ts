// How random scenarios ended, in two runs each, under Cluster Autoscaler 1.34.0 with its KWOK provider.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { Simulation } from "@simsched/core/simulation/simulation";
import { prepared } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { missedBySearch } from "./proofs/searched-endings.ts";

const MOST_SEEDS = 1000;

const cases = readFileSync(new URL("fixtures/autoscaler.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

function endingOf({ workloads, nodes }, refs) {
  const counts = ({ ready, unscheduled, replaced }) => ({ ready, unscheduled, replaced });
  return {
    workloads: Object.fromEntries(refs.map((ref) => [ref, counts(workloads[ref])])),
    fleet: nodes.flatMap(({ group }) => group ?? []).sort(),
  };
}

test.each(cases)("$id reaches every real ending", async ({ scenario, fleets }) => {
  const ready = await prepared(scenario);
  let missing = fleets;
  for (let seed = 1; seed <= MOST_SEEDS && missing.length > 0; seed++) {
    const result = new Simulation(ready, seededChooser(seed)).run().result({ events: false });
    const ending = endingOf(result, Object.keys(fleets[0].workloads));
    missing = missing.filter((real) => !isDeepStrictEqual(real, ending));
  }
  expect(missing).toEqual([]);
});

test("a search that completes reaches every real ending", async () => {
  const answers = [];
  for (const { id, scenario, fleets } of cases) {
    const refs = Object.keys(fleets[0].workloads);
    const missed = await missedBySearch(await prepared(scenario), fleets, (result) => endingOf(result, refs), 2000);
    if (missed) answers.push({ id, missed });
  }
  expect(answers.filter(({ missed }) => missed.length > 0)).toEqual([]);
  expect(answers.length).toBeGreaterThan(cases.length / 2);
});
