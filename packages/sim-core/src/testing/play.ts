// Whole scenarios, for tests.
import { seededChooser } from "../engine/choices/chooser.ts";
import { scenarioFromText } from "../scenario/load.ts";
import { prepare } from "../simulation/prepare.ts";
import { Simulation } from "../simulation/simulation.ts";

const HEADER = { apiVersion: "simsched/v1", kind: "Scenario", name: "test" };

/** From YAML, or from an object that needs no header. */
export const sourceOf = (scenario) =>
  scenarioFromText(typeof scenario === "string" ? scenario : JSON.stringify({ ...HEADER, ...scenario }));

export const prepared = (scenario, { variant = "base", extensions } = {}) =>
  prepare(sourceOf(scenario).resolve(variant).scenario, extensions);

export async function play(scenario, { seed = 1, ...options } = {}) {
  const simulation = new Simulation(await prepared(scenario, options), seededChooser(seed)).run();
  return { simulation, world: simulation.world, result: simulation.result() };
}
