import type { FieldPath } from "../input-error.ts";
import type { KubeObject } from "../shapes/meta.ts";

export function validationErrors(_object: KubeObject, _oldObject?: KubeObject): { path: FieldPath; message: string }[] {
  return [];
}
