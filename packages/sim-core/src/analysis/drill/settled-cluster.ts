// A cluster that has come to rest, and what one disruption does to a copy of it.

import type { Ref } from "../../api/ref.ts";
import { isWorkload } from "../../api/workload.ts";
import { workloadKindOf } from "../../api/workload-kind.ts";
import { drains } from "../../controllers/disruption/drain-state.ts";
import { servingPods } from "../../controllers/nodes/serving.ts";
import { isRolledOut } from "../../controllers/workloads.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import { provisionersIn } from "../../provisioning/cloud/cloud.ts";
import { ACTIONS } from "../../scenario/timeline/actions.ts";
import { wasRefused } from "../../scenario/timeline/user-request.ts";
import { schedulerCache } from "../../scheduler/cache-index.ts";
import { nextMinuteMs, playOut, settle } from "../../simulation/ending/rest.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { hashText, mixHash } from "../../support/hash.ts";
import { startSample } from "../sampling/sampler.ts";
import { type Availability, clearRecord, touchedWorkloads } from "./availability-recorder.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";
import type { Disruption } from "./result.ts";

export interface SettledCluster {
  /** It is wired with the service record. Its clock stands where the next move is made. */
  simulation: Simulation;
  isAtRest: boolean;
  blockers: Blocker[];
}

export interface TrialEnd extends SettledCluster {
  touched: Map<Ref, Availability>;
  /** It took a value from a range of time that the user wrote. */
  meetsRange?: boolean;
}

/** Readies a cluster for further disruptions. */
export function asSettled({ simulation, isAtRest, blockers }: SettledCluster): SettledCluster {
  clearRecord(simulation.runUntil(nextMinuteMs(simulation.world)).world);
  // Built now, it is forked along; otherwise every trial would build its own.
  simulation.world.index(schedulerCache);
  return { simulation, isAtRest, blockers };
}

export function settled(simulation: Simulation): SettledCluster {
  const { isAtRest, blockers } = settle(simulation);
  return asSettled({ simulation, isAtRest, blockers: blockers() });
}

function perform(world: World, disruption: Disruption): void {
  for (const [name, args] of Object.entries(disruption)) {
    const action = ACTIONS[name]!;
    world.cause = undefined;
    world.act(() => action.perform(action.schema.parse(args), world));
  }
}

function isFullyReady(world: World, ref: Ref): boolean {
  const workload = world.store.get(ref);
  // A CronJob counts as rolled out whatever becomes of its Jobs.
  if (!workload || !isWorkload(workload) || workloadKindOf(workload.kind)?.recurs) return false;
  return isRolledOut(world.store, workload) && !wasRefused(world, ref);
}

/** Chance is seeded by the disruption's name, so that no trial depends on which others are run. */
export function playDisruption(origin: SettledCluster, disruption: PlannedDisruption, turn = 0): TrialEnd {
  const { name, actions, rollouts } = disruption;
  const before = origin.simulation.world;
  const { noiseSeed } = before.chooser;
  let meetsRange = false;
  const simulation = startSample((chooser) => origin.simulation.fork(chooser), {
    seed: mixHash(hashText(name), noiseSeed),
    turn,
    noiseSeed,
    onChoice({ kind }) {
      meetsRange ||= kind === "time";
    },
  });
  const { world } = simulation;
  if (disruption.perform) world.act(() => disruption.perform!(world));
  else for (const action of actions) perform(world, action);
  const { isAtRest, blockers } = playOut(simulation, before);
  const touched = touchedWorkloads(world);
  // Asking every component what it waits for costs more than most trials do.
  const isAllWell =
    drains.size(world) === 0 &&
    !provisionersIn(world).some((provisioner) => provisioner.hasNodesToRemove?.(world)) &&
    [...rollouts, ...touched.keys()].every((ref) => isFullyReady(world, ref));
  return {
    simulation,
    isAtRest,
    touched,
    meetsRange,
    blockers: isAllWell ? origin.blockers.filter(({ workload }) => !touched.has(workload)) : blockers(),
  };
}

/** A workload that was stuck already counts only if it is stuck in a new way, or has lost pods. */
export function newBlockers(origin: SettledCluster, outcome: SettledCluster): Blocker[] {
  const serving = ({ simulation }: SettledCluster, workload: Ref) => servingPods(simulation.world, workload);
  return outcome.blockers.filter(
    ({ workload, problem, node }) =>
      !origin.blockers.some((old) => old.workload === workload && old.problem === problem && old.node === node) ||
      (problem !== "drainBlocked" && serving(outcome, workload) < serving(origin, workload)),
  );
}
