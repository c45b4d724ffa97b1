// One state of the cluster, before or after the change, and what a move does to it.

import { type Ref, refOf } from "../../api/ref.ts";
import type { CronJob } from "../../api/shapes/workloads.ts";
import { cronJobs } from "../../controllers/job/workload.ts";
import { createObject } from "../../engine/api.ts";
import { forgetNotices, type Notice, noticesOf } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { recordRefusal } from "../../scenario/timeline/user-request.ts";
import { once } from "../../support/memo.ts";
import { stableName } from "../drill/drill-runner.ts";
import { findingsOf } from "../drill/findings.ts";
import { nodesOfWorkload } from "../drill/layouts.ts";
import { disruptionOf, planOf } from "../drill/plan.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import type { SettledCluster, TrialEnd } from "../drill/settled-cluster.ts";
import { DEPLOY } from "./deploy.ts";
import type { DiffFinding } from "./result.ts";

export interface TrialOutcome {
  findings: DiffFinding[];
  /** Those that the trial gave. */
  notices: Notice[];
  isConclusive: boolean;
  durationMs: number;
}

/** A drill suspends CronJobs, so their Jobs are tried one at a time. */
function jobOf(cronJob: CronJob): PlannedDisruption {
  const ref = refOf(cronJob);
  const perform = (world: World) => {
    const job = cronJobs.firstOwnedObject(cronJob);
    const { name, namespace, ownerReferences } = job.metadata;
    const metadata = { ...cronJob.spec.jobTemplate.metadata, name: `${name}-0`, namespace, ownerReferences };
    const answer = createObject(world, { ...job, metadata }, cronJobs.requester);
    if (!answer.admitted) recordRefusal(world, ref, answer);
  };
  return { name: `run ${ref}`, kind: "run", actions: [{ run: ref }], rollouts: [ref], nodes: [], perform };
}

export function outcomeOf(origin: SettledCluster, move: PlannedDisruption, end: TrialEnd): TrialOutcome {
  const { world, ranAway } = end.simulation;
  const findings = findingsOf(origin, move, end).map((harm): DiffFinding => {
    const { workload, problem, lasting } = harm;
    return {
      phase: move.kind === DEPLOY ? "deploy" : "drill",
      trial: move.name,
      disruption: disruptionOf(move, workload),
      ...harm,
      signature: {
        workload: stableName(origin, workload),
        problem,
        on: move.kind,
        ...(!lasting && { recovers: true }),
      },
    };
  });
  return {
    findings,
    notices: noticesOf(world),
    isConclusive: !ranAway && (end.isAtRest || !origin.isAtRest),
    durationMs: world.nowMs - origin.simulation.world.nowMs,
  };
}

export class Side {
  readonly cluster: SettledCluster;
  readonly world: World;
  /** Those that were given on the way to this state. */
  readonly notices: Notice[];

  /** The sample that it belongs to. */
  readonly turn: number;

  constructor(cluster: SettledCluster, turn: number) {
    this.turn = turn;
    this.cluster = cluster;
    this.world = cluster.simulation.world;
    this.notices = noticesOf(this.world);
    forgetNotices(this.world);
  }

  /** All that could be tried. */
  readonly moves = once((): PlannedDisruption[] => {
    const { store } = this.world;
    return [...planOf(this.world, {}).moves, ...store.list<CronJob>("CronJob").map(jobOf)];
  });

  nodesOf(workload: Ref): Ref[] {
    return nodesOfWorkload(this.world, workload);
  }
}
