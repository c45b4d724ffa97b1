import { lacksGeneratedClaim } from "../../api/devices/claims.ts";
import { controllerRefOf, refOf } from "../../api/ref.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { canonicalJson } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { contentId } from "./content-id.ts";
import { schedulingRequestsOf } from "./pod-requests.ts";

/** Equal for pending pods that every plugin treats the same, their nominations aside. */
export function podSignature(pod: Pod): string {
  const { metadata, spec } = pod;
  // The claim of an ephemeral volume is named after its pod, and a resource claim that is yet to be made wakes only its own.
  if (spec.volumes?.some(({ ephemeral }) => ephemeral) || lacksGeneratedClaim(pod)) return refOf(pod);
  return `${contentId(spec)} ${contentId(metadata.labels)} ${metadata.namespace} ${controllerRefOf(pod)}`;
}

const textOf = memoByIdentity((labels: Labels) => canonicalJson(labels));

/** Equal for replicas that can stand in for each other, their nodes aside. A VPA can size them differently. */
export function replicaKey(pod: Pod): string {
  const { labels } = pod.metadata;
  const { cpuMilli, memoryBytes } = schedulingRequestsOf(pod);
  return `${controllerRefOf(pod) ?? refOf(pod)} ${labels && textOf(labels)} ${cpuMilli} ${memoryBytes}`;
}
