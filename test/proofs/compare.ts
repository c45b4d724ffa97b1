// Holds what `prove` says, with its certificates and reductions, against a search that has neither.

import { certify } from "@simsched/core/analysis/prove/certificates/certify";
import { Unmet } from "@simsched/core/analysis/prove/certificates/conditions";
import { playOut } from "@simsched/core/analysis/prove/play-out";
import { prove } from "@simsched/core/analysis/prove/prove";
import { search } from "@simsched/core/analysis/prove/search";
import { startSample } from "@simsched/core/analysis/sampling/sampler";
import { scenarioFromText } from "@simsched/core/scenario/load";
import { prepare } from "@simsched/core/simulation/prepare";
import type { Prepared } from "@simsched/core/simulation/prepared";
import { Simulation } from "@simsched/core/simulation/simulation";
import { InputError } from "@simsched/core/support/input-error";
import { crowdedScenario, mixedScenario, tightScenario } from "./tight-scenario.ts";

const MOST_STATES = 1000;
const SAMPLES = 20;

export interface Comparison {
  /** False when there was nothing to compare: the full search was too large, or nothing was certified. */
  isCompared: boolean;
  certified: number;
  differences: string[];
}

const NOT_COMPARED: Comparison = { isCompared: false, certified: 0, differences: [] };

function preparedFrom(fields: object): Promise<Prepared> {
  const text = JSON.stringify({ apiVersion: "simsched/v1", kind: "Scenario", name: "tight", ...fields });
  return prepare(scenarioFromText(text).resolve("base").scenario);
}

/** A random scenario may drain a node that an autoscaler has removed, for one. */
async function unlessInvalid<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** It merges states that are equal, and takes no other shortcut. */
async function fullVerdicts(prepared: Prepared): Promise<string[] | undefined> {
  const seen = Array.from({ length: prepared.scenario.expect.length + 1 }, () => new Set<string>());
  const { complete } = await search(prepared, {
    symmetry: { nodeClasses: new Map(), fixedNames: new Set() },
    reductions: { merging: true, lanes: false },
    shouldStop: (states) => states > MOST_STATES,
    onEnd(simulation) {
      for (const [index, { verdict }] of simulation.judgements().entries()) seen[index]!.add(verdict);
    },
  });
  const worstOf = (verdicts: Set<string>) => ["violated", "inconclusive"].find((one) => verdicts.has(one)) ?? "proved";
  return complete ? seen.map(worstOf) : undefined;
}

export async function againstFullSearch(seed: number): Promise<Comparison> {
  const prepared = await unlessInvalid(() => preparedFrom(tightScenario(seed)));
  const full = prepared && (await unlessInvalid(() => fullVerdicts(prepared)));
  if (!full) return NOT_COMPARED;
  // A proof lets a counterexample overrule its certificate, so each is compared by itself.
  const { claims } = await certify(prepared);
  const { expectations } = await prove(prepared, { certify: false, sample: false, explain: false });
  const differences = expectations.flatMap(({ name, verdict }, index) => [
    ...(verdict === full[index] ? [] : [`${seed} ${name}: searched as ${verdict}, but is ${full[index]}`]),
    ...(claims[index] instanceof Unmet || full[index] === "proved"
      ? []
      : [`${seed} ${name}: certified, but is ${full[index]}`]),
  ]);
  return { isCompared: true, certified: claims.filter((claim) => !(claim instanceof Unmet)).length, differences };
}

/** For scenarios too large to search, and with ranges of time: no bad run breaks what is certified. */
export async function againstSamples(seed: number): Promise<Comparison> {
  const fields = tightScenario(seed, 2 + (seed % 2));
  const ranged = {
    settings: { podStartup: "0s..5s", podShutdown: "0s..6s" },
    timeline: fields.timeline.map((entry) => ({ ...entry, at: `${entry.at}..${Number.parseInt(entry.at, 10) + 8}s` })),
  };
  const prepared = await unlessInvalid(() => preparedFrom({ ...fields, ...[{}, ranged, { settings: {} }][seed % 3] }));
  const claims = prepared && (await unlessInvalid(() => certify(prepared)))?.claims;
  const certified = claims?.filter((claim) => !(claim instanceof Unmet)).length;
  if (!prepared || !claims || !certified) return NOT_COMPARED;
  const differences = new Set<string>();
  for (let turn = 0; turn < SAMPLES; turn++) {
    const sample = { seed, turn, delaysFromMs: prepared.scenario.windowOpensAtMs };
    const run = await playOut(startSample((chooser) => new Simulation(prepared, chooser), sample));
    const isSlow = seed % 3 === 2 && run.world.chooser.triesDelays;
    for (const [index, { name, verdict }] of run.judgements().entries()) {
      const claim = claims[index]!;
      if (claim instanceof Unmet || verdict === "held" || (isSlow && claim.timings === "stated")) continue;
      differences.add(`${seed} ${name}: certified, but a sample finds it ${verdict}`);
    }
  }
  return { isCompared: true, certified, differences: [...differences] };
}

/** All nodes get the same score, so a pod may go to any that passes the filters. */
const WITHOUT_PREFERENCES = {
  profiles: [{ plugins: { score: { disabled: [{ name: "*" }], enabled: [{ name: "ImageLocality" }] } } }],
};

/** A certificate does not rest on scores, which keep the usual runs away from the placements that it has to cover. */
async function againstAnyPlacementOf(drawn: { settings: object }, seed: number): Promise<Comparison> {
  const fields = {
    ...drawn,
    expect: [{ name: "at-once", scheduled: { target: "all", within: "0s" } }],
  };
  const [claim] = (await certify(await preparedFrom(fields))).claims;
  if (claim instanceof Unmet) return NOT_COMPARED;
  const prepared = await preparedFrom({ ...fields, settings: { ...fields.settings, scheduler: WITHOUT_PREFERENCES } });
  for (let turn = 0; turn < 3 * SAMPLES; turn++) {
    const { world } = await playOut(startSample((chooser) => new Simulation(prepared, chooser), { seed, turn }));
    const failure = world.log.all().find(({ reason }) => reason === "FailedScheduling");
    if (failure) return { isCompared: true, certified: 1, differences: [`${seed}: ${failure.object} found no node`] };
  }
  return { isCompared: true, certified: 1, differences: [] };
}

export const againstAnyPlacement = (seed: number) => againstAnyPlacementOf(crowdedScenario(seed), seed);

export const againstAnyPlacementInLongPlans = (seed: number) => againstAnyPlacementOf(mixedScenario(seed), seed);

/** Goes through the seeds from `firstSeed` until `wanted` scenarios have been compared. */
export async function compareMany(compare: (seed: number) => Promise<Comparison>, wanted: number, firstSeed = 1) {
  const total = { drawn: 0, compared: 0, withCertificate: 0, certified: 0, differences: [] as string[] };
  while (total.compared < wanted) {
    const { isCompared, certified, differences } = await compare(firstSeed + total.drawn++);
    total.compared += Number(isCompared);
    total.withCertificate += Number(certified > 0);
    total.certified += certified;
    total.differences.push(...differences);
  }
  return total;
}
