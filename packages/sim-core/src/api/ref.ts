// References: how objects are keyed in the store and named in every output.

import { memoByValue } from "../support/memo.ts";
import { kindNamed } from "./kinds.ts";
import type { KubeObject, OwnerReference } from "./shapes/meta.ts";

/** `Deployment/default/web`, or `Node/worker-1` for a cluster-scoped object. */
export type Ref = string;

const spell = (kind: string, namespace: string | undefined, name: string): Ref =>
  namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;

const spellingsOf = memoByValue((_kind: string) =>
  memoByValue((_name: string) => ({ namespace: undefined as string | undefined, ref: "" })),
);

/** Gives the same string again where it can, since a new one has to be hashed. Pods are too many, and too brief. */
export function makeRef(kind: string, namespace: string | undefined, name: string): Ref {
  if (kind === "Pod" || kind === "Node") return spell(kind, namespace, name);
  const latest = spellingsOf(kind)(name);
  if (latest.ref === "" || latest.namespace !== namespace) {
    latest.namespace = namespace;
    latest.ref = spell(kind, namespace, name);
  }
  return latest.ref;
}

export const refOf = ({ kind, metadata }: KubeObject): Ref => makeRef(kind, metadata.namespace, metadata.name);

export const nodeRef = (name: string): Ref => `Node/${name}`;

/** A literal needs no hashing when it is looked up. */
export function kindOfRef(ref: Ref): string {
  if (ref.startsWith("Pod/")) return "Pod";
  if (ref.startsWith("ReplicaSet/")) return "ReplicaSet";
  return ref.startsWith("Deployment/") ? "Deployment" : ref.slice(0, ref.indexOf("/"));
}

export const nameOfRef = (ref: Ref): string => ref.slice(ref.lastIndexOf("/") + 1);

export function namespaceOfRef(ref: Ref): string | undefined {
  const parts = ref.split("/");
  return parts.length === 3 ? parts[1] : undefined;
}

export function controllerOf({ metadata: { ownerReferences: owners } }: KubeObject): OwnerReference | undefined {
  return owners?.[0]?.controller ? owners[0] : owners?.find((owner) => owner.controller);
}

/** Replicas come in runs, and share their owner. */
let latest: { owner?: OwnerReference; namespace?: string; ref: Ref } = { ref: "" };

export function controllerRefOf(object: KubeObject): Ref | undefined {
  const owner = controllerOf(object);
  if (!owner) return undefined;
  const { namespace } = object.metadata;
  if (owner !== latest.owner || namespace !== latest.namespace) {
    const namespaced = kindNamed(owner.kind)?.namespaced ?? true;
    latest = { owner, namespace, ref: makeRef(owner.kind, namespaced ? namespace : undefined, owner.name) };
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
