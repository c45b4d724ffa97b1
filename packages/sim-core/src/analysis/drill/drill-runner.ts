// A settled cluster, and the trials that can be played on copies of it, in any order and on any thread.

import { makeRef, namespaceOfRef, type Ref } from "../../api/ref.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { noticesOf } from "../../engine/notices.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { wasRefused } from "../../scenario/timeline/user-request.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { type Doubts, doubtsOf, idsOf } from "../../simulation/judgement/doubts.ts";
import { type Extensions, prepareUnapplied } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { entryOf } from "../../support/collections.ts";
import { availabilityRecorder } from "./availability-recorder.ts";
import { findingsOf, type TrialFinding } from "./findings.ts";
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
import { asSettled, playDisruption, type SettledCluster, settled } from "./settled-cluster.ts";
import { trialDoubts } from "./trial-doubts.ts";

/** Its doubts are those that affect it, or that the settled cluster had not given already. */
export interface TrialResult extends Doubts {
  findings: Finding[];
  /** False when the disruption set something going that never stopped, or a loop had stopped the clock. */
  isConclusive: boolean;
  /** The workloads that admission would not let the move change. */
  refused: Ref[];
  /** When each move was made, and then when the trial ended, counted as the scenario counts them. */
  timesMs: number[];
}

const NOTHING: PlannedDisruption = { name: "nothing", kind: "nothing", actions: [], rollouts: [], nodes: [] };

const keyOf = ({ workload, problem, lasting }: TrialFinding) => `${workload} ${problem} ${lasting}`;

export class DrillRunner {
  readonly scenario: Scenario;
  /** Before the apply, if there is one. */
  readonly start: SettledCluster;
  readonly cluster: SettledCluster;
  readonly plan: Plan;
  readonly #noticed: Set<string>;
  /** What a cluster that never rests does to itself. */
  readonly #selfInflicted: Set<string>;
  readonly #harmsAlone = new Map<PlannedDisruption, Set<string>>();
  /** Pairs come in order of their first move, so only the latest is worth keeping. */
  #halfway: { disruption: PlannedDisruption; cluster: SettledCluster } | undefined;

  static async of(scenario: Scenario, options: PlanOptions, extensions: Extensions = {}): Promise<DrillRunner> {
    const components = [...(extensions.components ?? []), availabilityRecorder];
    const prepared = await prepareUnapplied(leftAlone(scenario), { ...extensions, components });
    return new DrillRunner(scenario, settled(new Simulation(prepared, seededChooser(scenario.seed))), options);
  }

  private constructor(scenario: Scenario, start: SettledCluster, options: PlanOptions) {
    const apply = applyDisruption(start.simulation.prepared.scenario.applied);
    const cluster = apply ? asSettled(playDisruption(start, apply)) : start;
    this.scenario = scenario;
    this.start = start;
    this.cluster = cluster;
    this.plan = planOf(cluster.simulation.world, options, apply);
    this.#noticed = new Set(cluster.simulation.notices().map(({ id }) => id));
    const idleHarms = start.isAtRest ? [] : findingsOf(start, NOTHING, playDisruption(start, NOTHING));
    this.#selfInflicted = new Set(idleHarms.map(keyOf));
  }

  play(trial: Trial): TrialResult {
    const disruption = this.plan.moves[trial.at(-1)!]!;
    const first = trial.length > 1 ? this.plan.moves[trial[0]] : undefined;
    const origin = disruption.kind === "apply" ? this.start : first ? this.#after(first) : this.cluster;
    const trialEnd = playDisruption(origin, disruption);
    const { world } = trialEnd.simulation;
    const isNewInPair = (harm: TrialFinding) =>
      (harm.lasting || harm.desired > 1) && !this.#alone(disruption).has(keyOf(harm));
    const harms = findingsOf(origin, disruption, trialEnd).filter(
      (harm) => !this.#selfInflicted.has(keyOf(harm)) && (!first || isNewInPair(harm)),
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
        signature: { workload: stableName(this.cluster, workload), problem, on, ...(!lasting && { recovers: true }) },
        ...(cures.length > 0 && { doubts: idsOf(cures) }),
      };
    });
    const against = [...doubts.breaking, ...harms.flatMap(doubts.curing)];
    const fresh = noticesOf(world).filter(({ id }) => !this.#noticed.has(id));
    const zeroMs = this.start === this.cluster ? 0 : this.start.simulation.world.nowMs;
    const stages = origin === this.start ? [origin, trialEnd] : [...new Set([this.cluster, origin]), trialEnd];
    return {
      findings,
      isConclusive: !trialEnd.simulation.ranAway && (trialEnd.isAtRest || !origin.isAtRest),
      ...doubtsOf([...against, ...fresh], this.scenario.assume, new Map([[on, against]])),
      refused: disruption.rollouts.filter((workload) => wasRefused(world, workload)),
      timesMs: stages.map(({ simulation }) => simulation.world.nowMs - zeroMs),
    };
  }

  #alone(disruption: PlannedDisruption): Set<string> {
    const harms = () => findingsOf(this.cluster, disruption, playDisruption(this.cluster, disruption));
    return entryOf(this.#harmsAlone, disruption, () => new Set(harms().map(keyOf)));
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
