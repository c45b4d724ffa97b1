// Which objects differ between two versions of a repository, and what a GitOps controller sends for that.

import { runsAsHook } from "../../api/hooks.ts";
import { bareKind, groupOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Notice } from "../../engine/notices.ts";
import { withNulls } from "../../scenario/manifests/nulls.ts";
import { isPolicy } from "../../scenario/manifests/relevance.ts";
import { haveSameValues } from "../../scenario/manifests/secret-digests.ts";
import { groupBy } from "../../support/collections.ts";
import { deepEqual } from "../../support/json.ts";
import type { ObjectChange } from "./result.ts";

export interface Edit extends ObjectChange {
  before?: KubeObject;
  after?: KubeObject;
}

/** The same in every API version, and whether or not a reference has to spell out the group. */
export const identityOf = ({ apiVersion, kind, metadata }: KubeObject): string =>
  [groupOf(apiVersion), bareKind(kind), metadata.namespace, metadata.name].join("/");

const isSame = (a: KubeObject, b: KubeObject) =>
  deepEqual(a, b) && deepEqual(withNulls(a), withNulls(b)) && haveSameValues(a, b);

const areSame = (a: readonly KubeObject[], b: readonly KubeObject[]) =>
  a.length === b.length && a.every((object, at) => isSame(object, b[at]!));

function noticeOnTwins(object: KubeObject): Notice {
  const ref = refOf(object);
  const message = `${ref} has several manifests, and only the last is used. Name one cluster's folder or kustomization.`;
  return { kind: "unmodelled", id: `duplicate/${ref}`, object: ref, message, impact: { effect: "delay" } };
}

/** Of two manifests for one object the last counts, as with kubectl. */
export function editsBetween(base: readonly KubeObject[], head: readonly KubeObject[]) {
  const [old, current] = [groupBy(base, identityOf), groupBy(head, identityOf)];
  const edits: Edit[] = [];
  const notices: Notice[] = [];
  for (const identity of new Set([...current.keys(), ...old.keys()])) {
    const [was = [], is = []] = [old.get(identity), current.get(identity)];
    if (areSame(was, is)) continue;
    const [before, after] = [was.at(-1), is.at(-1)];
    if (is.some((twin) => !isSame(twin, after!))) notices.push(noticeOnTwins(after!));
    else if (before && after && isSame(before, after)) continue;
    const change = !before ? "added" : after ? "changed" : "removed";
    edits.push({ object: refOf((after ?? before)!), change, before, after });
  }
  return { edits, notices };
}

/** A controller sends everything again. That matters where a policy has changed, and for the hooks of a release. */
export function objectsToApply(edits: readonly Edit[], head: readonly KubeObject[]): KubeObject[] {
  const edited = edits.map(({ before, after }) => (after ?? before)!);
  if (edited.some(isPolicy)) return [...head];
  const [objects, namespaces] = [new Set(edited), new Set(edited.map(({ metadata }) => metadata.namespace))];
  return head.filter(
    (object) => objects.has(object) || (runsAsHook(object) && namespaces.has(object.metadata.namespace)),
  );
}
