// Which of the given objects take part in the simulation, and what to say about the others.
import type { Notice } from "../../engine/notices.ts";
import { groupBy } from "../../objects/collections.ts";
import { groupOf, isKnownKind, kindNamed, pluralOf } from "../../objects/kinds.ts";
import { counted, listed } from "../../objects/phrases.ts";
import { refOf } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";

const isHelmHook = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.["helm.sh/hook"] !== undefined && metadata.uid === undefined;

const isKyverno = ({ apiVersion }: KubeObject) => /(?:^|\.)kyverno\.io$/.test(groupOf(apiVersion));

export const isPolicy = (object: KubeObject): boolean =>
  (isKyverno(object) && object.kind.includes("Policy")) ||
  (isKnownKind(object) && groupOf(object.apiVersion) === "admissionregistration.k8s.io");

/** Longhorn's `Node` would take the place of the real one. */
const isNamesake = (object: KubeObject) =>
  !isKnownKind(object) && !isPolicy(object) && kindNamed(object.kind)?.kind === object.kind;

const tally = (objects: readonly KubeObject[], nameOf: (object: KubeObject) => string) =>
  listed(
    [...groupBy(objects, nameOf)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([name, { length }]) => `${length} ${name}`),
    6,
  );

/** Leaves out Helm hooks, and custom resources that have a known kind's name. */
export function withoutStrays(objects: readonly KubeObject[], strays: Set<KubeObject>): KubeObject[] {
  for (const object of objects) if (isHelmHook(object) || isNamesake(object)) strays.add(object);
  return objects.filter((object) => !strays.has(object));
}

/** Tells whether an object of a kind that is not simulated can still matter: to a policy, as an owner, or to a step. */
export function relevanceAmong(objects: readonly KubeObject[], mentions: unknown): (object: KubeObject) => boolean {
  let words: Set<string> | undefined;
  const wordsUsed = () => {
    const owners = objects.flatMap(({ metadata }) =>
      Array.isArray(metadata.ownerReferences) ? metadata.ownerReferences : [],
    );
    const readers = objects.filter((object) => isPolicy(object) || /Autoscaler$|^ScaledObject$/.test(object.kind));
    const text = JSON.stringify([
      readers.map(({ spec }) => spec),
      mentions,
      [...new Set(owners.map((owner) => owner?.kind))],
    ]);
    return new Set([...(text.match(/\w+/g) ?? []), /"(?:kinds|resources)":\[[^\]]*"[^"]*\*/.test(text) ? "*" : ""]);
  };
  return (object) => {
    if (isKnownKind(object) || isPolicy(object)) return true;
    words ??= wordsUsed();
    return words.has(object.kind) || words.has(pluralOf(object.kind)) || (words.has("*") && !object.metadata.uid);
  };
}

export function noticesOnLeftOut(leftOut: readonly KubeObject[]): Notice[] {
  const hooks = leftOut.filter(isHelmHook);
  const others = leftOut.filter((object) => !isHelmHook(object));
  const kindOf = (object: KubeObject) =>
    isNamesake(object) ? `${object.kind}.${groupOf(object.apiVersion)}` : object.kind;
  const notices: Notice[] = [];
  if (hooks.length > 0) {
    const message = `Left out ${counted(hooks.length, "Helm hook")}: ${listed(hooks.map(refOf))}.`;
    notices.push({ kind: "assumption", id: "input/helm-hooks", message });
  }
  if (others.length > 0) {
    const message = `Ignored ${counted(others.length, "object")} of unknown kinds: ${tally(others, kindOf)}.`;
    notices.push({ kind: "assumption", id: "input/ignored-kinds", message });
  }
  return notices;
}
