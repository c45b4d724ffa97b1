// Shows that a disruption cannot run short of room, so that a change to other workloads cannot alter how it ends.

import { zoneOf } from "../../api/node-state.ts";
import { holdsNode, isUnscheduled } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { nameOfRef, type Ref } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { blockingTaint } from "../../api/taints.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { isDaemonSetPod } from "../../api/workload.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { countOf, entryOf, groupBy, sumOf } from "../../support/collections.ts";
import { valuesOfField } from "../../support/walk.ts";
import { liveNodes } from "../drill/plan.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import { antiAffinityOf, hardSpreadsOf, nodeRulesOf, podAffinityOf } from "../pod-rules.ts";
import { fitsIn, freeRoomOf, needsOf } from "../room.ts";
import { surges } from "./reach.ts";

/** Any node with room will do for it, but for its zone and the nodes of its own replicas. */
const hasPlainRules = (pod: Pod) =>
  podAffinityOf(pod).length === 0 &&
  !pod.spec.resourceClaims?.length &&
  !pod.spec.volumes?.some((volume) => volume.ephemeral) &&
  !valuesOfField([pod.spec.containers, pod.spec.initContainers], "hostPort").some(Boolean) &&
  antiAffinityOf(pod).every(({ topologyKey }) => topologyKey === HOSTNAME_LABEL) &&
  hardSpreadsOf(pod).every(({ topologyKey }) => topologyKey === ZONE_LABEL);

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

export class SpareRoom {
  readonly #store: StoreReader;
  readonly #free: Map<Node, Record<string, number>>;
  readonly #podsByWorkload: Map<Ref, Pod[]>;
  readonly #entangled: Set<Ref>;
  readonly #waiting: number;
  readonly #choices = new Map<Pod, Map<string | undefined, number>>();

  constructor(store: StoreReader) {
    const nodes = liveNodes(store).filter(({ spec }) => !spec?.unschedulable);
    const pods = store.list<Pod>("Pod");
    this.#store = store;
    this.#free = new Map(nodes.map((node) => [node, freeRoomOf(store, node)]));
    this.#podsByWorkload = groupBy(pods.filter(holdsNode), (pod) => workloadOf(store, pod));
    this.#entangled = entangledIn(this.#podsByWorkload);
    this.#waiting = countOf(pods, isUnscheduled);
  }

  /** Each pod that moves can use up one node, so it is enough that each has more nodes to choose from than that. */
  suffices({ rollouts: [restarted], nodes }: PlannedDisruption): boolean {
    const workload = restarted === undefined ? undefined : this.#store.get(restarted);
    // Without a surge, each new pod takes the room of the one that it replaces.
    if (workload?.kind === "DaemonSet") return !surges(workload) && this.#waiting === 0;
    if (workload?.kind === "CronJob") return false;
    const moved =
      restarted === undefined ? podsMovedFrom(this.#store, nodes) : (this.#podsByWorkload.get(restarted) ?? []);
    return moved.every((pod) => this.choicesOf(pod) >= moved.length + this.#waiting + nodes.length);
  }

  /** The nodes that would take it, at the least. It is infinite for a pod that is tied to the lost zone, whatever the room. */
  choicesOf(pod: Pod, lostZone?: string): number {
    const workload = workloadOf(this.#store, pod);
    if (this.#entangled.has(workload) || !hasPlainRules(pod)) return 0;
    const byZone = entryOf(this.#choices, pod, () => this.#choicesByZone(pod));
    const counts = [...byZone].flatMap(([zone, count]) => (lostZone !== undefined && zone === lostZone ? [] : count));
    if (counts.length === 0) return byZone.size > 0 ? Number.POSITIVE_INFINITY : 0;
    const count = hardSpreadsOf(pod).length > 0 ? Math.min(...counts) : sumOf(counts, (one) => one);
    return count - (antiAffinityOf(pod).length > 0 ? this.#podsByWorkload.get(workload)!.length : 0);
  }

  #choicesByZone(pod: Pod): Map<string | undefined, number> {
    const [allows, needs] = [nodeRulesOf(this.#store, pod), needsOf(pod)];
    const byZone = new Map<string | undefined, number>();
    for (const [node, free] of this.#free) {
      if (!allows(node)) continue;
      const hasRoom = fitsIn(free, needs) && !blockingTaint(node, pod.spec.tolerations);
      byZone.set(zoneOf(node), (byZone.get(zoneOf(node)) ?? 0) + Number(hasRoom));
    }
    return byZone;
  }
}

/** Those that need another node once these are gone. */
export const podsMovedFrom = (store: StoreReader, nodes: readonly Ref[]): Pod[] =>
  nodes
    .flatMap((node) => store.podsOn(nameOfRef(node)))
    .filter((pod) => holdsNode(pod) && !isDaemonSetPod(pod) && !isMirrorPod(pod));
