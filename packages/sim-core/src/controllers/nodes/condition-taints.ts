// The NoSchedule taints that mirror a node's conditions and its cordon.

import { conditionOf } from "../../api/conditions.ts";
import { withSpec } from "../../api/edits.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import { NOT_READY_TAINT, UNREACHABLE_TAINT, UNSCHEDULABLE_TAINT } from "../../api/well-known.ts";
import type { Change, Component } from "../../engine/component.ts";

const NAME = "taint-by-condition";

const when = (type: string, status: string) => (node: Node) => conditionOf(node, type)?.status === status;

const MIRRORED: [key: string, applies: (node: Node) => boolean][] = [
  [UNSCHEDULABLE_TAINT, (node) => node.spec.unschedulable === true],
  [NOT_READY_TAINT, when("Ready", "False")],
  [UNREACHABLE_TAINT, when("Ready", "Unknown")],
  ["node.kubernetes.io/memory-pressure", when("MemoryPressure", "True")],
  ["node.kubernetes.io/disk-pressure", when("DiskPressure", "True")],
  ["node.kubernetes.io/pid-pressure", when("PIDPressure", "True")],
  ["node.kubernetes.io/network-unavailable", when("NetworkUnavailable", "True")],
];

const mirrors = (taint: Taint, key: string) => taint.key === key && taint.effect === "NoSchedule";

/** Adds the taints that are due, and lifts those that were due for the node as it was `before` and are no longer. */
export function withConditionTaints(node: Node, before: Node = node): Node {
  let taints = node.spec.taints;
  for (const [key, applies] of MIRRORED) {
    const isThere = taints?.some((taint) => mirrors(taint, key));
    if (applies(node)) taints = isThere ? taints : [...(taints ?? []), { key, effect: "NoSchedule" }];
    else if (isThere && applies(before)) taints = taints!.filter((taint) => !mirrors(taint, key));
  }
  if (taints === node.spec.taints) return node;
  return withSpec(node, { taints: taints?.length ? taints : undefined });
}

/** For nodes that are given or patched by hand; our own writes carry their taints with them. */
export const conditionTaints: Component = {
  name: NAME,
  immediate: true,
  watches: {
    Node({ ref, before, after }: Change<Node>, world) {
      if (after && withConditionTaints(after, before) !== after) world.wake(NAME, ref);
    },
  },
  step(ref, world) {
    const node = world.store.get<Node>(ref);
    // A patch cannot change conditions, so the cordon is the only taint that can be left over.
    const tainted = node && withConditionTaints(node, { ...node, spec: { unschedulable: true } });
    if (tainted && tainted !== node) world.write(tainted, ref);
  },
};
