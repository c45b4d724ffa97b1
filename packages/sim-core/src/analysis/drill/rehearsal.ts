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
import { type Harm, harmsOf } from "./assess.ts";
import {
  applyMove,
  disruptionOf,
  kindOfTrial,
  type Move,
  nameOfTrial,
  type Plan,
  type PlanOptions,
  planOf,
  type Trial,
} from "./plan.ts";
import type { Finding } from "./result.ts";
import { serviceRecord } from "./service-record.ts";
import { aftermathOf, type Stage, settled, staged } from "./stage.ts";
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

const NOTHING: Move = { name: "nothing", kind: "nothing", actions: [], rollouts: [], nodes: [] };

const keyOf = ({ workload, problem, lasting }: Harm) => `${workload} ${problem} ${lasting}`;

export class Rehearsal {
  readonly scenario: Scenario;
  /** Before the apply, if there is one. */
  readonly start: Stage;
  readonly stage: Stage;
  readonly plan: Plan;
  readonly #noticed: Set<string>;
  /** What a cluster that never rests does to itself. */
  readonly #selfInflicted: Set<string>;
  readonly #harmsAlone = new Map<Move, Set<string>>();
  /** Pairs come in order of their first move, so only the latest is worth keeping. */
  #halfway: { move: Move; stage: Stage } | undefined;

  static async of(scenario: Scenario, options: PlanOptions, extensions: Extensions = {}): Promise<Rehearsal> {
    const components = [...(extensions.components ?? []), serviceRecord];
    const prepared = await prepareUnapplied(leftAlone(scenario), { ...extensions, components });
    return new Rehearsal(scenario, settled(new Simulation(prepared, seededChooser(scenario.seed))), options);
  }

  private constructor(scenario: Scenario, start: Stage, options: PlanOptions) {
    const apply = applyMove(start.simulation.prepared.scenario.applied);
    const stage = apply ? staged(aftermathOf(start, apply)) : start;
    this.scenario = scenario;
    this.start = start;
    this.stage = stage;
    this.plan = planOf(stage.simulation.world.store, options, apply);
    this.#noticed = new Set(stage.simulation.notices().map(({ id }) => id));
    const idleHarms = start.isAtRest ? [] : harmsOf(start, NOTHING, aftermathOf(start, NOTHING));
    this.#selfInflicted = new Set(idleHarms.map(keyOf));
  }

  play(trial: Trial): TrialResult {
    const move = this.plan.moves[trial.at(-1)!]!;
    const first = trial.length > 1 ? this.plan.moves[trial[0]] : undefined;
    const origin = move.kind === "apply" ? this.start : first ? this.#after(first) : this.stage;
    const aftermath = aftermathOf(origin, move);
    const { world } = aftermath.simulation;
    const isNewInPair = (harm: Harm) => (harm.lasting || harm.desired > 1) && !this.#alone(move).has(keyOf(harm));
    const harms = harmsOf(origin, move, aftermath).filter(
      (harm) => !this.#selfInflicted.has(keyOf(harm)) && (!first || isNewInPair(harm)),
    );
    const [name, on] = [nameOfTrial(this.plan, trial), kindOfTrial(this.plan, trial)];
    const doubts = trialDoubts(origin, aftermath);
    const findings = harms.map((harm): Finding => {
      const { workload, problem, lasting } = harm;
      const cures = doubts.curing(harm);
      return {
        trial: name,
        disruption: disruptionOf(move, workload),
        ...(first && { after: first.actions[0]! }),
        ...harm,
        signature: { workload: this.#stableName(workload), problem, on, ...(!lasting && { recovers: true }) },
        ...(cures.length > 0 && { doubts: idsOf(cures) }),
      };
    });
    const against = [...doubts.breaking, ...harms.flatMap(doubts.curing)];
    const fresh = noticesOf(world).filter(({ id }) => !this.#noticed.has(id));
    const zeroMs = this.start === this.stage ? 0 : this.start.simulation.world.nowMs;
    const stages = origin === this.start ? [origin, aftermath] : [...new Set([this.stage, origin]), aftermath];
    return {
      findings,
      isConclusive: !aftermath.simulation.ranAway && (aftermath.isAtRest || !origin.isAtRest),
      ...doubtsOf([...against, ...fresh], this.scenario.assume, new Map([[on, against]])),
      refused: move.rollouts.filter((workload) => wasRefused(world, workload)),
      timesMs: stages.map(({ simulation }) => simulation.world.nowMs - zeroMs),
    };
  }

  #alone(move: Move): Set<string> {
    const harms = () => harmsOf(this.stage, move, aftermathOf(this.stage, move));
    return entryOf(this.#harmsAlone, move, () => new Set(harms().map(keyOf)));
  }

  #after(move: Move): Stage {
    if (this.#halfway?.move !== move) this.#halfway = { move, stage: staged(aftermathOf(this.stage, move)) };
    return this.#halfway.stage;
  }

  /** An object with a generated name has another in the next dump. */
  #stableName(ref: Ref): string {
    const object = this.stage.simulation.world.store.get(ref);
    const prefix = object?.metadata.generateName;
    return prefix ? makeRef(object.kind, namespaceOfRef(ref), `${prefix}*`) : ref;
  }
}
