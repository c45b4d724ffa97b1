// The last step of admission. It runs for every pod; the results of the others are cached per template.

import type { Refusal } from "../../api/admission.ts";
import { amountOf } from "../../api/quantity.ts";
import { refOf } from "../../api/ref.ts";
import type { ResourceQuota } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { own } from "../../support/json.ts";
import { forbidden, formatAmount, subjectOf, withPlaceholderName } from "../refusal.ts";
import { isCoveredBy, quotaUsageOf, unitOf } from "./charges.ts";
import { quotaRefsIn, usageMissingFromInput, usedOf } from "./usage.ts";

const MUST_BE_STATED = ["cpu", "limits.cpu", "limits.memory", "memory", "requests.cpu", "requests.memory"];

function refusal(object: KubeObject, quota: ResourceQuota, names: readonly string[], reason: string): Refusal {
  const ref = refOf(quota);
  const fields = names.map((name) => ({ object: ref, path: ["spec", "hard", name] }));
  return forbidden(withPlaceholderName(object), reason, {
    rule: "ResourceQuota",
    kind: "ResourceQuota",
    waitsOn: [ref],
    fields,
  });
}

const containersLacking = ({ containers, initContainers = [] }: PodSpec, name: string): string[] =>
  [...containers, ...initContainers]
    .filter(
      ({ resources }) => resources?.[name.startsWith("limits.") ? "limits" : "requests"]?.[unitOf(name)] === undefined,
    )
    .map((container) => container.name);

/** Where CPU or memory is limited, every container must say how much of it it takes. */
function missingResourcesRefusal(object: KubeObject, quota: ResourceQuota): Refusal | undefined {
  if (!isPod(object) || object.spec.resources?.requests || object.spec.resources?.limits) return undefined;
  const lacking = (name: string) => containersLacking(object.spec, name);
  const names = MUST_BE_STATED.filter((name) => quota.spec.hard?.[name] !== undefined && lacking(name).length > 0);
  if (names.length === 0) return undefined;
  const parts = names.map((name) => `${name} for: ${lacking(name).sort().join(",")}`);
  return refusal(object, quota, names, `failed quota: ${quota.metadata.name}: must specify ${parts.join("; ")}`);
}

function noticeUnseenUsage(world: World, object: KubeObject, quota: ResourceQuota, name: string): void {
  const workload = subjectOf(object);
  giveNotice(world, {
    kind: "unmodelled",
    id: `quota/${quota.metadata.name}`,
    message: `The status of ${refOf(quota)} counts ${name} that the input lacks, and with those it would refuse ${workload}. Dump that kind too.`,
    object: refOf(quota),
    impact: { effect: "delay", workload },
  });
}

function exceededQuotaRefusal(
  object: KubeObject,
  oldObject: KubeObject | undefined,
  quota: ResourceQuota,
  world: World,
): Refusal | undefined {
  const { hard } = quota.spec;
  const [wanted, held] = [
    quotaUsageOf(object),
    oldObject && isCoveredBy(quota, oldObject) ? quotaUsageOf(oldObject) : undefined,
  ];
  const requested = (name: string) => (wanted.get(name) ?? 0) - (held?.get(name) ?? 0);
  const used = (name: string) => usedOf(world, quota, name);
  const namesOver = (extra?: Record<string, number>) =>
    Object.keys(hard ?? {})
      .filter((name) => requested(name) > 0)
      .filter((name) => used(name) + (own(extra, name) ?? 0) + requested(name) > amountOf(unitOf(name), hard![name]!))
      .sort();
  const names = namesOver();
  if (names.length === 0) {
    const unseen = usageMissingFromInput.get(world, refOf(quota));
    for (const name of unseen ? namesOver(unseen) : []) noticeUnseenUsage(world, object, quota, name);
    return undefined;
  }
  const spelled = (amount: (name: string) => number) =>
    names.map((name) => `${name}=${formatAmount(unitOf(name), amount(name))}`).join(",");
  const limited = names.map((name) => `${name}=${own(hard, name)}`).join(",");
  const sums = `requested: ${spelled(requested)}, used: ${spelled(used)}, limited: ${limited}`;
  return {
    ...refusal(object, quota, names, `exceeded quota: ${quota.metadata.name}, ${sums}`),
    requested: Object.fromEntries(names.map((name) => [name, formatAmount(unitOf(name), requested(name))])),
  };
}

export function quotaRefusal(object: KubeObject, oldObject: KubeObject | undefined, world: World): Refusal | undefined {
  if (world.store.count("ResourceQuota") === 0) return undefined;
  const quotas = quotaRefsIn(world, object.metadata.namespace)
    .map((ref) => world.store.get<ResourceQuota>(ref)!)
    .filter((quota) => isCoveredBy(quota, object));
  let found: Refusal | undefined;
  for (const quota of oldObject ? [] : quotas) found ??= missingResourcesRefusal(object, quota);
  for (const quota of quotas) found ??= exceededQuotaRefusal(object, oldObject, quota, world);
  return found;
}
