// A settled cluster, and the trials that can be played on copies of it, in any order and on any thread.

import { makeRef, namespaceOfRef, type Ref } from "../../api/ref.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { noticesOf } from "../../engine/notices.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { wasRefused } from "../../scenario/timeline/user-request.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { type Doubts, doubtsOf, idsOf, joinDoubts } from "../../simulation/judgement/doubts.ts";
import { type Extensions, prepareUnapplied } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { entryOf, groupBy, sumOf } from "../../support/collections.ts";
import { availabilityRecorder } from "./availability-recorder.ts";
import { findingsOf, type TrialFinding } from "./findings.ts";
import { type Layout, nodesOfWorkload, otherLayouts } from "./layouts.ts";
import {
  applyDisruption,
  disruptionOf,
  kindOfTrial,
  nameOfTrial,
  type Plan,
  type PlanOptions,
  planOf,
  type Trial,
} from "./plan.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";
import type { Finding } from "./result.ts";
import { harmKey, joinSamples, samplesOf } from "./sampled-trials.ts";
import type { TrialEnd } from "./settled-cluster.ts";
import { asSettled, playDisruption, type SettledCluster, settled } from "./settled-cluster.ts";
import { trialDoubts } from "./trial-doubts.ts";

/** Its doubts are those that affect it, or that the settled cluster had not given already. */
export interface TrialResult extends Doubts {
  findings: Finding[];
  samples: number;
  /** False when the disruption set something going that never stopped, or a loop had stopped the clock. */
  isConclusive: boolean;
  /** The workloads that admission would not let the move change. */
  refused: Ref[];
  /** When each move was made, and then when the trial ended, counted as the scenario counts them. */
  timesMs: number[];
}

export interface Played {
  item: Trial;
  result: TrialResult;
}

const NOTHING: PlannedDisruption = { name: "nothing", kind: "nothing", actions: [], rollouts: [], nodes: [] };

/** There are many more pairs than single moves. */
const SAMPLES_OF_A_PAIR = 4;

function joinResults(results: readonly TrialResult[], findings: Finding[]): TrialResult {
  const longest = results.reduce((a, b) => (b.timesMs.at(-1)! > a.timesMs.at(-1)! ? b : a));
  return {
    findings,
    samples: sumOf(results, ({ samples }) => samples),
    isConclusive: results.every(({ isConclusive }) => isConclusive),
    ...joinDoubts(results),
    refused: [...new Set(results.flatMap(({ refused }) => refused))],
    timesMs: longest.timesMs,
  };
}

export class DrillRunner {
  readonly scenario: Scenario;
  /** Before the apply, if there is one. */
  readonly start: SettledCluster;
  readonly cluster: SettledCluster;
  readonly plan: Plan;
  /** Chance placed its pods, and it is too large to try other layouts. */
  readonly isLeftToOneSeed: boolean;
  /** The seed's own comes first. */
  readonly #layouts: Layout[];
  readonly #results = new Map<string, TrialResult>();
  readonly #noticed: Set<string>;
  /** What a cluster that never rests does to itself. */
  readonly #selfInflicted: Set<string>;
  /** Pairs come in order of their first move, so only the latest is worth keeping. */
  #halfway: { disruption: PlannedDisruption; cluster: SettledCluster } | undefined;

  static async of(scenario: Scenario, options: PlanOptions, extensions: Extensions = {}): Promise<DrillRunner> {
    const components = [...(extensions.components ?? []), availabilityRecorder];
    const prepared = await prepareUnapplied(leftAlone(scenario), { ...extensions, components });
    return new DrillRunner(scenario, settled(new Simulation(prepared, seededChooser(scenario.seed))), options);
  }

  private constructor(scenario: Scenario, start: SettledCluster, options: PlanOptions) {
    const apply = applyDisruption(start.simulation.prepared.scenario.applied, options.restartFirst);
    const cluster = apply ? asSettled(playDisruption(start, apply)) : start;
    this.scenario = scenario;
    this.start = start;
    this.cluster = cluster;
    this.plan = planOf(cluster.simulation.world, options, apply);
    const { layouts, isLeftToOneSeed } = otherLayouts({ start, cluster }, apply);
    this.#layouts = [{ start, cluster }, ...layouts];
    this.isLeftToOneSeed = isLeftToOneSeed;
    this.#noticed = new Set(cluster.simulation.notices().map(({ id }) => id));
    const idleHarms = start.isAtRest ? [] : findingsOf(start, NOTHING, playDisruption(start, NOTHING));
    this.#selfInflicted = new Set(idleHarms.map(harmKey));
  }

  /** What only another layout has is added by chance, and so is what one of them lacks. */
  play(trial: Trial): TrialResult {
    const [position, second] = trial;
    if (second !== undefined) {
      const origin = this.#after(this.plan.moves[position]!);
      return this.#sample(this.#layouts[0]!, origin, trial, (turn) => turn < SAMPLES_OF_A_PAIR);
    }
    const own = this.#resultOn(0, position)!;
    const results = this.#layouts.flatMap((_, layout) => this.#resultOn(layout, position) ?? []);
    const found = [
      ...groupBy(
        results.flatMap(({ findings }) => findings),
        harmKey,
      ).values(),
    ].map((same) => same[0]!);
    const findings = found.flatMap((finding): Finding | [] => {
      const occursOn = (layout: number) => this.#occursOn(layout, position, finding);
      if (!own.findings.includes(finding)) return occursOn(0) ? [] : { ...finding, byChance: true };
      return this.#layouts.every((_, layout) => occursOn(layout)) ? finding : { ...finding, byChance: true };
    });
    return joinResults(results, findings);
  }

  /** Undefined where the layout lacks what the move names. The other layouts share one set of turns. */
  #resultOn(index: number, position: number): TrialResult | undefined {
    const layout = this.#layouts[index]!;
    const { kind, nodes, rollouts } = this.plan.moves[position]!;
    const origin = kind === "apply" ? layout.start : layout.cluster;
    const isThere = (ref: Ref) => origin.simulation.world.store.get(ref) !== undefined;
    if (index > 0 && kind !== "apply" && ![...nodes, ...rollouts].every(isThere)) return undefined;
    const takes = (turn: number) => index === 0 || turn % (this.#layouts.length - 1) === index - 1;
    return entryOf(this.#results, `${index} ${position}`, () => this.#sample(layout, origin, [position], takes));
  }

  /** In the same move, or in one of its kind that takes the workload's pods in that layout. */
  #occursOn(layout: number, position: number, finding: Finding): boolean {
    const shows = (at: number) =>
      this.#resultOn(layout, at)?.findings.some((other) => harmKey(other) === harmKey(finding)) ?? false;
    if (shows(position)) return true;
    const { moves } = this.plan;
    const homes = nodesOfWorkload(this.#layouts[layout]!.cluster.simulation.world, finding.workload);
    return moves.some(
      ({ kind, nodes }, at) =>
        kind === moves[position]!.kind && nodes.some((node) => homes.includes(node)) && shows(at),
    );
  }

  #sample(layout: Layout, origin: SettledCluster, trial: Trial, takes: (turn: number) => boolean): TrialResult {
    const results: TrialResult[] = [];
    let meetsRange = false;
    for (const trialEnd of samplesOf(origin, this.plan.moves[trial.at(-1)!]!, takes)) {
      results.push(this.#resultOf(layout, origin, trial, trialEnd));
      meetsRange ||= trialEnd.meetsRange ?? false;
    }
    return joinResults(
      results,
      joinSamples(
        results.map(({ findings }) => findings),
        meetsRange,
      ),
    );
  }

  #resultOf({ start, cluster }: Layout, origin: SettledCluster, trial: Trial, trialEnd: TrialEnd): TrialResult {
    const disruption = this.plan.moves[trial.at(-1)!]!;
    const first = trial.length > 1 ? this.plan.moves[trial[0]] : undefined;
    const { world } = trialEnd.simulation;
    const isNewInPair = (harm: TrialFinding) =>
      (harm.lasting || harm.desired > 1) &&
      !this.#resultOn(0, trial.at(-1)!)!.findings.some((alone) => harmKey(alone) === harmKey(harm));
    const harms = findingsOf(origin, disruption, trialEnd).filter(
      (harm) => !this.#selfInflicted.has(harmKey(harm)) && (!first || isNewInPair(harm)),
    );
    const [name, on] = [nameOfTrial(this.plan, trial), kindOfTrial(this.plan, trial)];
    const doubts = trialDoubts(origin, trialEnd);
    const findings = harms.map((harm): Finding => {
      const { workload, problem, lasting } = harm;
      const cures = doubts.curing(harm);
      return {
        trial: name,
        disruption: disruptionOf(disruption, workload),
        ...(first && { after: first.actions[0]! }),
        ...harm,
        signature: { workload: stableName(cluster, workload), problem, on, ...(!lasting && { recovers: true }) },
        ...(cures.length > 0 && { doubts: idsOf(cures) }),
      };
    });
    const against = [...doubts.breaking, ...harms.flatMap(doubts.curing)];
    const fresh = noticesOf(world).filter(({ id }) => !this.#noticed.has(id));
    const zeroMs = start === cluster ? 0 : start.simulation.world.nowMs;
    const stages = origin === start ? [origin, trialEnd] : [...new Set([cluster, origin]), trialEnd];
    return {
      findings,
      samples: 1,
      isConclusive: !trialEnd.simulation.ranAway && (trialEnd.isAtRest || !origin.isAtRest),
      ...doubtsOf([...against, ...fresh], this.scenario.assume, new Map([[on, against]])),
      refused: disruption.rollouts.filter((workload) => wasRefused(world, workload)),
      timesMs: stages.map(({ simulation }) => simulation.world.nowMs - zeroMs),
    };
  }

  #after(disruption: PlannedDisruption): SettledCluster {
    if (this.#halfway?.disruption !== disruption)
      this.#halfway = { disruption, cluster: asSettled(playDisruption(this.cluster, disruption)) };
    return this.#halfway.cluster;
  }
}

/** An object with a generated name has another in the next dump. */
export function stableName({ simulation }: SettledCluster, ref: Ref): string {
  const object = simulation.world.store.get(ref);
  const prefix = object?.metadata.generateName;
  return prefix ? makeRef(object.kind, namespaceOfRef(ref), `${prefix}*`) : ref;
}
