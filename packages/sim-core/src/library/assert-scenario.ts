// For a caller's own test suite, in any framework that takes a thrown error as a failure.
import * as z from "zod";
import { seededChooser } from "../engine/choices/chooser.ts";
import { prepare } from "../simulation/prepare.ts";
import { locateWaits } from "../simulation/result/waits.ts";
import { Simulation } from "../simulation/simulation.ts";
import { InputError } from "../support/input-error.ts";
import { inContext, isExtended, type SeededOptions } from "./call-context.ts";
import { proofFailure, runFailure } from "./failure-text.ts";
import { checked, seedsField } from "./options.ts";
import { plain } from "./present.ts";
import { type ProveOptions, prove, proveFields } from "./questions.ts";
import { backingOf, type Scenario } from "./scenario.ts";

interface AssertOptions extends ProveOptions {
  /** Default: every variant. */
  variant?: string;
  /** How many seeds to play, from the scenario's own on. Default 1. */
  seeds?: number;
  /** Explore every way that chance can fall, in place of playing seeds. `budget` and `signal` go with it. */
  prove?: boolean;
}

const firstBadRun = (scenario: Scenario, options: SeededOptions, seeds: number) =>
  inContext(scenario, options, async ({ scenario, extensions, locate }) => {
    const prepared = await prepare(scenario, extensions);
    for (let seed = scenario.seed; seed < scenario.seed + seeds; seed++) {
      const result = new Simulation(prepared, seededChooser(seed)).run().result({ events: false });
      if (!result.ok) return plain({ ...result, waits: locateWaits(result.waits, locate) });
    }
    return undefined;
  });

/** Rejects unless every variant is ok, with what was violated and how to replay it. Inconclusive is not ok. */
export async function assertScenario(scenario: Scenario, options: AssertOptions = {}): Promise<void> {
  checked(options, { ...proveFields, seeds: seedsField, prove: z.boolean().optional() });
  const { seeds, prove: wantsProof, ...common } = options;
  if (wantsProof ? seeds : (common.budget ?? common.signal)) {
    const mend = "Give either seeds, or prove: true with its budget and signal.";
    throw new InputError({ message: "these options do not go together", mend });
  }
  const { commandLineInput } = backingOf(scenario);
  const replaying = { isExtended: isExtended(options), commandLineInput };
  const failures: string[] = [];
  for (const variant of options.variant === undefined ? scenario.variants : [options.variant]) {
    if (wantsProof) {
      const proof = await prove(scenario, { ...common, variant });
      if (!proof.ok) failures.push(proofFailure(proof, replaying));
    } else {
      const result = await firstBadRun(scenario, { ...common, variant }, seeds ?? 1);
      if (result) failures.push(runFailure(result, replaying));
    }
  }
  if (failures.length > 0) throw Object.assign(new Error(failures.join("\n\n")), { name: "AssertionError" });
}
