// What a kubelet does while its node is short of memory, disk or process ids. No run changes these conditions.

import { hasCondition } from "../../api/conditions.ts";
import { qosClassOf } from "../../api/pod/resources.ts";
import { isActive } from "../../api/pod/state.ts";
import { CRITICAL_PRIORITY, isMirrorPod } from "../../api/pod/traits.ts";
import { kindOfRef, nodeRef, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isTolerated } from "../../api/taints.ts";
import { templatePathOf } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { nodeOf } from "../nodes/liveness.ts";

const PRESSURES = ["MemoryPressure", "DiskPressure", "PIDPressure"];
const MEMORY_TAINT = { key: "node.kubernetes.io/memory-pressure", effect: "NoSchedule" } as const;

const pressuresOf = memoByIdentity((node: Node) => PRESSURES.filter((type) => hasCondition(node, type)));

/** The conditions of the pod's node that put it at risk. A critical pod is neither refused nor evicted. */
export function pressuresOn(world: World, pod: Pod): readonly string[] {
  const node = world.withoutFootprint(() => nodeOf(world, pod));
  const pressures = node ? pressuresOf(node) : [];
  return pressures.length > 0 && (isMirrorPod(pod) || (pod.spec.priority ?? 0) >= CRITICAL_PRIORITY) ? [] : pressures;
}

/** Memory pressure alone keeps out only BestEffort pods that do not tolerate it. */
export const isRefusedUnder = (pressures: readonly string[], { spec }: Pod): boolean =>
  pressures.some(
    (type) =>
      type !== "MemoryPressure" || (qosClassOf(spec) === "BestEffort" && !isTolerated(MEMORY_TAINT, spec.tolerations)),
  );

/** Which pods go, and when, depends on what they use. No manifest or dump says that. */
export function doubtEviction(world: World, pod: Pod, preexisting: boolean): void {
  const pressures = pressuresOn(world, pod);
  if (pressures.length === 0) return;
  const nodeName = pod.spec.nodeName!;
  giveNotice(world, {
    kind: "unmodelled",
    id: `pressure/${nodeName}`,
    object: nodeRef(nodeName),
    impact: { effect: "change", workload: refOf(pod), preexisting },
    message: `${nodeName} has ${pressures.join(" and ")}, so its kubelet may evict any pod that is not critical. Here it evicts none.`,
  });
}

/** `arriving` are the pods that their kubelet has yet to admit. */
export function pressureBlockers(world: World, arriving: readonly Pod[]): Blocker[] {
  const refused = arriving.filter((pod) => isActive(pod) && isRefusedUnder(pressuresOn(world, pod), pod));
  return [...groupBy(refused, (pod) => workloadOf(world.store, pod))].map(([workload, pods]) => {
    const [nodeName, pressures] = [pods[0]!.spec.nodeName, pressuresOn(world, pods[0]!)];
    return {
      workload,
      problem: "notReady",
      summary: `Its pods are placed on ${nodeName}, whose kubelet refuses them: the node has ${pressures.join(" and ")}.`,
      details: [["The scheduler goes on choosing that node, because they tolerate the taint that marks it."]],
      rules: [...pressures],
      kinds: ["NodePressure"],
      fields: [{ object: workload, path: [...templatePathOf(kindOfRef(workload)), "spec", "tolerations"] }],
      pods: pods.map(refOf),
    };
  });
}
