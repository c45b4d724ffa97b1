// Changes to VerticalPodAutoscalers.

import { requestsOf } from "../../../api/pod/traits.ts";
import { amountOf, quantityOf } from "../../../api/quantity.ts";
import { refOf } from "../../../api/ref.ts";
import type { VerticalPodAutoscaler } from "../../../api/shapes/autoscalers.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { targetRefOf } from "../../../autoscaling/targets.ts";
import { escalating, type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { pendingPods } from "./nodes.ts";

/** Of the largest node. */
const CAP_SHARES = [0.8, 0.5, 0.25];
const ROUNDING = { cpu: 100, memory: 256 * 2 ** 20 };

function capping(vpa: VerticalPodAutoscaler, pod: Pod, nodes: readonly Node[]): ProposedChange[] {
  const given = vpa.spec.resourcePolicy?.containerPolicies ?? [];
  const policies = given.some(({ containerName }) => containerName === "*")
    ? given
    : [...given, { containerName: "*" }];
  return Object.entries(ROUNDING).flatMap(([resource, step]) => {
    const largest = nodes.reduce(
      (most, { status }) => Math.max(most, amountOf(resource, status.allocatable?.[resource] ?? 0)),
      0,
    );
    const caps = CAP_SHARES.filter((share) => share * largest < (requestsOf(pod.spec)[resource] ?? 0))
      .map((share) => Math.floor((share * largest) / pod.spec.containers.length / step) * step)
      .filter((cap) => cap > 0);
    return escalating(
      caps.flatMap((cap) => {
        const containerPolicies = policies.map((policy) => {
          const isLower = amountOf(resource, policy.maxAllowed?.[resource] ?? cap) < cap;
          return isLower
            ? policy
            : { ...policy, maxAllowed: { ...policy.maxAllowed, [resource]: quantityOf(resource, cap) } };
        });
        return patching(
          `Cap the ${resource} that VPA ${vpa.metadata.name} gives a container at ${quantityOf(resource, cap)}`,
          [{ target: refOf(vpa), merge: { spec: { resourcePolicy: { containerPolicies } } } }],
          "The container gets less than the VPA thinks it needs.",
        );
      }),
    );
  });
}

export function vpaChanges(incident: Incident): ProposedChange[] {
  const { store, log } = incident.world;
  const autoscalers = store.list<VerticalPodAutoscaler>("VerticalPodAutoscaler");
  const hasEvicted = autoscalers.length > 0 && log.all().some(({ reason }) => reason === "EvictedByVPA");
  const disturbed = [...incident.looping, ...incident.workloadsViolating("evictions", "available").map(refOf)];
  return autoscalers.flatMap((vpa) => {
    const target = targetRefOf(vpa);
    const [pod] = incident
      .causesOf("NodeResourcesFit")
      .filter(({ workload }) => workload === target)
      .flatMap(pendingPods);
    return [
      ...(pod ? capping(vpa, pod, store.list<Node>("Node")) : []),
      ...patching(
        `Let VPA ${vpa.metadata.name} size only new pods`,
        hasEvicted && disturbed.includes(target)
          ? [{ target: refOf(vpa), merge: { spec: { updatePolicy: { updateMode: "Initial" } } } }]
          : [],
        "A running pod keeps its size until something else replaces it.",
      ),
    ];
  });
}
