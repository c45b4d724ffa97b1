// How clusters ended under Karpenter 1.13.0 with its KWOK provider, in two runs each. The first line is what they share.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { Simulation } from "@simsched/core/simulation/simulation";
import { prepared } from "@simsched/core/testing/play";
import { expect, test } from "vitest";

const MOST_SEEDS = 1000;

const [shared, ...cases] = readFileSync(new URL("fixtures/recorded-karpenter.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const endingOf = ({ workloads, nodes }, refs) => ({
  workloads: Object.fromEntries(
    refs.map((ref) => {
      const { ready, unscheduled, replaced } = workloads[ref];
      return [ref, { ready, unscheduled, replaced }];
    }),
  ),
  fleet: nodes
    .flatMap(({ group, instanceType, capacityType }) => (group ? `${group}/${instanceType}/${capacityType}` : []))
    .sort(),
});

/** Up to the first name or figure, which differ from run to run. */
const openingOf = (text) => text.replace(/^(\w+: (?:Failed to schedule pod, )?[^(,=\d]*).*/s, "$1").trim();

test.each(cases)(
  "$name reaches every real ending, and gives the reasons for pods that wait",
  async ({ endings, warnings, ...scenario }) => {
    const ready = await prepared({ ...shared, ...scenario });
    const [simulated, said] = [[], new Set()];
    const isReached = (ending) => simulated.some((other) => isDeepStrictEqual(ending, other));
    for (let seed = 1; seed <= MOST_SEEDS && !endings.every(isReached); seed++) {
      const result = new Simulation(ready, seededChooser(seed)).run().result();
      simulated.push(endingOf(result, Object.keys(endings[0].workloads)));
      for (const { reason, message } of result.events) said.add(openingOf(`${reason}: ${message}`));
    }
    for (const ending of endings) expect(simulated).toContainEqual(ending);
    const waitsForGood = endings.every(({ workloads }) =>
      Object.values(workloads).some(({ unscheduled }) => unscheduled > 0),
    );
    for (const warning of warnings.filter((text) => waitsForGood && text.startsWith("FailedScheduling")))
      expect([...said]).toContain(openingOf(warning));
  },
);
