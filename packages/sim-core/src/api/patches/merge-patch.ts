import { isMap, type JsonMap, own, setOwn } from "../../support/json.ts";

/** RFC 7386: maps merge, `null` deletes, and anything else replaces. Untouched parts are shared with the target. */
export function mergePatch<T>(target: T, patch: unknown): T {
  if (!isMap(patch)) return patch as T;
  const merged: JsonMap = isMap(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else if (value !== undefined) setOwn(merged, key, mergePatch(own(merged, key), value));
  }
  return merged as T;
}
