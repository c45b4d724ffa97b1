// The DefaultEvictor: which pods no plugin may touch.

import { isActive } from "../../api/pod/state.ts";
import { CRITICAL_PRIORITY, isMirrorPod } from "../../api/pod/traits.ts";
import { controllerRefOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { PriorityClass } from "../../api/shapes/cluster.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { budgetsCovering } from "../../controllers/disruption/budget-index.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import type { ArgsOf } from "./policy.ts";

type Args = ArgsOf<"DefaultEvictor">;

const hasAnnotation = (pod: Pod, name: string) =>
  pod.metadata.annotations?.[`descheduler.alpha.kubernetes.io/${name}`] !== undefined;

export const prefersToStay = (pod: Pod): boolean => hasAnnotation(pod, "prefer-no-eviction");

function protectedPriority({ store }: World, { priorityThreshold: { value, name } = {} }: Args): number {
  if (value !== undefined || !name) return Math.min(value ?? CRITICAL_PRIORITY, CRITICAL_PRIORITY);
  const found = store.find<PriorityClass>("PriorityClass", undefined, name);
  if (found || name.startsWith("system-")) return Math.min(found?.value ?? CRITICAL_PRIORITY, CRITICAL_PRIORITY);
  throw new InputError({
    message: `the descheduler's priorityThreshold names the PriorityClass ${name}, which does not exist`,
    mend: "Add the class, or give the threshold as a value.",
  });
}

/** With storage classes listed, only their claims protect, and any claim whose class cannot be told. */
function hasProtectedClaim({ store }: World, { podProtections }: Args, { metadata, spec }: Pod): boolean {
  const classes = podProtections?.config?.PodsWithPVC?.protectedStorageClasses ?? [];
  return (spec.volumes ?? []).some(({ persistentVolumeClaim: used }) => {
    if (!used || classes.length === 0) return used !== undefined;
    const claim = store.find<PersistentVolumeClaim>("PersistentVolumeClaim", metadata.namespace, used.claimName);
    const className = claim?.spec.storageClassName;
    return className === undefined || classes.some(({ name }) => name === className);
  });
}

function isProtected(world: World, args: Args, pod: Pod): boolean {
  const { metadata, spec } = pod;
  const { defaultDisabled = [], extraEnabled = [] } = args.podProtections ?? {};
  const keeps = (protection: (typeof defaultDisabled)[number], isLifted?: boolean) =>
    !isLifted && !defaultDisabled.includes(protection);
  const adds = (protection: (typeof extraEnabled)[number], isAdded?: boolean) =>
    isAdded || extraEnabled.includes(protection);
  const owner = controllerRefOf(pod);
  return Boolean(
    !metadata.ownerReferences?.length ||
      isMirrorPod(pod) ||
      (args.noEvictionPolicy === "Mandatory" && prefersToStay(pod)) ||
      (keeps("DaemonSetPods", args.evictDaemonSetPods) && owner?.startsWith("DaemonSet/")) ||
      (keeps("SystemCriticalPods", args.evictSystemCriticalPods) &&
        (spec.priority ?? 0) >= protectedPriority(world, args)) ||
      (keeps("PodsWithLocalStorage", args.evictLocalStoragePods) &&
        spec.volumes?.some((it) => it.emptyDir || it.hostPath)) ||
      (adds("PodsWithPVC", args.ignorePvcPods) && hasProtectedClaim(world, args, pod)) ||
      (adds("PodsWithoutPDB", args.ignorePodsWithoutPDB) && budgetsCovering(world, pod).length === 0) ||
      (adds("PodsWithResourceClaims") && spec.resourceClaims?.length) ||
      !matchesSelector(args.labelSelector ?? {}, metadata.labels) ||
      !matchesSelector(
        args.namespaceLabelSelector ?? {},
        args.namespaceLabelSelector && world.store.get(`Namespace/${metadata.namespace}`)?.metadata.labels,
      ) ||
      (args.minReplicas && owner && world.store.childrenOf(owner, "Pod").length < args.minReplicas),
  );
}

/** From when the pod may be evicted; undefined if never, as things stand. */
export function evictableFromMs(world: World, args: Args, pod: Pod): number | undefined {
  if (!isActive(pod)) return undefined;
  if (hasAnnotation(pod, "evict")) return 0;
  if (isProtected(world, args, pod)) return undefined;
  if (!args.minPodAge) return 0;
  const { startTime } = pod.status;
  return startTime === undefined ? undefined : world.wiring.calendar.instantOf(startTime) + args.minPodAge;
}
