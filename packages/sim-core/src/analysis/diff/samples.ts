// All that a diff leaves to chance: how often the change is made and drilled, and in which of the sampler's turns.

import { type Ref, refOf } from "../../api/ref.ts";
import { topWorkloads, workloadOf } from "../../engine/ownership.ts";
import { noticesOnUnfinishedReleases } from "../../scenario/timeline/release.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { deepEqual } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { settledInTurn } from "../drill/layouts.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import { harmKey } from "../drill/sampled-trials.ts";
import type { SettledCluster, TrialEnd } from "../drill/settled-cluster.ts";
import { asSettled, playDisruption } from "../drill/settled-cluster.ts";
import { DEPLOY, type Deploy, isRetired, withoutWorsened } from "./deploy.ts";
import type { DiffFinding } from "./result.ts";
import { outcomeOf, Side, type TrialOutcome } from "./side.ts";

const MOST_SAMPLES = 8;
const FEWEST_DEPLOYS = 3;
/** A sample costs in proportion to the cluster's pods. These are shared among the samples. */
const POD_BUDGET = 2000;
/** To show that BASE has a finding too takes more luck than to meet it once in HEAD. */
const CONTROLS_PER_SAMPLE = 3;

export interface Sample {
  base: Side;
  head: Side;
  deploy: TrialOutcome;
  /** The workloads whose spec the change altered, those of operators too. */
  revised: Ref[];
}

/** BASE, with the workloads that the change rolls out restarted. */
export interface Control {
  side: Side;
  restart: TrialOutcome;
}

export class Samples {
  readonly deployed: Sample[];
  /** The first of those. */
  readonly drilled: Sample[];
  readonly #prepared: Prepared;
  readonly #bases: Side[] = [];
  readonly #isSmall: boolean;

  /** `edited` are the objects whose manifests differ. */
  constructor(prepared: Prepared, deploy: Deploy, edited: ReadonlySet<Ref>) {
    this.#prepared = prepared;
    const pods = this.#baseAt(0).world.store.count("Pod");
    const count = edited.size === 0 ? 1 : Math.max(1, Math.min(MOST_SAMPLES, Math.floor(POD_BUDGET / (pods + 1))));
    this.#isSmall = count === MOST_SAMPLES;
    let usual: TrialOutcome | undefined;
    this.deployed = Array.from({ length: Math.max(count, FEWEST_DEPLOYS) }, (_, turn) => {
      const base = this.#baseAt(turn % count);
      const end = withOwnersNamed(base, playDisruption(base.cluster, inTurn(deploy, turn), turn));
      const revised = revisedIn(base, end);
      const move = { ...deploy, rollouts: [...deploy.rollouts, ...revised] };
      const outcome = outcomeOf(withoutWorsened(base.cluster, end, edited), move, end);
      usual ??= outcome;
      const findings = atUsualLengths(outcome, end, () => usual!)
        .filter(
          ({ workload, problem }) =>
            (problem !== "outage" && problem !== "degraded") ||
            !isRetired(workload, deploy, base.world, end.simulation.world),
        )
        .map((finding) => ({ ...finding, disruption: { apply: [...edited] } }));
      const notices = [...outcome.notices, ...noticesOnUnfinishedReleases(end.simulation.world)];
      return {
        base,
        revised,

        head: new Side(asSettled(end), turn),
        deploy: { ...outcome, findings, notices },
      };
    });
    this.drilled = this.deployed.slice(0, count);
  }

  /** Each is played when it is first asked for. The first ones have the turns of the deploys. */
  controls(deploy: Deploy): (() => Control)[] {
    const workloads = this.deployed[0]!.revised;
    const count = Math.max(this.deployed.length, this.drilled.length * CONTROLS_PER_SAMPLE);
    const controls: (() => Control)[] = Array.from({ length: count }, (_, turn) =>
      once(() => {
        const base = this.#baseAt(this.#isSmall ? turn : turn % this.drilled.length);
        const actions = base
          .moves()
          .flatMap(({ kind, rollouts, actions }) =>
            kind === "restart" && workloads.includes(rollouts[0]!) ? actions : [],
          );
        const restart = { name: deploy.name, kind: DEPLOY, actions, rollouts: [...workloads], nodes: [] };
        const end = playDisruption(base.cluster, inTurn(restart, turn), turn);
        const outcome = outcomeOf(base.cluster, restart, end);
        // What a stuck restart leaves behind is not BASE.
        const isStuck = outcome.findings.some(({ lasting }) => lasting);
        const findings = atUsualLengths(outcome, end, () => controls[0]!().restart);
        return { side: isStuck ? base : new Side(asSettled(end), turn), restart: { ...outcome, findings } };
      }),
    );
    return controls;
  }

  #baseAt(turn: number): Side {
    this.#bases[turn] ??= new Side(settledInTurn(this.#prepared, turn), turn);
    return this.#bases[turn];
  }
}

/**
 * How many of the other side's samples must show a finding for it to be no news. What the change turns from rare into
 * certain is new, but it takes several samples to tell that something is certain.
 */
export const quorumFor = ({ byChance }: DiffFinding, own: readonly unknown[], others: readonly unknown[]): number =>
  byChance || own.length < MOST_SAMPLES / 2 ? 1 : Math.ceil(others.length / 2);

/** As in a drill, an outage that the usual times bring too is not told, or excused, at the length that slow pods give it. */
function atUsualLengths({ findings }: TrialOutcome, end: TrialEnd, usual: () => TrialOutcome): DiffFinding[] {
  if (!end.simulation.world.chooser.triesDelays || end.meetsRange) return findings;
  return findings.map(
    (finding) => (!finding.lasting && usual().findings.find((other) => harmKey(other) === harmKey(finding))) || finding,
  );
}

/** A move's name seeds it. */
const inTurn = (move: PlannedDisruption, turn: number): PlannedDisruption => ({
  ...move,
  name: `${move.name} ${turn}`,
});

const revisedIn = ({ world }: Side, { simulation }: SettledCluster): Ref[] =>
  topWorkloads(simulation.world.store)
    .filter((workload) => !deepEqual(workload.spec, world.store.get(refOf(workload))?.spec))
    .map(refOf);

/** Pods that outlive their ReplicaSet are recorded under its name, since nothing is left to tell whose it was. */
function withOwnersNamed({ world: { store } }: Side, end: TrialEnd): TrialEnd {
  const ownerOf = (ref: Ref) => {
    const object = store.get(ref);
    return object ? workloadOf(store, object) : ref;
  };
  return { ...end, touched: new Map([...end.touched].map(([ref, record]) => [ownerOf(ref), record])) };
}
