// References: how objects are keyed in the store and named in every output.
import { kindNamed } from "./kinds.ts";
import type { KubeObject, OwnerReference } from "./shapes/meta.ts";

/** `Deployment/default/web`, or `Node/worker-1` for a cluster-scoped object. */
export type Ref = string;

export const makeRef = (kind: string, namespace: string | undefined, name: string): Ref =>
  namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;

export const refOf = ({ kind, metadata }: KubeObject): Ref => makeRef(kind, metadata.namespace, metadata.name);

export const nodeRef = (name: string): Ref => `Node/${name}`;

/** Most references are to pods, and a literal needs no hashing when it is looked up. */
export const kindOfRef = (ref: Ref): string => (ref.startsWith("Pod/") ? "Pod" : ref.slice(0, ref.indexOf("/")));

export const nameOfRef = (ref: Ref): string => ref.slice(ref.lastIndexOf("/") + 1);

export function namespaceOfRef(ref: Ref): string | undefined {
  const parts = ref.split("/");
  return parts.length === 3 ? parts[1] : undefined;
}

export function controllerOf({ metadata: { ownerReferences: owners } }: KubeObject): OwnerReference | undefined {
  return owners?.[0]?.controller ? owners[0] : owners?.find((owner) => owner.controller);
}

/** Replicas come in runs, and a new string would have to be hashed again by each map that it is looked up in. */
let latest = { kind: "", namespace: undefined as string | undefined, name: "", ref: "/" };

export function controllerRefOf(object: KubeObject): Ref | undefined {
  const owner = controllerOf(object);
  if (!owner) return undefined;
  const { kind, name } = owner;
  const { namespace } = object.metadata;
  if (name !== latest.name || kind !== latest.kind || namespace !== latest.namespace) {
    const namespaced = kindNamed(kind)?.namespaced ?? true;
    latest = { kind, namespace, name, ref: makeRef(kind, namespaced ? namespace : undefined, name) };
  }
  return latest.ref;
}

/** What a controller puts in the `ownerReferences` of an object that it creates. */
export function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject): OwnerReference {
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}

/**
 * Reads what a user typed: `deploy/web`, `StatefulSet/observability/db`, `node/worker-1`.
 * A custom kind is found among `otherKinds`; anything else gives undefined.
 */
export function parseRef(text: string, otherKinds: Iterable<string> = []): Ref | undefined {
  const parts = text.split("/");
  if (parts.length < 2 || parts.length > 3 || parts.includes("")) return undefined;
  const typedKind = parts[0]!.split(".")[0]!;
  const info = kindNamed(typedKind);
  const kind = info?.kind ?? [...otherKinds].find((other) => other.toLowerCase() === typedKind.toLowerCase());
  if (kind === undefined) return undefined;
  if (info?.namespaced === false) return parts.length === 2 ? makeRef(kind, undefined, parts[1]!) : undefined;
  return makeRef(kind, parts.length === 3 ? parts[1] : "default", parts.at(-1)!);
}
