// Namespace annotations that are read by admission plugins which some providers turn on.

import { refOf } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Notice } from "../engine/notices.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { impactOnRequest } from "./policies/unmodelled.ts";

export const NAMESPACE_PLACEMENT = [
  "scheduler.alpha.kubernetes.io/node-selector",
  "scheduler.alpha.kubernetes.io/defaultTolerations",
  "scheduler.alpha.kubernetes.io/tolerationsWhitelist",
  "openshift.io/node-selector",
];

export function namespaceNotices(pod: Pod, store: StoreReader): Notice[] {
  const namespace = store.find("Namespace", undefined, pod.metadata.namespace ?? "");
  const annotation = NAMESPACE_PLACEMENT.find((key) => namespace?.metadata.annotations?.[key]);
  if (!namespace || !annotation) return [];
  const { name } = namespace.metadata;
  const message = `The annotation ${annotation} would affect where new pods are scheduled in namespace ${name}, which is not simulated.`;
  const impact = impactOnRequest("change", pod);
  return [{ kind: "unmodelled", id: `namespace/${name}`, object: refOf(namespace), message, impact }];
}
