import { controllerOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { isMap } from "../../support/json.ts";

/** Whether the manifest shows by itself that the object is already in the cluster. */
export function isLive(object: KubeObject): boolean {
  if (isMap(object.status) && Object.keys(object.status).length > 0) return true;
  if (isPod(object)) return Boolean(object.spec.nodeName);
  if (object.kind === "ControllerRevision" && controllerOf(object)) return true;
  // Classes and the like have no status even in a dump.
  return !isWorkload(object) && object.metadata.uid !== undefined;
}

/** Only an API server writes these, and tools that tidy a dump leave one or another. */
export const isDumped = ({ metadata }: KubeObject): boolean =>
  metadata.uid !== undefined || "resourceVersion" in metadata || metadata.generation !== undefined;
