// What a ResourceClaim asks for, and which pods use it.

import { memoByIdentity } from "../../support/memo.ts";
import { withMetadata } from "../edits.ts";
import { makeRef, type Ref } from "../ref.ts";
import type { AllocatedDevice, ExactRequest, ResourceClaim, ResourceClaimSpec } from "../shapes/devices.ts";
import type { Pod, PodResourceClaim } from "../shapes/pod.ts";

export const DEVICE_CLASS = "DeviceClass";
export const RESOURCE_SLICE = "ResourceSlice";
export const RESOURCE_CLAIM = "ResourceClaim";
export const CLAIM_TEMPLATE = "ResourceClaimTemplate";
export const DEVICE_KINDS: readonly string[] = [DEVICE_CLASS, RESOURCE_SLICE, RESOURCE_CLAIM, CLAIM_TEMPLATE];

/** The scheduler puts it on a claim that it allocates. */
export const CLAIM_FINALIZER = "resource.kubernetes.io/delete-protection";
/** With a class's name, an extended resource that every class serves. */
export const CLASS_RESOURCE_PREFIX = "deviceclass.resource.kubernetes.io/";

/** One way to meet a request. In a prioritized list its name is `request/subrequest`. */
export interface Alternative extends ExactRequest {
  name: string;
}

/** For each request, its alternatives in the order of preference. */
export const requestsIn = memoByIdentity(({ devices }: ResourceClaimSpec): Alternative[][] =>
  (devices?.requests ?? []).map(({ firstAvailable, exactly, ...request }) =>
    firstAvailable?.length
      ? firstAvailable.map((one) => ({ ...one, name: `${request.name}/${one.name}` }))
      : [{ ...request, ...exactly }],
  ),
);

export const allocatedDevicesOf = ({ status }: ResourceClaim): AllocatedDevice[] =>
  status?.allocation?.devices?.results ?? [];

export const claimStatusOf = (pod: Pod, { name }: PodResourceClaim) =>
  pod.status.resourceClaimStatuses?.find((status) => status.name === name);

/** A status without a claim's name tells the scheduler to pass over that entry. */
export function isWaived(pod: Pod, entry: PodResourceClaim): boolean {
  const status = claimStatusOf(pod, entry);
  return status ? !status.resourceClaimName : !entry.resourceClaimName && !entry.resourceClaimTemplateName;
}

/** Undefined while its template has not been made into a claim. */
export function claimRefOf(pod: Pod, entry: PodResourceClaim): Ref | undefined {
  const name = entry.resourceClaimName ?? claimStatusOf(pod, entry)?.resourceClaimName;
  return name && makeRef(RESOURCE_CLAIM, pod.metadata.namespace, name);
}

export const lacksGeneratedClaim = (pod: Pod): boolean =>
  pod.spec.resourceClaims?.some((entry) => entry.resourceClaimTemplateName && !claimStatusOf(pod, entry)) ?? false;

export const isReservedFor = ({ status }: ResourceClaim, { metadata }: Pod): boolean =>
  status?.reservedFor?.some(({ name, uid }) => name === metadata.name && (uid ?? metadata.uid) === metadata.uid) ??
  false;

export function reservedFor(claim: ResourceClaim, pod: Pod): ResourceClaim {
  if (isReservedFor(claim, pod)) return claim;
  const { name, uid } = pod.metadata;
  const consumers = [...(claim.status?.reservedFor ?? []), { resource: "pods", name, uid }];
  return { ...claim, status: { ...claim.status, reservedFor: consumers } };
}

/** Without the reservations of those pods. The last takes with it an allocation that the scheduler made. */
export function releasedBy(claim: ResourceClaim, podNames: readonly string[]): ResourceClaim {
  const before = claim.status?.reservedFor ?? [];
  // A StatefulSet's next pod has the same name, and comes later in the list.
  const gone = podNames.map((pod) => before.find(({ resource, name }) => resource === "pods" && name === pod));
  const left = before.filter((consumer) => !gone.includes(consumer));
  if (left.length === before.length) return claim;
  const { finalizers = [] } = claim.metadata;
  if (left.length > 0 || !finalizers.includes(CLAIM_FINALIZER))
    return { ...claim, status: { ...claim.status, reservedFor: left } };
  return { ...withMetadata(claim, { finalizers: finalizers.filter((name) => name !== CLAIM_FINALIZER) }), status: {} };
}
