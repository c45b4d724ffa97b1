// Two real runs show what does not depend on chance: what admission makes of each template, whether its pods start,
// and what the budgets allow once all is well. The other conditions see to it that every run agrees with them on that.

import { isReady } from "../../../api/conditions.ts";
import { isActive, isFinished } from "../../../api/pod/state.ts";
import { type Ref, refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { staysThroughDrain } from "../../../controllers/disruption/drain.ts";
import { deleteAdmitted, deletionRefusal } from "../../../engine/api.ts";
import { type Chooser, seededChooser } from "../../../engine/choices/chooser.ts";
import { topWorkloads, workloadOf } from "../../../engine/ownership.ts";
import { reviewEviction } from "../../../engine/subresources.ts";
import type { World } from "../../../engine/world.ts";
import type { Simulation } from "../../../simulation/simulation.ts";
import { playOut } from "../play-out.ts";
import { demand, forbid } from "./conditions.ts";
import type { Plan } from "./plan.ts";

export interface TrialRuns {
  /** At time 0, before any controller has acted. */
  start: World;
  /** Without the timeline, after every pod that may be evicted has been replaced. */
  before: Simulation;
  /** The scenario itself. */
  after: Simulation;
}

/** They report, and hold nothing up. */
const HARMLESS_WARNINGS = new Set(["Unhealthy", "PolicyViolation", "NodeNotReady"]);

export function trialChooser(seed: number): Chooser {
  const seeded = seededChooser(seed);
  return {
    noiseSeed: seed,
    choose(choice) {
      demand("policy-order", choice.kind !== "policy-order", `the order of policies matters for ${choice.subject}`);
      return seeded.choose(choice);
    },
  };
}

export const podsEvictedBy = ({ emptied }: Plan, { store }: World): Pod[] =>
  [...emptied].flatMap((node) => store.podsOn(node)).filter((pod) => isActive(pod) && !staysThroughDrain(pod));

function withoutTimeline({ ready, timers }: World): void {
  for (const { kind, key } of timers.all()) if (kind === "timeline") timers.cancel(kind, key);
  for (let at = ready.length - 1; at >= 0; at--) if (ready.at(at).kind === "timeline") ready.take(at);
}

function replace(world: World, pod: Pod): void {
  const ref = refOf(pod);
  forbid("trial-run", reviewEviction(world, pod) ?? deletionRefusal(world, ref), ({ message }) => message);
  world.act(() => deleteAdmitted(world, ref, { gracePeriodSeconds: 0 }));
}

export async function trialRunsOf(start: Simulation, plan: Plan): Promise<TrialRuns> {
  const { seed } = start.prepared.scenario;
  const after = await playOut(start.fork(trialChooser(seed)));
  checkWarnings(after);
  const before = start.fork(trialChooser(seed));
  withoutTimeline(before.world);
  for (const pod of podsEvictedBy(plan, start.world)) replace(before.world, pod);
  checkWarnings(await playOut(before));
  return { start: start.world, before, after };
}

function checkWarnings({ world, ranAway }: Simulation): void {
  demand("trial-run", !ranAway, "the first run ends in a loop");
  forbid(
    "trial-run",
    world.log.all().find(({ type, reason }) => type === "Warning" && !HARMLESS_WARNINGS.has(reason)),
    ({ reason, object }) =>
      reason === "FailedScheduling"
        ? `${object} is Pending for a time, and counting covers only pods that get a node at once`
        : `${object} gets the warning ${reason}, and counting covers only runs without warnings`,
  );
}

/**
 * What does not move reads nothing that does, so if it is left alone in one run it is left alone in all.
 * A node that is emptied may go, with its DaemonSet pods.
 */
export function checkBystanders({ start, before, after }: TrialRuns, plan: Plan, moving: ReadonlySet<Ref>): void {
  const { store, log } = after.world;
  const isKept = (pod: Pod, { store }: World) => {
    const later = store.get<Pod>(refOf(pod));
    if (!later) return plan.emptied.has(pod.spec.nodeName!) && !store.get(`Node/${pod.spec.nodeName}`);
    return later.spec === pod.spec && isActive(later) && isReady(later) === isReady(pod);
  };
  // The pods of a workload that moves must not go for any other reason either.
  const evicted = new Set(podsEvictedBy(plan, start));
  forbid(
    "bystanders",
    start.store.list<Pod>("Pod").find((pod) => !isFinished(pod) && !evicted.has(pod) && !isKept(pod, before.world)),
    (pod) => `${refOf(pod)} goes by itself`,
  );
  const creators = log.all().flatMap(({ reason, object }) => (reason === "SuccessfulCreate" ? object : []));
  const changed = [
    ...creators.map((ref) => (store.get(ref) ? workloadOf(store, store.get(ref)!) : ref)),
    ...topWorkloads(store)
      .filter((workload) => start.store.get(refOf(workload))?.spec !== workload.spec)
      .map(refOf),
    ...start.store
      .list<Pod>("Pod")
      .filter((pod) => !isFinished(pod) && !isKept(pod, after.world))
      .map((pod) => workloadOf(start.store, pod)),
    ...(plan.upgrade ? [] : store.list<Node>("Node").map(refOf)).filter((ref) => !start.store.get(ref)),
  ];
  forbid(
    "bystanders",
    changed.find((ref) => !moving.has(ref)),
    (ref) => `${ref} changes or appears by itself`,
  );
}
