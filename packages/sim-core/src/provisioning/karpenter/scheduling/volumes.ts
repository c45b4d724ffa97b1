// Where a pod's volumes let it run.

import { isTerminating } from "../../../api/pod/state.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../../api/shapes/storage.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { claimsOf, classOf, volumeOf } from "../../../scheduler/plugins/volumes/claims.ts";
import { oneOf, Requirements } from "./requirements.ts";

function placesOf(claim: PersistentVolumeClaim, store: StoreReader): Requirements[] {
  const volume = volumeOf(claim, store)?.spec;
  if (!volume) {
    return (classOf(claim, store)?.allowedTopologies ?? []).map(({ matchLabelExpressions = [] }) =>
      Requirements.NONE.and(matchLabelExpressions.map(({ key, values }) => oneOf(key, values))),
    );
  }
  // Karpenter takes a local volume to be made again on any node.
  const isLocal = "local" in volume || "hostPath" in volume;
  return (volume.nodeAffinity?.required?.nodeSelectorTerms ?? []).map(({ matchExpressions = [] }) =>
    Requirements.of(matchExpressions.filter(({ key }) => !isLocal || key !== HOSTNAME_LABEL)),
  );
}

/** A node must meet any one of them. */
export function volumeAlternativesOf(pod: Pod, store: StoreReader): Requirements[] {
  return claimsOf(pod, store)
    .map(({ claim }) => (claim ? placesOf(claim, store) : []))
    .filter((places) => places.length > 0)
    .reduce((all, places) => all.flatMap((one) => places.map((place) => one.and(place))), [Requirements.NONE]);
}

/** Why a new node would not help the pod, going by its claims. */
export function volumeFaultOf(pod: Pod, store: StoreReader): string | undefined {
  for (const { name, claim } of claimsOf(pod, store)) {
    if (!claim) return `PersistentVolumeClaim "${name}" not found`;
    if (isTerminating(claim)) return `persistentvolumeclaim is being deleted (${name})`;
    if (claim.spec.volumeName) continue;
    const storageClass = classOf(claim, store);
    if (!storageClass) return `unbound pvc must define a storage class that exists (${name})`;
    if (storageClass.volumeBindingMode !== "WaitForFirstConsumer")
      return `pvc with immediate volume binding mode must be bound (${name})`;
  }
  return undefined;
}
