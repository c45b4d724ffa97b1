// Which fields a dumped object's last manifest had. That is kept beside the object and without values, which may be
// secret, and is only decoded for the few objects that are applied again.

import { type Ref, refOf } from "../../api/ref.ts";
import { type Schema, schemaAt, schemaOf } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { LAST_APPLIED_ANNOTATION } from "../../api/well-known.ts";
import { isMap, type JsonMap, own, parsedJson } from "../../support/json.ts";

export interface LastApplied {
  /** The manifest's outline: its keys, and the names of its list entries. Absent where the dump does not tell. */
  fields?: JsonMap;
  /** The outline is that of the manifest itself, and not inferred from managed fields. */
  isExact?: boolean;
  /** The outline may lack a `replicas` that the manifest had: whoever scales a workload takes that field over. */
  mayLackReplicas?: boolean;
  /** From a snapshot, which leaves out the fields that are not simulated. */
  isTrimmed?: boolean;
}

interface Manager {
  manager?: unknown;
  operation?: unknown;
  fieldsV1: JsonMap;
}

/** Controllers make these, and a dump has very many. */
const SELDOM_APPLIED = new Set(["Pod", "ReplicaSet", "ControllerRevision", "Node", "Event"]);
const CLIENT_SIDE_APPLIER = /^(?:kubectl-client-side-apply|helm|argocd-)/;

const records = new WeakMap<KubeObject, { annotation: unknown; managedFields: unknown }>();

/** `document` is the object as it was written, before it was tidied. */
export function rememberLastApplied(object: KubeObject, { metadata }: JsonMap): KubeObject {
  if (!isMap(metadata) || SELDOM_APPLIED.has(object.kind)) return object;
  const annotation = isMap(metadata.annotations) ? metadata.annotations[LAST_APPLIED_ANNOTATION] : undefined;
  const managedFields = annotation ? undefined : metadata.managedFields;
  if (annotation || managedFields) records.set(object, { annotation, managedFields });
  return object;
}

function outlineOf(map: JsonMap, schema: Schema | undefined): JsonMap {
  const outlined = (value: unknown, inner: Schema | undefined): unknown => {
    if (isMap(value)) return outlineOf(value, inner);
    const key = inner?.patchKeys?.[0];
    if (inner?.patchKeys && !key) return value;
    if (!key || !Array.isArray(value)) return true;
    return value.filter(isMap).map((item) => ({ ...outlineOf(item, inner?.items), [key]: item[key] }));
  };
  const given = Object.entries(map).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([field, value]) => [field, outlined(value, schemaAt(schema, field))]));
}

/** The part of `live` that a `fieldsV1` set names. A field with no members is meant whole, unless `others` wrote in it. */
function partNamedBy(set: JsonMap, live: unknown, others: readonly unknown[]): unknown {
  const members = Object.keys(set).filter((member) => member !== ".");
  if (members.length === 0) return others.some((other) => isMap(other) && Object.keys(other).length > 0) ? null : live;
  const partAt = (member: string, value: unknown) => {
    const [inner, innerOthers] = [set[member], others.map((other) => (isMap(other) ? other[member] : undefined))];
    return isMap(inner) && value !== undefined ? partNamedBy(inner, value, innerOthers) : null;
  };
  if (!Array.isArray(live)) {
    const liveAt = (member: string) => (isMap(live) ? own(live, member.slice("f:".length)) : undefined);
    return Object.fromEntries(members.map((member) => [member.slice("f:".length), partAt(member, liveAt(member))]));
  }
  return members.flatMap((member) => {
    const id = parsedJson(member.slice("k:".length));
    if (!isMap(id)) return [];
    const item = live.find((item) => isMap(item) && Object.keys(id).every((key) => item[key] === id[key]));
    return item ? [{ ...(partAt(member, item) as JsonMap), ...id }] : [];
  });
}

/** Controllers apply a few fields too, so the user's tool is taken to be the one that holds the most. */
function fromManagers(live: KubeObject, managedFields: unknown): LastApplied | undefined {
  const managers = (Array.isArray(managedFields) ? managedFields : []).filter(
    (entry): entry is Manager => isMap(entry) && isMap(entry.fieldsV1) && entry.subresource !== "status",
  );
  const sizeOf = ({ fieldsV1 }: Manager) => JSON.stringify(fieldsV1).length;
  const [applier] = managers
    .filter(({ manager, operation }) => operation === "Apply" || CLIENT_SIDE_APPLIER.test(String(manager)))
    .sort((a, b) => sizeOf(b) - sizeOf(a));
  const others = managers.filter((other) => other !== applier).map(({ fieldsV1 }) => fieldsV1);
  const part = applier && partNamedBy(applier.fieldsV1, live, others);
  return isMap(part)
    ? { fields: outlineOf(part, schemaOf(live)), mayLackReplicas: applier?.operation !== "Apply" }
    : undefined;
}

function lastAppliedOf(object: KubeObject): LastApplied {
  const { annotation, managedFields } = records.get(object) ?? {};
  const manifest = parsedJson(annotation);
  if (isMap(manifest)) return { fields: outlineOf(manifest, schemaOf(object)), isExact: true };
  return fromManagers(object, managedFields) ?? { isTrimmed: !("resourceVersion" in object.metadata) };
}

/** For each dumped object among `given` that one of `manifests` updates. */
export function lastAppliedAmong(
  given: readonly KubeObject[],
  manifests: readonly KubeObject[],
): Record<Ref, LastApplied> {
  const updated = new Set(manifests.map(refOf));
  const isDumped = (object: KubeObject) => object.metadata.uid !== undefined || records.has(object);
  const dumped = updated.size > 0 ? given.filter((object) => isDumped(object) && updated.has(refOf(object))) : [];
  return Object.fromEntries(dumped.map((object) => [refOf(object), lastAppliedOf(object)]));
}
