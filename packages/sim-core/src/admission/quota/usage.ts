// How much of each quota is used. Pods and claims are summed as they change, so that each create of a burst sees
// the ones before it; other kinds are counted when asked for.

import { pluralOf } from "../../api/kinds.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { wholeValue } from "../../api/quantity.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { ResourceQuota } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import type { Change, Component, Index } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { entryOf, sumOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { deepEqual } from "../../support/json.ts";
import { formatAmount } from "../refusal.ts";
import { isCount, isCoveredBy, POD_OBJECT_ONLY, quotaUsageOf, unitOf } from "./charges.ts";

const NAME = "resource-quota";
const SUMMED_KINDS = ["Pod", "PersistentVolumeClaim"];
const CHARGED_BY_SPEC = ["PersistentVolumeClaim", "Service"];

interface Usage {
  quota: ResourceQuota;
  /** Summed when first needed. */
  totals?: Map<string, number>;
  terminating: Map<string, Pod>;
}

type UsageByQuota = Map<string | undefined, Map<Ref, Usage>>;

function charge(usage: Usage, object: KubeObject | undefined, sign: 1 | -1): void {
  const { quota, totals, terminating } = usage;
  if (!object || !totals || !isCoveredBy(quota, object)) return;
  for (const [name, amount] of quotaUsageOf(object)) totals.set(name, (totals.get(name) ?? 0) + sign * amount);
  if (!isPod(object) || !isTerminating(object)) return;
  if (sign > 0) terminating.set(object.metadata.name, object);
  else terminating.delete(object.metadata.name);
}

/** Binding and starting, which every pod goes through, change nothing here. */
function changesCharges({ before, after }: Change<KubeObject>): boolean {
  if (!before || !after) return true;
  if (!isPod(before) || !isPod(after)) return before.spec !== after.spec && CHARGED_BY_SPEC.includes(after.kind);
  return (
    isFinished(before) !== isFinished(after) ||
    isTerminating(before) !== isTerminating(after) ||
    before.spec.containers !== after.spec.containers ||
    before.spec.activeDeadlineSeconds !== after.spec.activeDeadlineSeconds
  );
}

function recharge(change: Change<KubeObject>, usages: UsageByQuota): void {
  const inNamespace = usages.get(change.object.metadata.namespace);
  if (!inNamespace || !changesCharges(change)) return;
  for (const usage of inNamespace.values()) {
    charge(usage, change.before, -1);
    charge(usage, change.after, 1);
  }
}

function open(usages: UsageByQuota, quota: ResourceQuota): void {
  entryOf(usages, quota.metadata.namespace, () => new Map()).set(refOf(quota), { quota, terminating: new Map() });
}

/** Whoever reads a usage also reads its quota, whose status is written in the same step as any change to it. */
const usageIndex: Index<UsageByQuota> = {
  declaresReads: true,
  build({ store }) {
    const usages: UsageByQuota = new Map();
    for (const quota of store.list<ResourceQuota>("ResourceQuota")) open(usages, quota);
    return usages;
  },
  watches: {
    Pod: recharge,
    PersistentVolumeClaim: recharge,
    ResourceQuota({ ref, before, after, object }: Change<ResourceQuota>, usages) {
      if (!after) usages.get(object.metadata.namespace)?.delete(ref);
      else if (before?.spec !== after.spec) open(usages, after);
    },
  },
};

export const quotaRefsIn = (world: World, namespace: string | undefined): Ref[] =>
  [...(world.index(usageIndex).get(namespace)?.keys() ?? [])].sort();

function usageOf(world: World, quota: ResourceQuota): Usage {
  const { namespace } = quota.metadata;
  const usage = world.index(usageIndex).get(namespace)!.get(refOf(quota))!;
  if (!usage.totals) {
    usage.totals = new Map();
    const objects = world.withoutFootprint(() => SUMMED_KINDS.flatMap((kind) => world.store.listIn(kind, namespace)));
    for (const object of objects) charge(usage, object, 1);
  }
  return usage;
}

/** A pod that cannot finish terminating, as on a lost node, is let off one grace period after its deadline. */
const releasedAtMs = (world: World, { metadata }: Pod) =>
  world.wiring.calendar.instantOf(metadata.deletionTimestamp!) +
  (metadata.deletionGracePeriodSeconds ?? 0) * SECOND_MS +
  1;

function objectCount(world: World, quota: ResourceQuota, name: string): number {
  const plural = name.replace(/^count\//, "").split(".")[0];
  const kind = world.store.kinds().find((kind) => pluralOf(kind) === plural);
  const objects = kind ? world.store.listIn(kind, quota.metadata.namespace) : [];
  return sumOf(objects, (object) => (isCoveredBy(quota, object) ? (quotaUsageOf(object).get(name) ?? 0) : 0));
}

/** For one name in the quota's `spec.hard`. */
export function usedOf(world: World, quota: ResourceQuota, name: string): number {
  const { totals, terminating } = usageOf(world, quota);
  let used = totals!.get(name);
  if (used === undefined) return isCount(name) ? objectCount(world, quota, name) : 0;
  for (const pod of POD_OBJECT_ONLY.has(name) ? [] : terminating.values()) {
    if (releasedAtMs(world, pod) <= world.nowMs) used -= quotaUsageOf(pod).get(name) ?? 0;
  }
  return used;
}

/** By quota and name: how much more its dumped status counts than the input has objects for. */
export const usageMissingFromInput = new Table<Record<string, number>>("quota-unseen", { followsObject: true });

function recordUnseen(world: World, quota: ResourceQuota): void {
  const unseen = Object.entries(quota.status?.used ?? {})
    .filter(([name]) => isCount(name))
    .map(([name, used]) => [name, wholeValue(used) - usedOf(world, quota, name)] as const)
    .filter(([, count]) => count > 0);
  if (unseen.length > 0) usageMissingFromInput.set(world, refOf(quota), Object.fromEntries(unseen));
}

/** Keeps `status.used` current, which is what a refused controller waits on. */
export const quotaStatus: Component = {
  name: NAME,
  immediate: true,
  activatedBy: "ResourceQuota",
  start(world) {
    for (const quota of world.store.list<ResourceQuota>("ResourceQuota")) recordUnseen(world, quota);
  },
  watches: {
    "*"(change: Change<KubeObject>, world) {
      const { ref, before, after, object } = change;
      if (object.kind === "ResourceQuota" && before?.spec !== after?.spec) world.wake(NAME, ref);
      const usages = world.index(usageIndex).get(object.metadata.namespace);
      if (!usages || !changesCharges(change)) return;
      for (const quotaRef of usages.keys()) world.wake(NAME, quotaRef);
    },
  },
  step(ref, world) {
    const quota = world.store.get<ResourceQuota>(ref);
    if (!quota) return world.cancelTimer(NAME, ref);
    const { hard } = quota.spec;
    const used = Object.keys(hard ?? {}).map((name) => [name, formatAmount(unitOf(name), usedOf(world, quota, name))]);
    const status = { hard, used: Object.fromEntries(used) };
    if (!deepEqual(status, quota.status)) world.write({ ...quota, status }, ref);

    let nextMs = Number.POSITIVE_INFINITY;
    for (const pod of usageOf(world, quota).terminating.values()) {
      const atMs = releasedAtMs(world, pod);
      if (atMs > world.nowMs) nextMs = Math.min(nextMs, atMs);
    }
    return Number.isFinite(nextMs) ? world.wakeAt(NAME, ref, nextMs) : world.cancelTimer(NAME, ref);
  },
};
