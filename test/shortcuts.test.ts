// The engine's shortcuts change no event and no object of any bundled scenario.
import { join } from "node:path";
import { seededChooser } from "@simsched/core/engine/chooser";
import { Wiring } from "@simsched/core/engine/wiring";
import { runsOf } from "@simsched/core/simulation/beaten-paths";
import { prepare } from "@simsched/core/simulation/prepare";
import { Simulation } from "@simsched/core/simulation/simulation";
import { describe, expect, test } from "vitest";
import { readScenarios } from "../packages/cli/src/input/read.ts";
import { ROOT } from "./testing/cli.ts";

const SEEDS = [1, 2, 3, 4, 5, 6];

function withNoneAsleep(prepared) {
  const { components, admit, calendar } = prepared.wiring;
  const awake = components.map((component) =>
    component.sleepsUntil ? { ...component, sleepsUntil: undefined } : component,
  );
  return { ...prepared, wiring: new Wiring(awake, admit, calendar.epochMs) };
}

function forkedAtEveryStep(prepared, chooser) {
  let simulation = new Simulation(prepared, chooser);
  while (simulation.step()) simulation = simulation.fork(chooser);
  return simulation.run();
}

function outcomeOf(simulation) {
  const { store } = simulation.world;
  return { result: simulation.result(), objects: store.kinds().flatMap((kind) => store.list(kind)) };
}

const sources = await readScenarios([join(ROOT, "scenarios")], {});

describe.each(sources.map((source) => [source.name, source]))("%s", (_, source) => {
  test.each(source.variants)("%s: forks, shared runs and sleeping components leave no trace", async (variant) => {
    const prepared = await prepare(source.resolve(variant).scenario);
    const play = runsOf(prepared);
    for (const seed of SEEDS) {
      const plain = outcomeOf(new Simulation(withNoneAsleep(prepared), seededChooser(seed)).run());
      expect(outcomeOf(forkedAtEveryStep(prepared, seededChooser(seed)))).toEqual(plain);
      expect(outcomeOf(play(seededChooser(seed)))).toEqual(plain);
    }
  });
});
