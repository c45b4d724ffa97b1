// The cases that a command line asks for.
import { DEFAULT_FEATURES, featuresOf } from "@simsched/core/api/features";
import { mergePatch } from "@simsched/core/api/patches/merge-patch";
import { readScenarios } from "@simsched/core/node/read";
import { admissionCases } from "./admission-cases.ts";
import { applyCases } from "./cases/applies.ts";
import { builtinAdmission } from "./cases/builtin-admission.ts";
import { Dice } from "./cases/dice.ts";
import { randomScenario, SCENARIO_FAMILIES } from "./cases/families.ts";
import { SetupError, serverVersion } from "./programs.ts";
import { hasMutatingPolicies } from "./real/gate.ts";
import { whyUnplayable } from "./real/playable.ts";
import { resolved } from "./recording.ts";
import type { Case } from "./trials.ts";

export const FAMILIES = [...Object.keys(SCENARIO_FAMILIES), "admission", "cel", "kubectl"];

function casesOf(family: string, seeds: readonly number[]): Case[] {
  if (family === "cel") {
    return admissionCases
      .filter(({ cluster }) => hasMutatingPolicies() || !cluster.some(({ kind }) => kind === "MutatingAdmissionPolicy"))
      .map((request) => ({ id: `cel: ${request.name}`, family, request: { ...request, kubernetes: serverVersion() } }));
  }
  if (family === "kubectl" && featuresOf(serverVersion()).version !== DEFAULT_FEATURES.version) return [];
  if (family === "kubectl") return applyCases.map((apply) => ({ id: `kubectl: ${apply.name}`, family, apply }));
  if (!FAMILIES.includes(family))
    throw new SetupError(`There is no family "${family}". They are: ${FAMILIES.join(", ")}.`);
  if (family.startsWith("device-") && !featuresOf(serverVersion()).dynamicResourceAllocation) return [];
  return seeds.map((seed) => {
    const id = `${family}-${seed}`;
    const kubernetes = serverVersion();
    if (family === "admission")
      return { id, family, request: { ...builtinAdmission(Dice.seeded(id), id), kubernetes } };
    const written = mergePatch(randomScenario(family, seed), { settings: { kubernetes } });
    return { id, family, written, scenario: resolved(written) };
  });
}

export const familyCases = (families: readonly string[], seeds: readonly number[]): Case[] =>
  [...new Set(families)].flatMap((family) => casesOf(family, seeds));

/** Every variant that can be played; `onSkip` hears of the others. */
export async function fileCases(paths: readonly string[], onSkip: (id: string, why: string) => void): Promise<Case[]> {
  const sources = await Promise.all(paths.map((path) => readScenarios([path], { kubernetes: serverVersion() })));
  return sources.flat().flatMap((source) =>
    source.variants.flatMap((variant) => {
      const [id, { scenario }] = [`${source.name}/${variant}`, source.resolve(variant)];
      const { version } = scenario.features;
      const why =
        version === featuresOf(serverVersion()).version ? whyUnplayable(scenario) : `it is for Kubernetes ${version}`;
      if (why) onSkip(id, why);
      return why ? [] : { id, family: "files", scenario };
    }),
  );
}
