// What a run on Karpenter guesses, and what of Karpenter it does not simulate.

import { CAPACITY_TYPE_LABEL } from "../../api/karpenter-names.ts";
import { refOf } from "../../api/ref.ts";
import type { NodeClass, NodePool } from "../../api/shapes/karpenter.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { ZONE_LABEL } from "../../api/well-known.ts";
import type { Notice } from "../../engine/notices.ts";
import type { KarpenterInput } from "../../provisioning/karpenter/config.ts";
import { isComplete } from "../../provisioning/karpenter/instance-types/catalogue.ts";
import { isStatic, nodeClassRefOf, requirementsOfPool } from "../../provisioning/karpenter/node-pool.ts";
import { listed } from "../../support/phrases.ts";
import { isLive } from "../manifests/live.ts";

const doubt = (id: string, object: KubeObject, message: string): Notice => ({
  kind: "unmodelled",
  id: `karpenter/${id}`,
  object: refOf(object),
  message,
  impact: { effect: "nodes", preexisting: isLive(object) },
});

export function noticesOnKarpenter(
  { flags, types }: KarpenterInput,
  pools: readonly NodePool[],
  given: readonly KubeObject[],
  later: readonly KubeObject[],
): Notice[] {
  const gates = flags["feature-gates"];
  const classOf = (pool: NodePool) =>
    given.findLast((object) => refOf(object) === nodeClassRefOf(pool)) as NodeClass | undefined;
  const takesAnyZone = (pool: NodePool) =>
    !classOf(pool)?.status?.subnets?.length && requirementsOfPool(pool).get(ZONE_LABEL)?.complement !== false;
  const gated = [
    ["StaticCapacity", pools.filter(isStatic)],
    ["NodeOverlay", given.filter(({ kind }) => kind === "NodeOverlay")],
  ] as const;
  const notices = gated.flatMap(([gate, objects]) =>
    (gates[gate] === undefined ? objects : []).map((object) =>
      doubt(
        gate,
        object,
        `${refOf(object)} does nothing without Karpenter's feature gate ${gate}, which is off by default and assumed to be off. If it is on, set it under settings.karpenter.feature-gates.`,
      ),
    ),
  );
  for (const pool of gates.ReservedCapacity === false ? [] : pools) {
    if (
      classOf(pool)?.spec?.capacityReservationSelectorTerms?.length &&
      requirementsOfPool(pool).allows(CAPACITY_TYPE_LABEL, "reserved")
    )
      notices.push(
        doubt(
          "reserved-capacity",
          pool,
          `${refOf(pool)} may use capacity reservations, which are not simulated; here it has none.`,
        ),
      );
  }
  for (const pool of pools.filter(({ spec }) => "kubelet" in spec.template.spec)) {
    const [object, message] = [
      refOf(pool),
      `${refOf(pool)} has kubelet settings, which belong in its node class since Karpenter 1.0. The API server drops them, or kubectl refuses the manifest.`,
    ];
    notices.push(
      later.includes(pool)
        ? doubt("kubelet", pool, message)
        : { kind: "warning", id: "karpenter/kubelet", object, message },
    );
  }
  if (!isComplete(types)) {
    const message =
      "Karpenter chooses among the types of the input's nodes and, on AWS, a built-in table of common families; the cloud has more. For all of them, include the JSON of aws ec2 describe-instance-types.";
    notices.push({ kind: "assumption", id: "karpenter/instance-types", message });
  }
  if (types.written.every(({ zones }) => !zones) && pools.some(takesAnyZone)) {
    const message = `Karpenter is assumed to have subnets in ${listed(Object.keys(types.zones), 6)}. To be sure, include a dump of its node classes.`;
    notices.push({ kind: "assumption", id: "karpenter/zones", message });
  }
  return notices;
}
