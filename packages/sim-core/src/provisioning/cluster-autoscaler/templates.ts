// What the autoscaler believes that a group's next node will be, which need not be what it gets.

import { conditionOf } from "../../api/conditions.ts";
import { isPoolTaint } from "../../api/node-state.ts";
import { amountsOf } from "../../api/pod/resources.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { controllerOf, controllerRefOf, refOf } from "../../api/ref.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import { daemonPodFor } from "../../controllers/daemon-set/placement.ts";
import { giveNotice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/duration.ts";
import { canonicalJson, compareText, deepEqual, deepFreeze } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { type NodeGroup, renamedNode } from "../cloud/node-group.ts";
import type { NodeGroupState } from "./cluster-state.ts";
import type { Scan } from "./scan.ts";
import type { Template } from "./snapshot.ts";
import { belongsToNode, hasTaint, isTransientTaint, TO_BE_DELETED } from "./taints-and-annotations.ts";

const SETTLING_MS = MINUTE_MS;

export interface SourcedTemplate extends Template {
  /** A node of the group, one that it once had, or the provider's description. */
  source: "node" | "memory" | "provider";
  /** Those of its pods that a real node will not have. */
  imagined?: Pod[];
}

const remembered = new Table<Template>("autoscaler-templates");

/** Equal for nodes that differ in name and passing state alone. */
export const nodeSignature = memoByIdentity(({ metadata, status }: Node) =>
  canonicalJson([{ ...metadata.labels, [HOSTNAME_LABEL]: undefined }, status.allocatable]),
);

/** Keeps what filters read of a pod that is in place, and nothing that ties it to one node. */
function nodePodCopy(pod: Pod, position: number): Pod {
  const { namespace, labels } = pod.metadata;
  const { nodeName: _node, affinity, ...spec } = pod.spec;
  const apart = affinity?.podAntiAffinity && { affinity: { podAntiAffinity: affinity.podAntiAffinity } };
  const metadata = { name: `resident-${position}`, namespace, labels };
  return { apiVersion: "v1", kind: "Pod", metadata, spec: { ...spec, ...apart }, status: { phase: "Running" } };
}

const lastingTaintsOf = ({ flags }: Scan, group: NodeGroup, { spec }: Node): Taint[] =>
  (spec.taints ?? []).filter(
    (taint) =>
      !isTransientTaint(taint, flags) &&
      (isPoolTaint(taint) || hasTaint(group.node, taint) || hasTaint(group.template, taint)),
  );

const KUBE_PROXY_MILLI = 100;

/** Providers put a kube-proxy pod on a template of whole cores, so the reserve of a real node makes up for it. */
function kubeProxyOn({ status }: Node): Pod[] {
  const { cpu = 0 } = amountsOf(status.allocatable);
  const wholeCores = 1000 * Math.ceil(Math.max(cpu, amountsOf(status.capacity).cpu ?? 0) / 1000);
  const milli = KUBE_PROXY_MILLI - (wholeCores - cpu);
  if (milli <= 0) return [];
  const containers = [{ name: "kube-proxy", resources: { requests: { cpu: `${milli}m` } } }];
  const metadata = { name: "kube-proxy", namespace: "kube-system" };
  return [{ apiVersion: "v1", kind: "Pod", metadata, spec: { containers }, status: { phase: "Running" } }];
}

function templateFrom(scan: Scan, group: NodeGroup, model: Node, running?: readonly Pod[]): Template {
  const { flags, world } = scan;
  const taints = lastingTaintsOf(scan, group, model);
  const { capacity, allocatable } = model.status;
  const bare: Node = {
    ...model,
    metadata: { name: "", labels: model.metadata.labels },
    spec: { taints },
    status: { capacity, allocatable, conditions: [{ type: "Ready", status: "True" }] },
  };
  const node = deepFreeze(renamedNode(bare, `template-node-for-${group.name}`));
  const kept = running?.filter((pod) => belongsToNode(pod) && !isTerminating(pod)) ?? [];
  const present = new Set(kept.map(controllerRefOf));
  const isExpected = ({ spec }: Pod) =>
    !running ||
    flags["force-ds"] ||
    (spec.priorityClassName === "system-node-critical" && spec.preemptionPolicy !== "Never");
  const missing = world.store
    .list<DaemonSet>("DaemonSet")
    .flatMap((daemonSet) => (present.has(refOf(daemonSet)) ? [] : (daemonPodFor(daemonSet, node) ?? [])))
    .filter(isExpected);
  const ownerName = (pod: Pod) => `${pod.metadata.namespace}/${controllerOf(pod)?.name}`;
  const pods = [...kept, ...missing].sort((a, b) => compareText(ownerName(a), ownerName(b))).map(nodePodCopy);
  return deepFreeze({ node, pods });
}

/** By a group's list of ready nodes, which is replaced when any node changes. */
const inServiceOf = new WeakMap<readonly Node[], { node: Node; readyAtMs: number }[]>();

/** The nodes that are fit to be copied, oldest first. */
function modelsOf(scan: Scan, { ready }: NodeGroupState): Node[] {
  const inService = entryOf(inServiceOf, ready, () =>
    ready
      .filter((node) => !node.spec.unschedulable && !hasTaint(node, TO_BE_DELETED))
      .map((node) => ({ node, readyAtMs: scan.instantOf(conditionOf(node, "Ready")?.lastTransitionTime) }))
      .sort((a, b) => a.readyAtMs - b.readyAtMs || compareText(a.node.metadata.name, b.node.metadata.name)),
  );
  // Time 0 is the default date of whatever was there before the run.
  const settled = inService.filter(({ readyAtMs }) => readyAtMs === 0 || scan.world.nowMs > readyAtMs + SETTLING_MS);
  if (settled.length === 0) for (const { readyAtMs } of inService) scan.isAfter(readyAtMs + SETTLING_MS);
  return settled.map(({ node }) => node);
}

const copyOf = (scan: Scan, group: NodeGroup, model: Node) =>
  templateFrom(scan, group, model, scan.snapshot.podsOn(model.metadata.name));

export function rememberTemplate(scan: Scan, own: NodeGroupState): void {
  const [model] = modelsOf(scan, own);
  if (!model) return;
  const template = copyOf(scan, own.group, model);
  const { name } = own.group;
  if (!deepEqual(template, remembered.get(scan.world, name))) remembered.set(scan.world, name, template);
}

const takesAny = ({ snapshot }: Scan, template: Template, pods: readonly Pod[]) =>
  snapshot.tentatively(() => {
    const nodeName = snapshot.addCopyOf(template);
    return pods.some((pod) => !snapshot.rejectionOf(pod, nodeName));
  });

export function templateOf(scan: Scan, own: NodeGroupState, waiting: readonly Pod[]): SourcedTemplate {
  const { group } = own;
  const signature = (node: Node) => nodeSignature(node) + canonicalJson(lastingTaintsOf(scan, group, node));
  const unlike = [...groupBy(modelsOf(scan, own), signature).values()].map((alike) => alike[0]!);
  if (unlike.length > 1 && scan.acts) {
    giveNotice(scan.world, {
      kind: "race",
      id: `autoscaler/mixed-group/${group.name}`,
      message: `The nodes of group ${group.name} differ in labels, taints or size, and the autoscaler expects a new one to be like any one of them.`,
    });
  }
  if (unlike.length > 0) {
    const copies = unlike.map((model) => ({ model, template: copyOf(scan, group, model) }));
    // Upstream draws again at every scan, so sooner or later it comes upon a node that suits a waiting pod.
    const suiting = copies.length > 1 ? copies.filter(({ template }) => takesAny(scan, template, waiting)) : [];
    const drawn = suiting.length > 0 ? suiting : copies.slice(0, 1);
    const { template } = scan.choose("tie", `template of ${group.name}`, drawn, ({ model }) => model.metadata.name);
    return { ...template, source: "node" };
  }
  const earlier = remembered.get(scan.world, group.name);
  if (earlier) return { ...earlier, source: "memory" };
  const { node, pods } = templateFrom(scan, group, group.template);
  const imagined = deepFreeze(kubeProxyOn(node));
  return { node, pods: [...pods, ...imagined], imagined, source: "provider" };
}
