// Why a StatefulSet does not move on.

import { isTerminating } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import { revisionOfPod } from "../owned/revisions.ts";
import type { Stall } from "../owned/stall.ts";
import { isHealthy, isOrdered, isRollingUpdate, partitionOf, podsByOrdinal } from "./pods-and-claims.ts";
import { maxUnavailableOf } from "./rolling-update.ts";

const awaited = (pod: Pod) => `${pod.metadata.name} is ${isTerminating(pod) ? "gone" : "Ready"}`;

export function stallOf(world: World, set: StatefulSet): Stall | undefined {
  const { wanted, condemned } = podsByOrdinal(world.store, set);
  const isUnhealthy = (pod: Pod | undefined): pod is Pod => pod !== undefined && !isHealthy(world, set, pod);
  const isOutdated = (pod: Pod | undefined): pod is Pod =>
    pod !== undefined && !isTerminating(pod) && revisionOfPod(pod) !== set.status?.updateRevision;
  const toUpdate = isRollingUpdate(set) ? wanted.slice(partitionOf(set)) : [];
  const outdated = countOf(toUpdate, isOutdated);

  const maxUnavailable = maxUnavailableOf(world, set);
  const holder = isOrdered(set)
    ? (wanted.find(isUnhealthy) ?? condemned.find(isTerminating))
    : (maxUnavailable === undefined ? toUpdate : wanted).findLast(isUnhealthy);
  if (!holder) return undefined;
  const { name, namespace } = holder.metadata;
  const pods = [refOf(holder)];
  const inOrder = { path: ["podManagementPolicy"], kind: "OrderedReady" as const, pods };

  if (isOrdered(set) && toUpdate.includes(holder) && isOutdated(holder)) {
    return {
      ...inOrder,
      summary: `${name} keeps its old revision: with OrderedReady, no pod is updated until all are Ready.`,
      details: [[`Delete it and it comes back with the new one: kubectl delete pod ${name} -n ${namespace}`]],
    };
  }
  if (outdated > 0) {
    const rule =
      (maxUnavailable ?? 1) > 1 ? `maxUnavailable is ${maxUnavailable}` : "a StatefulSet updates one pod at a time";
    const summary = `${counted(outdated, "old pod")} may not be replaced until ${awaited(holder)}: ${rule}.`;
    return { summary, pods, path: ["updateStrategy"] };
  }
  if (!isOrdered(set)) return undefined;
  const missing = set.spec.replicas - countOf(wanted, Boolean);
  const surplus = countOf(condemned, (pod) => pod !== holder);
  if (missing + surplus === 0) return undefined;
  const held =
    missing > 0
      ? `${counted(missing, "more pod")} may not be created`
      : `${counted(surplus, "surplus pod")} may not stop`;
  return { ...inOrder, summary: `${held} until ${awaited(holder)}: podManagementPolicy is OrderedReady.` };
}
