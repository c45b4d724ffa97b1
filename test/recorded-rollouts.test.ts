// How rollouts, drains and preemptions ended on the Kubernetes 1.34.3 control plane, with a stand-in for the kubelet.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { Simulation } from "@simsched/core/simulation/simulation";
import { groupBy, sumOf } from "@simsched/core/support/collections";
import { prepared } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { missedBySearch } from "./proofs/searched-endings.ts";

const RECORDED_WITH = { podStartup: "200ms", podShutdown: "600ms", scheduler: { podMaxBackoffSeconds: 1 } };
const SEEDS = { fewest: 8, most: 300 };

const cases = readFileSync(new URL("fixtures/recorded-rollouts.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const largestFirst = (counts) => counts.sort((a, b) => b - a);

/** The same for endings that differ only in the names of nodes and zones. */
function namelessEnding({ ready, unscheduled, updated, replaced, nodes: podsOn }, nodes) {
  const zoned = nodes.filter(({ name, zone }) => zone && podsOn[name]);
  const zones = [...groupBy(zoned, ({ zone }) => zone).values()].map((zone) => sumOf(zone, ({ name }) => podsOn[name]));
  return {
    ready,
    unscheduled,
    updated,
    replaced,
    shape: largestFirst(Object.values(podsOn)),
    zones: largestFirst(zones),
  };
}

test.each(cases)("$id reaches every real ending, and mostly ends in one", async ({ id: _, endings, ...scenario }) => {
  const ready = await prepared({ ...scenario, settings: RECORDED_WITH });
  const simulated = [];
  const isAmong = (all) => (ending) => all.some((other) => isDeepStrictEqual(ending, other));
  for (let seed = 1; seed <= SEEDS.fewest || (seed <= SEEDS.most && !endings.every(isAmong(simulated))); seed++) {
    const { workloads } = new Simulation(ready, seededChooser(seed)).run().result({ events: false });
    const refs = Object.keys(endings[0]);
    simulated.push(Object.fromEntries(refs.map((ref) => [ref, namelessEnding(workloads[ref], scenario.nodes)])));
  }
  for (const ending of endings) expect(simulated).toContainEqual(ending);
  // Three real runs do not show every ending of a case that chance decides.
  expect(simulated.filter(isAmong(endings)).length / simulated.length).toBeGreaterThanOrEqual(
    endings.length > 1 ? 0.25 : 0.85,
  );
});

test("a search that completes reaches every real ending", async () => {
  const answers = [];
  for (const { id, endings, ...scenario } of cases) {
    const endingOf = ({ workloads }) =>
      Object.fromEntries(Object.keys(endings[0]).map((ref) => [ref, namelessEnding(workloads[ref], scenario.nodes)]));
    const missed = await missedBySearch(
      await prepared({ ...scenario, settings: RECORDED_WITH }),
      endings,
      endingOf,
      2000,
    );
    if (missed) answers.push({ id, missed });
  }
  expect(answers.filter(({ missed }) => missed.length > 0)).toEqual([]);
  expect(answers.length).toBeGreaterThan(cases.length / 2);
});
