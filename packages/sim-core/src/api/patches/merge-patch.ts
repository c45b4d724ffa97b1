import { edited } from "../../support/edit.ts";
import { isMap, type JsonMap, own } from "../../support/json.ts";

const PROTO = "__proto__";

/** RFC 7386: maps merge, `null` deletes, and anything else replaces. Untouched parts are shared with the target. */
export function mergePatch<T>(target: T, patch: unknown): T {
  if (!isMap(patch)) return patch as T;
  const map: JsonMap = isMap(target) ? target : {};
  return edited(own(patch, PROTO) === undefined ? map : { [PROTO]: null, ...map }, (draft) => {
    for (const [key, value] of Object.entries(patch)) {
      if (value === null) delete draft[key];
      else if (value !== undefined) draft[key] = mergePatch(own(map, key), value);
    }
  }) as T;
}
