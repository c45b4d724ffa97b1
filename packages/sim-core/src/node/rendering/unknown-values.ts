// Values that are encrypted, or only in the cluster. A word stands in for each, which will do for a password or a host.
import { Origin, type Written } from "../../scenario/text/origin.ts";
import { isMap, type JsonMap } from "../../support/json.ts";
import { hasText } from "../../support/walk.ts";
import { digestOf, kindOf, mapAt, partOf } from "./documents.ts";
import { leavesOf } from "./origins.ts";

const UNKNOWN = /unknown-value-[\da-f]{12}/;
const ENCRYPTED = /^ENC\[AES256_GCM,/;
const PLACING_KEY =
  /replica|instances|shards|^resources$|selector|affinity|toleration|topology|^enabled$|size$|^storage$|class(?:name)?$|count$|available$|surge$|^hard$|^namespace$/i;

/** It changes when `source` does. */
export const unknownValue = (source: unknown): string => `unknown-value-${digestOf(source)}`;

/** The first field with such a value that could decide where pods go. */
export function unknownPlacingField(value: unknown): string | undefined {
  if (!hasText(value, UNKNOWN)) return undefined;
  return leavesOf({ value, origin: new Origin() })
    .map((leaf) => (UNKNOWN.test(String(leaf.value)) ? leaf.origin.path : []))
    .find((path) => !path.includes("env") && path.some((key) => PLACING_KEY.test(String(key))))
    ?.join(".");
}

export const isUnknown = (text: string): boolean => UNKNOWN.exec(text)?.[0] === text;

function withoutCiphertext(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutCiphertext);
  if (!isMap(value)) return typeof value === "string" && ENCRYPTED.test(value) ? unknownValue(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutCiphertext(inner)]));
}

/** A document that SOPS has encrypted keeps its name and its keys. Nothing is left of one whose kind is encrypted. */
export function passOverEncrypted(document: Written): Written[] {
  const { sops, ...fields } = mapAt(document.value);
  if (!isMap(sops)) return [document];
  if (ENCRYPTED.test(kindOf(document))) return [];
  const value = withoutCiphertext(fields) as JsonMap;
  if (kindOf(document) !== "Secret") return [{ ...document, value }];
  const { data: _, ...secret } = value;
  const stringData = { ...mapAt(value, "data"), ...mapAt(value, "stringData") };
  return [{ ...document, value: { ...secret, stringData } }];
}

/** The entries of a ConfigMap or a Secret, as text. */
export function entriesOf(holder: Written): Map<string, Written<string>> {
  const entries = ["data", "stringData"].flatMap((field) =>
    Object.keys(mapAt(holder.value, field)).map((key) => {
      const { value, origin } = partOf(holder, field, key);
      const isEncoded = field === "data" && kindOf(holder) === "Secret";
      const text = isEncoded ? Buffer.from(String(value), "base64").toString() : String(value ?? "");
      return [key, { value: text.includes("ENC[AES256_GCM,") ? unknownValue(text) : text, origin }] as const;
    }),
  );
  return new Map(entries);
}
