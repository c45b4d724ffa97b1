import type { FieldPath } from "../objects/input-error.ts";
import { type JsonMap, own } from "../objects/json.ts";

export function valueAt(value: unknown, path: FieldPath): unknown {
  const step = (part: unknown, key: string | number) =>
    typeof part === "object" && part !== null ? own(part as JsonMap, String(key)) : undefined;
  return path.reduce(step, value);
}

/** The smallest map that has the value at that path. */
export const nested = (path: FieldPath, value: JsonMap): JsonMap =>
  path.reduceRight<JsonMap>((inner, key) => ({ [key]: inner }), value);
