import { allowsNode } from "../../../api/selector.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { blockingTaint } from "../../../api/taints.ts";
import { take } from "../../../engine/choices/any-order.ts";
import { groupBy } from "../../../support/collections.ts";
import { type Cycle, isInScope } from "../cycle.ts";
import type { ArgsOf } from "../policy.ts";

function duplicateKeyOf({ metadata: { namespace, ownerReferences = [] }, spec }: Pod): string {
  const owners = ownerReferences.map(({ kind, name }) => `${kind}/${name}`);
  return [namespace, ...owners.sort(), ...spec.containers.map(({ image }) => image).sort()].join(" ");
}

export function removeDuplicates(cycle: Cycle, { namespaces, excludeOwnerKinds }: ArgsOf<"RemoveDuplicates">): void {
  const counts = (pod: Pod) =>
    pod.metadata.ownerReferences?.length &&
    !pod.metadata.ownerReferences.some(({ kind }) => excludeOwnerKinds?.includes(kind)) &&
    isInScope(pod, { namespaces }) &&
    cycle.isEvictable(pod) &&
    cycle.passesNodeFit(pod);
  const pods = cycle.nodes.flatMap((node) => cycle.view.podsOn(node)).filter(counts);

  const reasons = new Map<Pod, string>();
  for (const family of groupBy(pods, duplicateKeyOf).values()) {
    const crowds = [...groupBy(family, ({ spec }) => spec.nodeName).values()].filter(({ length }) => length > 1);
    if (crowds.length === 0) continue;
    const specs = crowds.flat().map(({ spec }) => spec);
    const feasible = cycle.nodes.filter((node) =>
      specs.some((spec) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations)),
    );
    if (feasible.length < 2) continue;
    const share = Math.ceil(family.length / feasible.length);
    for (const crowd of crowds) {
      const why = `${crowd[0]!.spec.nodeName} has ${crowd.length} pods of its owner, and an even share is ${share}.`;
      for (const pod of take(cycle.inOrder(crowd), crowd.length - share)) reasons.set(pod, why);
    }
  }
  cycle.evictAll(reasons);
}
