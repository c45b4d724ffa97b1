// Hides env values, annotations and the data of Secrets in what admission reports.
import type { AdmissionResult } from "@simsched/core/analysis/admit";
import type { FieldPath } from "@simsched/core/objects/input-error";
import { isMap } from "@simsched/core/objects/json";
import type { KubeObject } from "@simsched/core/objects/shapes/meta";

export const HIDDEN = "(hidden)";

const isSecret = (path: FieldPath, kind: string) =>
  (path.at(-1) === "value" && path.at(-3) === "env") ||
  path.at(-1) === "kubectl.kubernetes.io/last-applied-configuration" ||
  (kind === "Secret" && path.length === 2 && (path[0] === "data" || path[0] === "stringData"));

const isPrivateInDump = (path: FieldPath, kind: string) => isSecret(path, kind) || path.at(-2) === "annotations";

export function masked(value: unknown, path: FieldPath, kind: string, isHidden = isSecret): unknown {
  if (isHidden(path, kind)) return HIDDEN;
  if (Array.isArray(value)) return value.map((item, index) => masked(item, [...path, index], kind, isHidden));
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, masked(item, [...path, key], kind, isHidden)]),
  );
}

export function maskedResult(result: AdmissionResult): AdmissionResult {
  const { object, changes, pod } = result;
  const hide = (value: unknown, path: FieldPath) => value && masked(value, path, object.kind, isPrivateInDump);
  return {
    ...result,
    object: hide(object, []) as KubeObject,
    changes: changes.map((change) => ({
      ...change,
      fields: change.fields.map((one) => ({
        ...one,
        before: hide(one.before, one.path),
        after: hide(one.after, one.path),
      })),
    })),
    pod: pod && maskedResult(pod),
  };
}
