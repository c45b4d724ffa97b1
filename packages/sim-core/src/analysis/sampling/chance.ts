// Whether chance could have made a run end otherwise, and so how many samples it is worth. This only saves work: no
// proof rests on it.

import { controllerRefOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import { isDaemonSetPod } from "../../api/workload.ts";
import { detailOf, type LoggedEvent } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { ONE_OF_EACH } from "./sampler.ts";

/** The second goes badly in the two ways that find most. */
const FEWEST_SAMPLES = 2;
const MOST_SAMPLES = 2 * ONE_OF_EACH;
/** Shared among the samples of one trial. Counted in events, not in time, so that the same input gives the same answer. */
const MOST_EVENTS = 1500;

/** Something went without a node or without quota, and in another order it might have been something else. */
const SHORTAGES = new Set(["FailedScheduling", "FailedCreate"]);
const EMPTYING = new Set(["NodeNotSchedulable", "DisruptionTerminating"]);

/** Through such a rule, one rival can rule out many nodes at once. */
function dependsOnRivals(pod: Pod, movers: readonly Pod[]): boolean {
  const { affinity, topologySpreadConstraints = [] } = pod.spec;
  const rules = [
    ...(affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []).filter(
      ({ topologyKey }) => topologyKey !== HOSTNAME_LABEL,
    ),
    ...topologySpreadConstraints.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule"),
  ];
  const isRival = (other: Pod) => controllerRefOf(other) !== controllerRefOf(pod) || !controllerRefOf(pod);
  return rules.some(({ labelSelector }) =>
    movers.some((other) => other !== pod && matchesSelector(labelSelector, other.metadata.labels) && isRival(other)),
  );
}

/** Each other pod that moves takes room on one node, so a pod that found more nodes than that is safe in any order. */
function isRoomContested({ store }: World, events: readonly LoggedEvent[]): boolean {
  const placements = events.flatMap((event) => {
    const feasible = detailOf(event, "Scheduled")?.feasible;
    const pod = feasible === undefined ? undefined : store.get<Pod>(event.object);
    // A daemon's pod has one node, whatever happens.
    return feasible === undefined || (pod && isDaemonSetPod(pod)) ? [] : { feasible, pod };
  });
  const movers = placements.flatMap(({ pod }) => pod ?? []);
  return (
    placements.some(({ feasible }) => feasible < placements.length) ||
    movers.some((pod) => dependsOnRivals(pod, movers))
  );
}

/** The next node may be emptied before a slow pod from the last is Ready. */
const emptiesSeveralNodes = (events: readonly LoggedEvent[]) =>
  new Set(events.filter(({ reason }) => EMPTYING.has(reason)).map(({ object }) => object)).size > 1;

/** Of all that has happened in `world` since it was forked from `origin`. */
export function couldEndOtherwise(world: World, origin?: World): boolean {
  const first = origin?.log.length ?? 0;
  const events = Array.from({ length: world.log.length - first }, (_, at) => world.log.get(first + at)!);
  return (
    events.some(({ reason }) => SHORTAGES.has(reason)) || isRoomContested(world, events) || emptiesSeveralNodes(events)
  );
}

/** For work of that many events, the first run included. */
export const affordableSamples = (events: number): number =>
  Math.max(FEWEST_SAMPLES, Math.min(MOST_SAMPLES, Math.floor(MOST_EVENTS / (events + 1))));

export const hasPlacedPods = ({ log }: World): boolean => log.all().some(({ reason }) => reason === "Scheduled");
