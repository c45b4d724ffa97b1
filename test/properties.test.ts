// What holds for every scenario and seed. The scenarios are those of the conformance command, drawn by fast-check.
import { replayChooser, seededChooser } from "@simsched/core/engine/choices/chooser";
import { Simulation } from "@simsched/core/simulation/simulation";
import { play, prepared } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { crowd, decision } from "./conformance/cases/decisions.ts";
import { drain, noExecute, preemption } from "./conformance/cases/disruptions.ts";
import { SCENARIO_FAMILIES } from "./conformance/cases/families.ts";
import { neighbours } from "./conformance/cases/rollouts.ts";
import { forScenarios } from "./testing/for-scenarios.ts";
import { auditor } from "./testing/invariants/auditor.ts";
import { expectNoTraceOfShortcuts } from "./testing/shortcuts.ts";

const EVERY_FAMILY = [crowd, ...Object.values(SCENARIO_FAMILIES)];
/** Fewer than this, and the scenarios no longer put a rule to the test. */
const LEAST_OCCASIONS = 15;

test.each([
  {
    name: "the scheduler never overfills a node or breaks a hard constraint",
    families: [crowd, crowd, decision, neighbours, noExecute],
    rules: ["room", "node affinity", "taints", "host ports", "pod affinity", "pod anti-affinity", "spread"],
  },
  { name: "an eviction never breaks a budget", families: [drain], rules: ["budget"] },
  { name: "a victim always has lower priority", families: [crowd, decision, preemption], rules: ["victim's priority"] },
])("$name", async ({ families, rules }) => {
  const occasions = Object.fromEntries(rules.map((rule) => [rule, 0]));
  await forScenarios(families, 100, async (scenario, seed) => {
    const { component, findings } = auditor();
    await play(scenario, { seed, extensions: { components: [component] } });
    const relevant = findings.filter(({ rule }) => rules.includes(rule));
    expect(relevant.filter(({ kept }) => !kept)).toEqual([]);
    for (const { rule } of relevant) occasions[rule]++;
  });
  expect(Object.entries(occasions).filter(([, count]) => count < LEAST_OCCASIONS)).toEqual([]);
});

test("a run repeats exactly, whatever ran before it", () =>
  forScenarios(EVERY_FAMILY, 40, async (scenario, seed) => {
    const { result } = await play(scenario, { seed });
    const used = await prepared(scenario);
    new Simulation(used, seededChooser(seed + 1)).run();
    expect(new Simulation(used, seededChooser(seed)).run().result()).toEqual(result);
  }));

function taped(chooser) {
  const choices = [];
  function choose(choice) {
    choices.push(chooser.choose(choice));
    return choices.at(-1);
  }
  return { noiseSeed: chooser.noiseSeed, choose, choices };
}

test("a fork continues as its origin would, and leaves it alone", () =>
  forScenarios(EVERY_FAMILY, 40, async (scenario, seed) => {
    const ready = await prepared(scenario);
    const wholeTape = taped(seededChooser(seed));
    const unforked = new Simulation(ready, wholeTape);
    let steps = 0;
    while (unforked.step()) steps++;
    const expected = unforked.run().result();

    const tape = taped(seededChooser(seed));
    const origin = new Simulation(ready, tape);
    for (let left = seed % (steps + 1); left > 0; left--) origin.step();
    const twin = origin.fork(replayChooser(wholeTape.choices.slice(tape.choices.length), seed));
    origin.fork(seededChooser(seed + 1)).run();
    expect(origin.run().result()).toEqual(expected);
    expect(twin.run().result()).toEqual(expected);
  }));

test("the engine's shortcuts leave no trace", () =>
  forScenarios(EVERY_FAMILY, 40, async (scenario, seed) =>
    expectNoTraceOfShortcuts(await prepared(scenario), seed, 6),
  ));
