import { controllerRefOf, refOf } from "../objects/ref.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { contentId } from "./cluster/content-id.ts";

/** Equal for pending pods that every plugin treats the same, their nominations aside. */
export function likenessOf(pod: Pod): string {
  const { metadata, spec } = pod;
  // The claim of an ephemeral volume is named after its pod.
  if (spec.volumes?.some(({ ephemeral }) => ephemeral)) return refOf(pod);
  return `${contentId(spec)} ${contentId(metadata.labels)} ${metadata.namespace} ${controllerRefOf(pod)}`;
}
