// A settled cluster, and the trials that can be played on copies of it, in any order and on any thread.
import { seededChooser } from "../../engine/chooser.ts";
import { type Notice, noticesOf } from "../../engine/notices.ts";
import { entryOf } from "../../objects/collections.ts";
import { makeRef, namespaceOfRef, type Ref } from "../../objects/ref.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { wasRefused } from "../../scenario/timeline/user-request.ts";
import { type Extensions, prepare } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { type Harm, harmsOf } from "./assess.ts";
import { kindOfTrial, type Move, nameOfTrial, type Plan, type PlanOptions, planOf, type Trial } from "./plan.ts";
import { leftAlone } from "./rest.ts";
import type { Finding } from "./result.ts";
import { serviceRecord } from "./service-record.ts";
import { aftermathOf, type Stage, settled, staged } from "./stage.ts";

export interface TrialResult {
  findings: Finding[];
  /** False when the disruption set something going that never stopped, or a loop had stopped the clock. */
  isConclusive: boolean;
  /** Those that the settled cluster had not given already. */
  notices: Notice[];
  /** The workloads that admission would not let the move change. */
  refused: Ref[];
  /** When each move was made, and then when the trial ended. */
  timesMs: number[];
}

const NOTHING: Move = { name: "nothing", kind: "nothing", actions: [], rollouts: [], nodes: [] };

const keyOf = ({ workload, problem, lasting }: Harm) => `${workload} ${problem} ${lasting}`;

export class Rehearsal {
  readonly scenario: Scenario;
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
    const prepared = await prepare(leftAlone(scenario), { ...extensions, components });
    return new Rehearsal(scenario, settled(new Simulation(prepared, seededChooser(scenario.seed))), options);
  }

  private constructor(scenario: Scenario, stage: Stage, options: PlanOptions) {
    this.scenario = scenario;
    this.stage = stage;
    this.plan = planOf(stage.simulation.world.store, options);
    this.#noticed = new Set(stage.simulation.notices().map(({ id }) => id));
    this.#selfInflicted = stage.isAtRest ? new Set() : this.#alone(NOTHING);
  }

  play(trial: Trial): TrialResult {
    const move = this.plan.moves[trial.at(-1)!]!;
    const first = trial.length > 1 ? this.plan.moves[trial[0]] : undefined;
    const origin = first ? this.#after(first) : this.stage;
    const aftermath = aftermathOf(origin, move);
    const { world } = aftermath.simulation;
    const isNewInPair = (harm: Harm) => (harm.lasting || harm.desired > 1) && !this.#alone(move).has(keyOf(harm));
    const harms = harmsOf(origin, move, aftermath).filter(
      (harm) => !this.#selfInflicted.has(keyOf(harm)) && (!first || isNewInPair(harm)),
    );
    const [name, on] = [nameOfTrial(this.plan, trial), kindOfTrial(this.plan, trial)];
    const findings = harms.map((harm): Finding => {
      const { workload, problem, lasting } = harm;
      return {
        trial: name,
        disruption: move.actions[move.rollouts.indexOf(workload)] ?? move.actions[0]!,
        ...(first && { after: first.actions[0]! }),
        ...harm,
        signature: { workload: this.#stableName(workload), problem, on, ...(!lasting && { recovers: true }) },
      };
    });
    return {
      findings,
      isConclusive: !aftermath.simulation.ranAway && (aftermath.isAtRest || !origin.isAtRest),
      notices: noticesOf(world).filter(({ id }) => !this.#noticed.has(id)),
      refused: move.rollouts.filter((workload) => wasRefused(world, workload)),
      timesMs: [...new Set([this.stage, origin]), aftermath].map(({ simulation }) => simulation.world.nowMs),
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
