// Why a pool has no node for a pod: in Karpenter's words for its event, and in plain ones for an explanation.

import { describeAmount } from "../../../api/quantity.ts";
import { formatTaint } from "../../../api/taints.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../../api/well-known.ts";
import type { NodePoolReason } from "../../../engine/causes.ts";
import { listed } from "../../../support/phrases.ts";
import type { RuleReason } from "../../provisioner.ts";
import { hasOffering, type InstanceType, isAllowed, meets } from "../instance-types/instance-type.ts";
import { describeAmounts, fitsIn, largestOf } from "../scheduling/amounts.ts";
import type { Misfit } from "../scheduling/misfit.ts";
import { formatRequirement, Requirements } from "../scheduling/requirements.ts";
import type { Misfits } from "../scheduling/simulate.ts";
import type { Template } from "../scheduling/templates.ts";

type TypeMisfit = Extract<Misfit, { rule: "InstanceTypes" }>;

/** Whether or not it is in stock. */
const suits = (type: InstanceType, wanted: Requirements) =>
  meets(type, wanted) && type.offerings.some((one) => isAllowed(one, wanted));

function typeMessage({ types, requirements, demand }: TypeMisfit): string {
  const tests = [
    ["met the scheduling requirements", "met all requirements", types.map((type) => suits(type, requirements))],
    ["had enough resources", "has enough resources", types.map((type) => fitsIn(demand, type.allocatable))],
    ["had a required offering", "has the required offering", types.map((type) => hasOffering(type, requirements))],
  ] as const;
  const failed = tests.filter(([, , passes]) => !passes.includes(true));
  const passedTogether = (a: 0 | 1, b: 1 | 2) => tests[a][2].some((passes, at) => passes && tests[b][2][at]);
  if (failed.length > 0) return failed.length > 1 ? failed.map(([text]) => text).join(" or ") : failed[0]![1];
  if (passedTogether(0, 1))
    return "which met the scheduling requirements and had enough resources, had a required offering";
  if (passedTogether(1, 2))
    return "which had enough resources and the required offering met the scheduling requirements";
  if (passedTogether(0, 2))
    return "which met the scheduling requirements and the required offering had the required resources";
  return "met the requirements/resources/offering tuple";
}

function messageOf(misfit: Misfit, { name }: Template): string {
  switch (misfit.rule) {
    case "Taints":
      return `did not tolerate taint (taint=${formatTaint(misfit.taint)})`;
    case "HostPorts":
      return "checking host port usage, a DaemonSet takes the port";
    case "Requirements":
    case "VolumeRequirements": {
      const { wanted, has } = misfit;
      const why = has
        ? `key ${wanted.key}, ${formatRequirement(wanted)} not in ${formatRequirement(has)}`
        : `label "${wanted.key}" does not have known values`;
      return `incompatible ${misfit.rule === "Requirements" ? "" : "volume "}requirements, ${why}`;
    }
    case "Topology":
      return `unsatisfiable topology constraint for ${misfit.constraint.rule.type}, key=${misfit.constraint.rule.key}`;
    case "Limits":
      return `${misfit.left.nodes === 0 ? "node limits have been exhausted" : "all available instance types exceed limits"} for nodepool (NodePool=${name})`;
    case "MinValues":
      return `minValues requirement is not met for label(s) (label(s)=[${misfit.requirement.key}])`;
    case "InstanceTypes":
      return `no instance type ${typeMessage(misfit)}, requirements=${misfit.requirements}, resources=${describeAmounts(misfit.demand)}`;
  }
}

export function failureMessage(misfits: Misfits): string {
  const causes = [...misfits]
    .filter(([{ types }]) => types.length > 0)
    .map(([template, misfit]) => messageOf(misfit, template));
  return (
    causes.join("; ") ||
    (misfits.size > 0
      ? "nodepool requirements filtered out all available instance types"
      : "no dynamic nodepools found")
  );
}

function typeReason(
  { requirements, demand, types }: TypeMisfit,
  { offered, overhead }: Template,
): RuleReason<NodePoolReason> {
  const suiting = (wanted: Requirements) => offered.filter((type) => suits(type, wanted));
  const suited = suiting(requirements);
  if (suited.length === 0) {
    const all = [...requirements].filter(({ key }) => key !== HOSTNAME_LABEL);
    const needed = all.reduce((kept, one) => {
      const others = kept.filter((other) => other !== one);
      return suiting(Requirements.NONE.and(others)).length === 0 ? others : kept;
    }, all);
    return {
      rule: "InstanceTypes",
      text: `no known instance type has ${listed(needed.map(formatRequirement)) || "been given"}`,
    };
  }
  const large = suited.filter(({ allocatable }) => fitsIn(demand, allocatable));
  if (large.length === 0) {
    const most = largestOf(suited.map(({ allocatable }) => allocatable));
    const short = Object.keys(demand).filter((resource) => demand[resource]! > (most[resource] ?? 0));
    const offers = short.map((resource) => `${describeAmount(resource, most[resource] ?? 0)} ${resource}`);
    const needs = `${describeAmounts(demand)}${overhead.pods ? " with its DaemonSets" : ""}`;
    return {
      rule: "InstanceSize",
      text: `a node needs ${needs}, and ${short.length > 0 ? `its types offer at most ${listed(offers)}` : "none of its types has all that"}`,
    };
  }
  const isWithinLimits = ({ name }: InstanceType) => types.some((type) => type.name === name);
  if (!large.some(isWithinLimits) && large.some((type) => hasOffering(type, requirements)))
    return { rule: "Limits", text: "every type that would do would take it past its limits" };
  const zones = requirements.get(ZONE_LABEL);
  const where = zones && !zones.complement ? ` in ${listed(zones.values)}` : "";
  return {
    rule: "StockOut",
    text: `the types that would do are sold out${where}: ${listed(large.map(({ name }) => name))}`,
  };
}

export function reasonOf(misfit: Misfit, template: Template): RuleReason<NodePoolReason> {
  const { rule } = misfit;
  switch (misfit.rule) {
    case "Taints":
      return { rule, text: `the pod does not tolerate its taint ${formatTaint(misfit.taint)}` };
    case "HostPorts":
      return { rule, text: "a DaemonSet takes the pod's host port on each of its nodes" };
    case "Requirements":
    case "VolumeRequirements": {
      const has = misfit.has ? `its nodes have ${formatRequirement(misfit.has)}` : "it does not set that label";
      return {
        rule,
        text: `the pod${rule === "Requirements" ? "" : "'s volume"} needs ${formatRequirement(misfit.wanted)}, and ${has}`,
      };
    }
    case "Topology": {
      const {
        rule: { type, key },
        counts,
      } = misfit.constraint;
      const tally = key === HOSTNAME_LABEL ? [] : [...counts].sort().map(([domain, count]) => `${count} in ${domain}`);
      return {
        rule,
        text: `none of its nodes would meet the ${type} by ${key}${tally.length > 0 ? ` (pods: ${listed(tally, 6)})` : ""}`,
      };
    }
    case "Limits": {
      const { resource, left } = misfit;
      const limit = template.pool.spec.limits![resource];
      return {
        rule,
        text: `its limit of ${limit} ${resource} leaves ${describeAmount(resource, Math.max(0, left[resource]!))}, too little for another node`,
      };
    }
    case "MinValues":
      return {
        rule,
        text: `it asks for ${misfit.requirement.minValues} values of ${misfit.requirement.key}, and the types that would do have ${misfit.found}`,
      };
    case "InstanceTypes":
      return typeReason(misfit, template);
  }
}
