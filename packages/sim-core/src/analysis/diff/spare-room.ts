// Shows that a disruption cannot run short of room, so that a change to other workloads cannot alter how it ends.

import { zoneOf } from "../../api/node-state.ts";
import { amountsOf } from "../../api/pod/resources.ts";
import { holdsNode, isUnscheduled } from "../../api/pod/state.ts";
import { isMirrorPod, requestsOf } from "../../api/pod/traits.ts";
import { nameOfRef, type Ref } from "../../api/ref.ts";
import { allowsNode, matchesNodeSelector, matchesSelector } from "../../api/selector.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolume } from "../../api/shapes/storage.ts";
import { blockingTaint } from "../../api/taints.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { isDaemonSetPod } from "../../api/workload.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { countOf, entryOf, groupBy } from "../../support/collections.ts";
import { valueAt } from "../../support/json.ts";
import { valuesOfField } from "../../support/walk.ts";
import { liveNodes, type PlannedDisruption } from "../drill/plan.ts";
import { surges } from "./reach.ts";

const VOLUMES = "volumes";

const claimsOf = ({ spec }: Pod) =>
  spec.volumes?.filter((volume) => volume.persistentVolumeClaim ?? volume.ephemeral) ?? [];

const needsOf = (pod: Pod) => Object.entries({ ...requestsOf(pod.spec), pods: 1, [VOLUMES]: claimsOf(pod).length });

const antiAffinityOf = ({ spec }: Pod) =>
  spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

const hardSpreadsOf = ({ spec }: Pod) =>
  spec.topologySpreadConstraints?.filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== "ScheduleAnyway") ?? [];

/** Any node with room will do for it, but for its zone and the nodes of its own replicas. */
const hasPlainRules = (pod: Pod) =>
  !pod.spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.length &&
  !pod.spec.resourceClaims?.length &&
  !pod.spec.volumes?.some((volume) => volume.ephemeral) &&
  !valuesOfField([pod.spec.containers, pod.spec.initContainers], "hostPort").some(Boolean) &&
  antiAffinityOf(pod).every(({ topologyKey }) => topologyKey === HOSTNAME_LABEL) &&
  hardSpreadsOf(pod).every(({ topologyKey }) => topologyKey === ZONE_LABEL);

function freeRoomOf(store: StoreReader, node: Node): Record<string, number> {
  const limits = valuesOfField(store.get(`CSINode/${node.metadata.name}`)?.spec, "count").map(Number);
  const free: Record<string, number> = { ...amountsOf(node.status?.allocatable), [VOLUMES]: Math.min(...limits) };
  for (const pod of store.podsOn(node.metadata.name).filter(holdsNode)) {
    for (const [resource, amount] of needsOf(pod)) free[resource] = (free[resource] ?? 0) - amount;
  }
  return free;
}

/** The workloads on either end of a rule that counts another workload's pods. */
function entangledIn(podsByWorkload: ReadonlyMap<Ref, Pod[]>): Set<Ref> {
  const samples = [...podsByWorkload].map(([workload, pods]) => ({ workload, pod: pods.at(-1)! }));
  const byNamespace = groupBy(samples, ({ pod }) => pod.metadata.namespace);
  const entangled = new Set<Ref>();
  for (const { workload, pod } of samples) {
    for (const term of [...antiAffinityOf(pod), ...hardSpreadsOf(pod)]) {
      const looksAbroad = "namespaces" in term || "namespaceSelector" in term;
      for (const other of looksAbroad ? samples : byNamespace.get(pod.metadata.namespace)!) {
        if (other.workload === workload || !matchesSelector(term.labelSelector, other.pod.metadata.labels)) continue;
        entangled.add(workload).add(other.workload);
      }
    }
  }
  return entangled;
}

/**
 * Each pod that moves can use up one node. So a move has room to spare if each of its pods has more nodes to choose
 * from than there are pods that move, besides those that its own replicas rule out.
 */
export function spareRoomIn(store: StoreReader): (move: PlannedDisruption) => boolean {
  const nodes = liveNodes(store).filter(({ spec }) => !spec?.unschedulable);
  const free = new Map(nodes.map((node) => [node, freeRoomOf(store, node)]));
  const podsByWorkload = groupBy(store.list<Pod>("Pod").filter(holdsNode), (pod) => workloadOf(store, pod));
  const entangled = entangledIn(podsByWorkload);
  const waiting = countOf(store.list<Pod>("Pod"), isUnscheduled);
  const known = new Map<Pod | Ref, number>();

  function choicesOf(pod: Pod, workload: Ref): number {
    if (entangled.has(workload) || !hasPlainRules(pod)) return 0;
    const reaches = claimsOf(pod).map(({ persistentVolumeClaim }) => {
      const claim = store.find("PersistentVolumeClaim", pod.metadata.namespace, persistentVolumeClaim!.claimName);
      const volume = store.get<PersistentVolume>(`PersistentVolume/${valueAt(claim, ["spec", "volumeName"])}`);
      return volume?.spec.nodeAffinity?.required;
    });
    const needs = needsOf(pod).filter(([, amount]) => amount > 0);
    const allowed = nodes.filter(
      (node) => allowsNode(pod.spec, node) && reaches.every((reach) => !reach || matchesNodeSelector(reach, node)),
    );
    const hasRoom = (node: Node) =>
      !blockingTaint(node, pod.spec.tolerations) &&
      needs.every(([resource, amount]) => (free.get(node)![resource] ?? 0) >= amount);
    const zones = hardSpreadsOf(pod).length > 0 ? [...groupBy(allowed, zoneOf).values()] : [allowed];
    const fewest = allowed.length > 0 ? Math.min(...zones.map((zone) => countOf(zone, hasRoom))) : 0;
    return fewest - (antiAffinityOf(pod).length > 0 ? podsByWorkload.get(workload)!.length : 0);
  }

  return ({ rollouts: [restarted], nodes: lost }) => {
    const workload = restarted && store.get(restarted);
    // Each new pod takes the room of the one that it replaces.
    if (workload && workload.kind === "DaemonSet" && !surges(workload) && waiting === 0) return true;
    const moved = restarted
      ? (podsByWorkload.get(restarted) ?? [])
      : lost
          .flatMap((node) => store.podsOn(nameOfRef(node)))
          .filter((pod) => holdsNode(pod) && !isDaemonSetPod(pod) && !isMirrorPod(pod));
    if (workload && (workload.kind === "DaemonSet" || workload.kind === "CronJob")) return false;
    return moved.every(
      (pod) =>
        entryOf(known, pod, () => choicesOf(pod, workloadOf(store, pod))) >= moved.length + waiting + lost.length,
    );
  };
}
