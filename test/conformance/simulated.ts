// Holds endings of the real control plane against the simulator.
import { setImmediate as giveWay } from "node:timers/promises";
import { search } from "@simsched/core/analysis/prove/search";
import { symmetryOf } from "@simsched/core/analysis/prove/symmetry";
import { refOf } from "@simsched/core/api/ref";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { messageOf } from "@simsched/core/engine/event-log";
import type { Scenario } from "@simsched/core/scenario/scenario";
import { prepare } from "@simsched/core/simulation/prepare";
import { summarizeWorkloads } from "@simsched/core/simulation/result/workload-summary";
import { Simulation } from "@simsched/core/simulation/simulation";
import { countOf, sumOf } from "@simsched/core/support/collections";
import { canonicalJson } from "@simsched/core/support/json";
import { type Ending, endingOf, type FinalState } from "./ending.ts";

export interface Effort {
  /** Always run; the shares are measured on these. */
  sampleSeeds: number;
  /** Tried for an ending that the sample lacks, and then so many states of the search behind `prove`. */
  mostSeeds: number;
  mostStates: number;
}

export interface Comparison {
  /** Real endings that the simulator does not reach, each as its differences from the nearest that it does. */
  missed: string[];
  /** How often a simulated run ends as a real one did. */
  likeness: number;
  /** How often two simulated runs end alike: what `likeness` would be, on average, for a perfect simulator. */
  selfLikeness: number;
}

function simulatedEnding({ world, prepared }: Simulation): Ending {
  const summaries = summarizeWorkloads(world);
  const state: FinalState = {
    list: (kind) => world.store.list(kind),
    countsOf: (workload) => summaries[refOf(workload)]!,
    whyUnscheduled(pod) {
      const event = world.log
        .all()
        .findLast(({ reason, object }) => reason === "FailedScheduling" && object === refOf(pod));
      return event && messageOf(event);
    },
  };
  return endingOf(state, prepared.scenario);
}

function differencesFromNearest(real: Ending, simulated: Iterable<Ending>): string {
  const differences = [...simulated].map((ending) =>
    Object.keys({ ...real, ...ending })
      .filter((key) => real[key] !== ending[key])
      .map((key) => `${key}\n  real:      ${real[key] ?? "absent"}\n  simulated: ${ending[key] ?? "absent"}`),
  );
  return differences.sort((a, b) => a.length - b.length)[0]!.join("\n");
}

/** Gives way between runs, since stand-ins in this process are serving real control planes meanwhile. */
export async function compareEndings(scenario: Scenario, real: readonly Ending[], effort: Effort): Promise<Comparison> {
  const prepared = await prepare(scenario);
  const reached = new Map<string, Ending>();
  const realKeys = real.map(canonicalJson);
  const reachesAll = () => realKeys.every((key) => reached.has(key));
  function note(simulation: Simulation): string {
    const ending = simulatedEnding(simulation);
    const key = canonicalJson(ending);
    reached.set(key, ending);
    return key;
  }

  const sample: string[] = [];
  for (let seed = 1; seed <= effort.sampleSeeds || (seed <= effort.mostSeeds && !reachesAll()); seed++) {
    const key = note(new Simulation(prepared, seededChooser(seed)).run());
    if (seed <= effort.sampleSeeds) sample.push(key);
    await giveWay();
  }
  if (!reachesAll()) {
    await search(prepared, {
      symmetry: symmetryOf(prepared),
      reductions: { merging: true, lanes: true },
      shouldStop: (explored) => giveWay(reachesAll() || explored >= effort.mostStates),
      onEnd: note,
    });
  }

  const matches = (keys: string[]) => sumOf(keys, (key) => countOf(sample, (other) => other === key));
  const { length } = sample;
  const missed = real.filter((_, at) => !reached.has(realKeys[at]!));
  return {
    missed: [...new Set(missed.map((ending) => differencesFromNearest(ending, reached.values())))],
    likeness: matches(realKeys) / (real.length * length),
    selfLikeness: length > 1 ? (matches(sample) - length) / (length * (length - 1)) : 1,
  };
}
