// Parsed documents, before they are checked as manifests. Any field may be missing or of the wrong type.
import { createHash } from "node:crypto";
import { UNRENDERED_ANNOTATION, UNRENDERED_TYPE } from "../../api/rendered.ts";
import type { Origin, Written } from "../../scenario/text/origin.ts";
import { type FieldPath, InputError } from "../../support/input-error.ts";
import { canonicalJson, isMap, type JsonMap, valueAt } from "../../support/json.ts";

/** The repository is not at fault: a program, a chart or the network is missing. The message says which. */
export class CannotRender extends InputError {}

export function textAt(value: unknown, ...path: FieldPath): string | undefined {
  const found = valueAt(value, path);
  return (typeof found === "string" && found !== "") || typeof found === "number" ? String(found) : undefined;
}

export function mapAt(value: unknown, ...path: FieldPath): JsonMap {
  const found = valueAt(value, path);
  return isMap(found) ? found : {};
}

export const partOf = ({ value, origin }: Written, ...path: FieldPath): Written => ({
  value: valueAt(value, path),
  origin: origin.at(...path),
});

export function itemsAt(written: Written, ...path: FieldPath): Written[] {
  const list = partOf(written, ...path);
  return Array.isArray(list.value) ? list.value.map((_, at) => partOf(list, at)) : [];
}

export const kindOf = ({ value }: Written): string => textAt(value, "kind") ?? "";
export const nameOf = ({ value }: Written): string => textAt(value, "metadata", "name") ?? "";
export const namespaceOf = ({ value }: Written): string | undefined => textAt(value, "metadata", "namespace");
export const apiGroupOf = ({ value }: Written): string => /^(.*)\//.exec(textAt(value, "apiVersion") ?? "")?.[1] ?? "";
export const isFromCluster = ({ value }: Written): boolean => textAt(value, "metadata", "uid") !== undefined;

export const identityOf = (document: Written): string =>
  [apiGroupOf(document), kindOf(document), namespaceOf(document), nameOf(document)].join("/");

export const digestOf = (value: unknown): string =>
  createHash("sha256").update(canonicalJson(value)).digest("hex").slice(0, 12);

function withMetadata(document: Written, fields: JsonMap): Written {
  const { value, origin } = document;
  return isMap(value)
    ? { value: { ...value, metadata: { ...mapAt(value, "metadata"), ...fields } }, origin }
    : document;
}

export const withEntries = (document: Written, field: "labels" | "annotations", entries: JsonMap): Written =>
  Object.keys(entries).length === 0
    ? document
    : withMetadata(document, { [field]: { ...mapAt(document.value, "metadata", field), ...entries } });

/** The reader takes it off again where it knows that the kind has none. */
export const withDefaultNamespace = (document: Written, namespace: string | undefined): Written =>
  !namespace || namespaceOf(document) || /^(?:Cluster[A-Z]|Namespace$)/.test(kindOf(document))
    ? document
    : withMetadata(document, { namespace });

/** `inputs` is all that decides what is missing, so that a change to it is a change to this object. */
export function standIn(name: string, why: string, inputs: unknown, origin: Origin): Written {
  const words = name.toLowerCase().match(/[a-z\d]+/g) ?? [];
  const metadata = { name: words.join("-").slice(0, 200), annotations: { [UNRENDERED_ANNOTATION]: why } };
  return { value: { ...UNRENDERED_TYPE, metadata, spec: { inputs: digestOf(inputs) } }, origin };
}
