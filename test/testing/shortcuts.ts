import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { Wiring } from "@simsched/core/engine/wiring";
import { simulationsOf } from "@simsched/core/simulation/shared-start";
import { Simulation } from "@simsched/core/simulation/simulation";
import { expect } from "vitest";

function withNoneAsleep(prepared) {
  const { components, admit, calendar } = prepared.wiring;
  const awake = components.map((component) =>
    component.activatedBy ? { ...component, activatedBy: undefined } : component,
  );
  return { ...prepared, wiring: new Wiring(awake, admit, calendar.epochMs, prepared.wiring) };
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

/** Forks, a shared start and sleeping components must change no event and no object. */
export function expectNoTraceOfShortcuts(prepared, firstSeed, seeds) {
  const start = simulationsOf(prepared);
  for (let seed = firstSeed; seed < firstSeed + seeds; seed++) {
    const plain = outcomeOf(new Simulation(withNoneAsleep(prepared), seededChooser(seed)).run());
    expect(outcomeOf(forkedAtEveryStep(prepared, seededChooser(seed)))).toEqual(plain);
    expect(outcomeOf(start(seededChooser(seed)).run())).toEqual(plain);
  }
}
