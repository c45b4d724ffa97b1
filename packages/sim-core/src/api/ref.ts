// References: how objects are keyed in the store and named in every output.

import { memoByIdentityAndText } from "../support/memo.ts";
import { bareKind, kindNamed } from "./kinds.ts";
import type { KubeObject, OwnerReference } from "./shapes/meta.ts";

/**
 * `Deployment/default/web`, or `Node/worker-1` for a cluster-scoped object. Where two API groups have a kind of one
 * name, a custom one carries its group, as in kubectl: `Node.longhorn.io/longhorn-system/worker-1`.
 */
export type Ref = string;

export const makeRef = (kind: string, namespace: string | undefined, name: string): Ref =>
  namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;

export const refOf = ({ kind, metadata }: KubeObject): Ref => makeRef(kind, metadata.namespace, metadata.name);

export const nodeRef = (name: string): Ref => `Node/${name}`;

export const kindOfRef = (ref: Ref): string => ref.slice(0, ref.indexOf("/"));

export const nameOfRef = (ref: Ref): string => ref.slice(ref.lastIndexOf("/") + 1);

export function namespaceOfRef(ref: Ref): string | undefined {
  const parts = ref.split("/");
  return parts.length === 3 ? parts[1] : undefined;
}

export const controllerOf = ({ metadata }: KubeObject): OwnerReference | undefined =>
  metadata.ownerReferences?.find(({ controller }) => controller);

/** A text that is made once is hashed once, and these are the keys of most lookups. */
const controllerRefIn = memoByIdentityAndText((owners: readonly OwnerReference[], namespace) => {
  const owner = owners.find(({ controller }) => controller);
  const isNamespaced = owner && (kindNamed(owner.kind)?.namespaced ?? true);
  return owner && makeRef(owner.kind, isNamespaced ? namespace : undefined, owner.name);
});

export const controllerRefOf = ({ metadata: { ownerReferences, namespace = "" } }: KubeObject): Ref | undefined =>
  ownerReferences && controllerRefIn(ownerReferences, namespace);

/** What a controller puts in the `ownerReferences` of an object that it creates. */
export function ownedBy({ apiVersion, kind, metadata: { name, uid } }: KubeObject): OwnerReference {
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}

/**
 * Reads what a user typed: `deploy/web`, `StatefulSet/observability/db`, `node/worker-1`, `deployments.apps/web`.
 * A custom kind is found among `otherKinds`; anything else gives undefined.
 */
export function parseRef(text: string, otherKinds: Iterable<string> = []): Ref | undefined {
  const parts = text.split("/");
  if (parts.length < 2 || parts.length > 3 || parts.includes("")) return undefined;
  const typedKind = parts[0]!;
  const group = typedKind.slice(bareKind(typedKind).length + 1).replace(/^v\d\w*(?:\.|$)/, "");
  const known = kindNamed(bareKind(typedKind));
  const info = known && (!group || group === known.group) ? known : undefined;
  const otherNamed = (name: string) => [...otherKinds].find((other) => other.toLowerCase() === name.toLowerCase());
  const kind =
    info?.kind ?? otherNamed(typedKind) ?? (known ? `${known.kind}.${group}` : otherNamed(bareKind(typedKind)));
  if (kind === undefined) return undefined;
  if (info?.namespaced === false) return parts.length === 2 ? makeRef(kind, undefined, parts[1]!) : undefined;
  return makeRef(kind, parts.length === 3 ? parts[1] : "default", parts.at(-1)!);
}
