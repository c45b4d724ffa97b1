// What a plugin works with during one cycle.

import type { NormalReason } from "../../api/events.ts";
import { qosClassOf } from "../../api/pod/resources.ts";
import { nodeRef, type Ref } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { budgetsGuarding } from "../../controllers/disruption/eviction.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import type { Evictor } from "../evicting.ts";
import { inRankOrder, type Rank, tryEviction } from "../evicting.ts";
import { ClusterView } from "./cluster-view.ts";
import type { ArgsOf, DeschedulerPolicy, PluginScope } from "./policy.ts";
import { evictableFromMs, prefersToStay } from "./protections.ts";

const QOS_ORDER = ["BestEffort", "Burstable", "Guaranteed"];

export const leastImportantFirst = (pod: Pod): Rank => [
  pod.spec.priority ?? 0,
  QOS_ORDER.indexOf(qosClassOf(pod.spec)),
  Number(prefersToStay(pod)),
];

export function isInScope({ metadata }: Pod, { namespaces, labelSelector = {} }: PluginScope): boolean {
  const namespace = metadata.namespace!;
  if (namespaces?.include?.length && !namespaces.include.includes(namespace)) return false;
  return !namespaces?.exclude?.includes(namespace) && matchesSelector(labelSelector, metadata.labels);
}

export class Cycle {
  readonly view: ClusterView;
  readonly nodes: Node[];
  /** When a pod that was too young will be old enough. */
  recheckAtMs = Number.POSITIVE_INFINITY;
  /** The plugin that is running, and its profile's evictor. */
  running!: { plugin: NormalReason; evictor: ArgsOf<"DefaultEvictor"> };
  readonly #world: World;
  readonly #ref: Ref;
  readonly #evictor: Evictor;
  readonly #policy: DeschedulerPolicy;
  readonly #evictions = new Map<string, number>();

  constructor(world: World, evictor: Evictor, policy: DeschedulerPolicy) {
    this.#world = world;
    this.#ref = evictor.key;
    this.#evictor = evictor;
    this.#policy = policy;
    this.view = new ClusterView(world);
    this.nodes = this.view.readyNodes(policy.nodeSelector);
  }

  inOrder<T extends KubeObject>(objects: readonly T[], rankOf?: (object: T) => Rank): Generator<T> {
    return inRankOrder(this.#world, this.#ref, objects, rankOf);
  }

  pick<Option>(options: readonly Option[], label: (option: Option) => string): Option {
    return this.#world.choose("tie", this.#ref, options, label);
  }

  isEvictable(pod: Pod): boolean {
    const fromMs = evictableFromMs(this.#world, this.running.evictor, pod);
    if (fromMs === undefined) return false;
    if (fromMs > this.#world.nowMs) this.recheckAtMs = Math.min(this.recheckAtMs, fromMs);
    return fromMs <= this.#world.nowMs;
  }

  passesNodeFit(pod: Pod): boolean {
    const { nodeFit, nodeSelector } = this.running.evictor;
    return !nodeFit || this.view.fitsAnother(pod, this.view.readyNodes(nodeSelector));
  }

  /** The running plugin might evict the pod from that time on, for a reason that is not simulated. */
  doubt(pod: Pod, message: string, afterMs: number, preexisting: boolean): void {
    const [workload, sinceAtMs] = [workloadOf(this.#world.store, pod), this.#world.nowMs + afterMs];
    const impact = { effect: "change", workload, sinceAtMs, preexisting } as const;
    giveNotice(this.#world, {
      kind: "unmodelled",
      id: `descheduler/${this.running.plugin}`,
      message,
      object: this.#ref,
      impact,
    });
  }

  /** The limits are shared by all plugins. */
  isWithinLimits(pod: Pod): boolean {
    return this.#limitsOn(pod).every(([counter, most]) => (this.#evictions.get(counter) ?? 0) < most);
  }

  evict(pod: Pod, why: string): boolean {
    const message = `pod eviction from ${pod.spec.nodeName} node by sigs.k8s.io/descheduler`;
    const eviction = {
      reason: this.running.plugin,
      message,
      why,
      gracePeriodSeconds: this.#policy.gracePeriodSeconds,
      evictor: this.#evictor,
    };
    if (!this.isWithinLimits(pod) || !tryEviction(this.#world, pod, eviction)) return false;
    for (const [counter] of this.#limitsOn(pod)) this.#evictions.set(counter, (this.#evictions.get(counter) ?? 0) + 1);
    return true;
  }

  /** Each pod with the reason for it. The order is only a choice where a limit or a budget could spare some. */
  evictAll(reasons: ReadonlyMap<Pod, string>, order: "by-node" | "any" = "by-node"): void {
    const pods = [...reasons.keys()].filter((pod) => this.isWithinLimits(pod));
    const maySpare = (pod: Pod) => this.#limitsOn(pod).length > 0 || budgetsGuarding(this.#world, pod).length > 0;
    const ordered = !pods.some(maySpare) ? pods : order === "any" ? this.inOrder(pods) : this.nodeByNode(pods);
    for (const pod of ordered) {
      this.evict(pod, reasons.get(pod)!);
      if (!pods.some((other) => this.isWithinLimits(other))) return;
    }
  }

  *nodeByNode(pods: readonly Pod[], rankOf?: (pod: Pod) => Rank): Generator<Pod> {
    const byNode = groupBy(pods, ({ spec }) => spec.nodeName);
    for (const node of this.inOrder(this.nodes.filter(({ metadata }) => byNode.has(metadata.name)))) {
      const own = byNode.get(node.metadata.name)!;
      const hasRoom = () => own.some((pod) => this.isWithinLimits(pod));
      if (!hasRoom()) continue;
      for (const pod of this.inOrder(own, rankOf)) {
        yield pod;
        if (!hasRoom()) break;
      }
    }
  }

  #limitsOn({ metadata, spec }: Pod): [counter: string, most: number][] {
    const limits: [string, number | undefined][] = [
      ["total", this.#policy.maxNoOfPodsToEvictTotal],
      [nodeRef(spec.nodeName!), this.#policy.maxNoOfPodsToEvictPerNode],
      [`Namespace/${metadata.namespace}`, this.#policy.maxNoOfPodsToEvictPerNamespace],
    ];
    return limits.filter((limit): limit is [string, number] => limit[1] !== undefined);
  }
}
