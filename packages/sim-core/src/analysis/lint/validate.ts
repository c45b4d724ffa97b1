// Every mistake and warning in a scenario, over all its variants.
import { seededChooser } from "../../engine/choices/chooser.ts";
import { locating } from "../../scenario/locating.ts";
import type { Resolved, ScenarioSource } from "../../scenario/scenario.ts";
import { prepare } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { describeProblem, InputError, type Problem } from "../../support/input-error.ts";
import { lint } from "./lint.ts";

export interface Remark extends Problem {
  kind: "warning" | "assumption" | "unmodelled" | "race";
  id: string;
}

export interface Validation {
  name: string;
  variants: readonly string[];
  problems: Problem[];
  warnings: Remark[];
}

/** Some mistakes show only in play, such as a step on a pod that is gone, or a target that never matches. */
async function playOnce({ scenario }: Resolved): Promise<void> {
  const simulation = new Simulation(await prepare(scenario), seededChooser(scenario.seed));
  if (scenario.applied.length + scenario.timeline.length + scenario.expect.length > 0)
    simulation.run().result({ events: false });
  else simulation.runUntil(0);
}

function remarksOn({ scenario, locate }: Resolved): Remark[] {
  const notices = scenario.notices.filter(({ id }) => !scenario.assume.includes(id));
  return [
    ...lint(scenario).map(({ rule, ...found }): Remark => {
      return { kind: "warning", id: `${rule}/${found.object}`, ...found, location: locate(found.object, found.path) };
    }),
    ...notices.map(({ kind, id, message, object }) => ({
      kind,
      id,
      message,
      location: object ? locate(object) : undefined,
    })),
  ];
}

/** Variants repeat their base, and the nodes of one entry repeat each other. */
const distinct = <Entry extends Problem>(entries: Entry[]): Entry[] => {
  const keyOf = (entry: Entry) => describeProblem(entry.location ? { ...entry, object: undefined } : entry);
  return [...new Map(entries.toReversed().map((entry) => [keyOf(entry), entry])).values()].reverse();
};

export async function validate(source: ScenarioSource): Promise<Validation> {
  const { name, variants } = source;
  const problems: Problem[] = [];
  const warnings: Remark[][] = [];
  for (const variant of variants) {
    try {
      const resolved = source.resolve(variant);
      warnings.push(remarksOn(resolved));
      await locating(resolved.locate, () => playOnce(resolved));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
    }
  }
  return { name, variants, problems: distinct(problems), warnings: distinct(warnings.flat()) };
}
