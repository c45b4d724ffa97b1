// The cases that a command line asks for.
import { readScenarios } from "@simsched/core/node/read";
import { admissionCases } from "./admission-cases.ts";
import { applyCases } from "./cases/applies.ts";
import { builtinAdmission } from "./cases/builtin-admission.ts";
import { Dice } from "./cases/dice.ts";
import { randomScenario, SCENARIO_FAMILIES } from "./cases/families.ts";
import { SetupError } from "./programs.ts";
import { whyUnplayable } from "./real/playable.ts";
import { resolved } from "./recording.ts";
import type { Case } from "./trials.ts";

export const FAMILIES = [...Object.keys(SCENARIO_FAMILIES), "admission", "cel", "kubectl"];

function casesOf(family: string, seeds: readonly number[]): Case[] {
  if (family === "cel") return admissionCases.map((request) => ({ id: `cel: ${request.name}`, family, request }));
  if (family === "kubectl") return applyCases.map((apply) => ({ id: `kubectl: ${apply.name}`, family, apply }));
  if (!FAMILIES.includes(family))
    throw new SetupError(`There is no family "${family}". They are: ${FAMILIES.join(", ")}.`);
  return seeds.map((seed) => {
    const id = `${family}-${seed}`;
    if (family === "admission") return { id, family, request: builtinAdmission(Dice.seeded(id), id) };
    const written = randomScenario(family, seed);
    return { id, family, written, scenario: resolved(written) };
  });
}

export const familyCases = (families: readonly string[], seeds: readonly number[]): Case[] =>
  [...new Set(families)].flatMap((family) => casesOf(family, seeds));

/** Every variant that can be played; `onSkip` hears of the others. */
export async function fileCases(paths: readonly string[], onSkip: (id: string, why: string) => void): Promise<Case[]> {
  const sources = await Promise.all(paths.map((path) => readScenarios([path])));
  return sources.flat().flatMap((source) =>
    source.variants.flatMap((variant) => {
      const [id, { scenario }] = [`${source.name}/${variant}`, source.resolve(variant)];
      const why = whyUnplayable(scenario);
      if (why) onSkip(id, why);
      return why ? [] : { id, family: "files", scenario };
    }),
  );
}
