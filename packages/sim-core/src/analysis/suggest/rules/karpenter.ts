// Changes to Karpenter's NodePools, and to how it treats a workload.

import { CAPACITY_TYPE_LABEL, DO_NOT_DISRUPT_ANNOTATION, ON_DEMAND, SPOT } from "../../../api/karpenter-names.ts";
import { amountOf, quantityOf } from "../../../api/quantity.ts";
import { refOf } from "../../../api/ref.ts";
import type { NodePool, PoolRequirement } from "../../../api/shapes/karpenter.ts";
import { templatePathOf } from "../../../api/workload.ts";
import { detailOf } from "../../../engine/event-log.ts";
import { poolsIn } from "../../../provisioning/karpenter/node-pool.ts";
import {
  formatRequirement,
  isWellKnownLabel,
  Requirements,
} from "../../../provisioning/karpenter/scheduling/requirements.ts";
import { type JsonMap, nested } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { escalating, type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

const LIMIT_FACTORS = [1.5, 2, 4, 10];
const NEW_NODES = "Nodes that no longer match the pool are replaced.";

const toPool = (pool: NodePool, spec: JsonMap) => [{ target: refOf(pool), merge: { spec } }];
const toTemplate = (pool: NodePool, spec: JsonMap) => toPool(pool, { template: { spec } });

function raisingLimits(pool: NodePool): ProposedChange[] {
  const given = Object.entries(pool.spec.limits ?? {});
  return escalating(
    (given.length > 0 ? LIMIT_FACTORS : []).map((factor) => {
      const unitOf = (resource: string) => (resource === "cpu" ? 1000 : 1);
      const limits = given.map(([resource, limit]) => {
        const units = Math.ceil((Math.max(amountOf(resource, limit), unitOf(resource)) * factor) / unitOf(resource));
        return [resource, quantityOf(resource, units * unitOf(resource))];
      });
      const title = `Raise the limits of ${refOf(pool)} to ${listed(limits.map(([resource, limit]) => `${limit} ${resource}`))}`;
      return { title, edits: { patch: toPool(pool, { limits: Object.fromEntries(limits) }) } };
    }),
  );
}

function widening(pool: NodePool): ProposedChange[] {
  const { requirements = [] } = pool.spec.template.spec;
  const instead = (old: PoolRequirement, ...others: PoolRequirement[]) =>
    toTemplate(pool, { requirements: requirements.flatMap((one) => (one === old ? others : one)) });
  return requirements.flatMap((one): ProposedChange[] => {
    const { key, minValues, ...rest } = one;
    const [wanted] = Requirements.of([{ key, ...rest }]);
    const lowered = minValues
      ? patching(`Remove minValues from ${key} in ${refOf(pool)}`, instead(one, { key, ...rest }))
      : [];
    if (key !== CAPACITY_TYPE_LABEL) {
      const title = `Remove the requirement ${formatRequirement(wanted!)} from ${refOf(pool)}`;
      return [
        ...lowered,
        ...(isWellKnownLabel(key)
          ? patching(title, instead(one), "The pool may then buy machines that this kept out.")
          : []),
      ];
    }
    const isSpotOnly = !Requirements.of([one]).allows(key, ON_DEMAND);
    return isSpotOnly
      ? patching(
          `Let ${refOf(pool)} fall back to on-demand`,
          instead(one, { key, operator: "In", values: [SPOT, ON_DEMAND] }),
        )
      : [];
  });
}

function againstConsolidation(incident: Incident, pools: readonly NodePool[]): ProposedChange[] {
  const hasConsolidated = incident.world.log
    .all()
    .some((event) => detailOf(event, "DisruptionDecided")?.reason === "Underutilized");
  const workloads = hasConsolidated ? incident.workloadsViolating("available", "evictions") : [];
  if (workloads.length === 0) return [];
  const annotated = workloads.map((workload) => ({
    target: refOf(workload),
    merge: nested([...templatePathOf(workload.kind), "metadata", "annotations"], {
      [DO_NOT_DISRUPT_ANNOTATION]: "true",
    }),
  }));
  return [
    ...patching(
      `Annotate the pods of ${namesOf(workloads)} with ${DO_NOT_DISRUPT_ANNOTATION}`,
      annotated,
      "Their nodes are neither consolidated nor replaced for drift.",
    ),
    ...pools.flatMap((pool) =>
      patching(
        `Have ${refOf(pool)} consolidate only empty nodes`,
        toPool(pool, { disruption: { consolidationPolicy: "WhenEmpty" } }),
        "Half-empty nodes stay.",
      ),
    ),
  ];
}

export function karpenterChanges(incident: Incident): ProposedChange[] {
  const pools = poolsIn(incident.world.store);
  const where = (rules: string[], changesTo: (pool: NodePool) => ProposedChange[]) =>
    incident.causes(...rules).length > 0 ? pools.flatMap(changesTo) : [];
  const noType = [
    "StockOut",
    "InstanceTypes",
    "InstanceSize",
    "MinValues",
    "Requirements",
    "VolumeRequirements",
    "Topology",
  ].map((rule) => `NodePool${rule}`);
  return [
    ...where(["NodePoolLimits", "NoPlaceToMovePods"], raisingLimits),
    ...where([...noType, "NoPlaceToMovePods"], widening),
    ...where(["NodePoolStartupTaint"], (pool) =>
      pool.spec.template.spec.startupTaints
        ? patching(`Remove the startup taints of ${refOf(pool)}`, toTemplate(pool, { startupTaints: null }), NEW_NODES)
        : [],
    ),
    ...where([DO_NOT_DISRUPT_ANNOTATION], (pool) =>
      patching(
        `Give ${refOf(pool)} a terminationGracePeriod of 1h`,
        toTemplate(pool, { terminationGracePeriod: "1h" }),
        `Pods are then deleted whatever their budgets. ${NEW_NODES}`,
      ),
    ),
    ...againstConsolidation(incident, pools),
  ];
}
