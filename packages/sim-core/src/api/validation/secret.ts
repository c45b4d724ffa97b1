// Whether the API server could read a Secret's values, which the simulation never holds.
import { isMap, type JsonMap, valueAt } from "../../support/json.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { type Errors, invalid } from "./field-errors.ts";

const NOT_BASE64 = "(not base64)";
/** What SOPS, Flux or a vault's plugin replaces before the server reads it. */
const PLACEHOLDER = /^ENC\[|\$\{.+\}|^<.+>$|^ref\+\w+:\/\//;

function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}

/** Keeps of a value only what is wrong with it. */
function standIn(value: unknown, isEncoded: boolean): unknown {
  if (typeof value === "string") return isEncoded && !isBase64(value) && !PLACEHOLDER.test(value) ? NOT_BASE64 : "";
  if (typeof value === "number") return 0;
  if (typeof value === "boolean") return false;
  return value === null ? null : {};
}

/** The field without its values. A dump's were sound, whatever has been written over them since. */
export function blanked(secret: KubeObject, field: "data" | "stringData"): JsonMap | null {
  const values = valueAt(secret, [field]);
  if (!isMap(values)) return null;
  const isDumped = ["uid", "resourceVersion"].some((mark) => valueAt(secret, ["metadata", mark]));
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, isDumped ? "" : standIn(value, field === "data")]),
  );
}

export const encodingErrors = (secret: KubeObject): Errors =>
  Object.entries(valueAt(secret, ["data"]) ?? {})
    .filter(([, value]) => value === NOT_BASE64)
    .map(([key]) => invalid(["data", key], "<secret contents redacted>", "illegal base64 data"));
