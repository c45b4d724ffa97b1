import { isMap } from "../../objects/json.ts";
import { controllerOf } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import { isPod, isWorkload } from "../../objects/workload.ts";

/** Whether the manifest shows by itself that the object is already in the cluster. */
export function isLive(object: KubeObject): boolean {
  if (isMap(object.status) && Object.keys(object.status).length > 0) return true;
  if (isPod(object)) return Boolean(object.spec.nodeName);
  if (object.kind === "ControllerRevision" && controllerOf(object)) return true;
  // Classes and the like have no status even in a dump.
  return !isWorkload(object) && object.metadata.uid !== undefined;
}
