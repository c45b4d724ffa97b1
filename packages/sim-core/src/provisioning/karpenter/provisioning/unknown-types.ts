// The provider has far more instance types than are known here, so "no type will do" may be wrong.

import { INSTANCE_TYPE_LABEL } from "../../../api/well-known.ts";
import type { Impact } from "../../../engine/notices.ts";
import { giveNotice } from "../../../engine/notices.ts";
import { isComplete } from "../instance-types/catalogue.ts";
import { AUTO_MODE_LABELS, AWS_LABELS } from "../instance-types/ec2-node.ts";
import { isAllowed } from "../instance-types/instance-type.ts";
import type { ClusterState } from "../scheduling/cluster-state.ts";
import type { Misfit } from "../scheduling/misfit.ts";
import type { Misfits } from "../scheduling/simulate.ts";
import type { Template } from "../scheduling/templates.ts";
import { reasonOf } from "./misfit-words.ts";

const ofProviders = (fact: string) => [AWS_LABELS, AUTO_MODE_LABELS].map((domain) => `${domain}/instance-${fact}`);
const NAMING_LABELS = [INSTANCE_TYPE_LABEL, ...ofProviders("family")];
/** Each label, with the resource that it bounds and that resource's amount for one unit. */
const SIZE_LABELS = [
  ...ofProviders("cpu").map((key) => [key, "cpu", 1000] as const),
  ...ofProviders("memory").map((key) => [key, "memory", 2 ** 20] as const),
];

function couldBeAnswered(misfit: Misfit, template: Template, { config }: ClusterState): boolean {
  if (misfit.rule !== "InstanceTypes" && misfit.rule !== "MinValues") return false;
  const { offered } = template;
  const { requirements, demand = {} } = misfit.rule === "InstanceTypes" ? misfit : { ...template, demand: undefined };
  const isInUnknownZone = !offered.some(({ offerings }) => offerings.some((one) => isAllowed(one, requirements)));
  const asksForNetwork = Object.keys(demand).some((resource) => resource.startsWith("vpc.amazonaws.com/"));
  if (config.types.written.length === 0 && (isInUnknownZone || asksForNetwork)) return true;
  if (isComplete(config.types) || ["StockOut", "Limits"].includes(reasonOf(misfit, template).rule)) return false;
  const listedIn = (key: string) =>
    requirements.get(key)?.complement === false ? requirements.get(key)!.values : undefined;
  const namesKnownTypes = NAMING_LABELS.some((key) =>
    listedIn(key)?.every((value) => offered.some(({ labels }) => labels[key] === value)),
  );
  const isTooSmall = SIZE_LABELS.some(([key, resource, unit]) => {
    const most = listedIn(key) ? Math.max(...listedIn(key)!.map(Number)) : (requirements.get(key)?.most ?? Infinity);
    return most * unit <= (demand[resource] ?? 0);
  });
  return !namesKnownTypes && !isTooSmall;
}

export function doubtUnknownTypes(
  state: ClusterState,
  failures: Iterable<Misfits>,
  impact: Impact = { effect: "nodes" },
): void {
  for (const misfits of new Set(failures)) {
    for (const [template, misfit] of misfits) {
      if (!couldBeAnswered(misfit, template, state)) continue;
      const message = `In NodePool ${template.name}, ${reasonOf(misfit, template).text}. The cloud may have a type that would do. Include the JSON of aws ec2 describe-instance-types, or list instanceTypes.`;
      giveNotice(state.world, {
        kind: "unmodelled",
        id: `karpenter/instance-types/${template.name}`,
        message,
        impact,
      });
    }
  }
}
