// Which of the given objects take part in the simulation, and what to say about the others.

import { isGatekeeperPolicy } from "../../admission/external/kinds.ts";
import { hookOf, isStagedHook, runsAsHook } from "../../api/hooks.ts";
import { bareKind, groupOf, isKnownKind, pluralOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject, Typed } from "../../api/shapes/meta.ts";
import { isDefaultQueue } from "../../controllers/queued-workloads.ts";
import type { Notice } from "../../engine/notices.ts";
import { groupBy } from "../../support/collections.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { counted, listed } from "../../support/phrases.ts";
import { hasText, textsIn, valuesOfField } from "../../support/walk.ts";
import { isGitOpsObject } from "./gitops.ts";
import { isLive } from "./live.ts";

const isNewHook = (object: KubeObject) => object.metadata.uid === undefined && hookOf(object) !== undefined;

/** That of a test, a rollback or a deletion. */
const isIdleHook = (object: KubeObject) => isNewHook(object) && !isStagedHook(object);

const isKyverno = ({ apiVersion }: Typed) => /(?:^|\.)kyverno\.io$/.test(groupOf(apiVersion));

export const isPolicy = (object: Typed): boolean =>
  (isKyverno(object) && object.kind.includes("Policy")) ||
  isGatekeeperPolicy(object) ||
  (isKnownKind(object) && groupOf(object.apiVersion) === "admissionregistration.k8s.io");

const tally = (objects: readonly KubeObject[], nameOf: (object: KubeObject) => string) =>
  listed(
    [...groupBy(objects, nameOf)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([name, { length }]) => `${length} ${name}`),
    6,
  );

/** Leaves out the hooks that no install or upgrade runs, and those whose name another manifest has. */
export function withoutUnplayedHooks(objects: readonly KubeObject[], unplayed: Set<KubeObject>): KubeObject[] {
  const hooks = objects.filter(isNewHook);
  for (const hook of hooks.filter(isIdleHook)) unplayed.add(hook);
  if (hooks.length > 0) {
    const manifests = objects.filter((object) => !isLive(object) && !unplayed.has(object));
    for (const twins of groupBy(manifests, refOf).values()) {
      const kept = twins.findLast((twin) => !isNewHook(twin)) ?? twins.at(-1);
      for (const twin of twins) if (twin !== kept && isNewHook(twin)) unplayed.add(twin);
    }
  }
  return objects.filter((object) => !unplayed.has(object));
}

function rulesOfWebhooks(configuration: KubeObject): unknown {
  const webhooks = valueAt(configuration, ["webhooks"]);
  return Array.isArray(webhooks) && webhooks.map((webhook) => webhook?.rules);
}

/** Tells whether an object of a kind that is not simulated can still matter: to a policy, as an owner, or to a step. */
export function relevanceAmong(objects: readonly KubeObject[], mentions: unknown): (object: KubeObject) => boolean {
  let words: Set<string> | undefined;
  const wordsUsed = () => {
    const owners = objects.flatMap(({ metadata }) =>
      Array.isArray(metadata.ownerReferences) ? metadata.ownerReferences : [],
    );
    const readers = objects.filter((object) => isPolicy(object) || /Autoscaler$|^ScaledObject$/.test(object.kind));
    const parts = [
      readers.map((reader) => reader.spec ?? rulesOfWebhooks(reader)),
      mentions,
      owners.map((owner) => owner?.kind),
    ];
    const matchesAnyKind = hasText(
      [valuesOfField(parts, "kinds"), valuesOfField(parts, "resources").filter((one) => !isMap(one))],
      /\*/,
    );
    return new Set([
      ...[...new Set(textsIn(parts))].flatMap((text) => text.match(/\w+/g) ?? []),
      matchesAnyKind ? "*" : "",
    ]);
  };
  return (object) => {
    if (isKnownKind(object) || isPolicy(object) || isDefaultQueue(object) || isGitOpsObject(object)) return true;
    words ??= wordsUsed();
    return (
      words.has(bareKind(object.kind)) ||
      words.has(pluralOf(bareKind(object.kind))) ||
      (words.has("*") && !object.metadata.uid)
    );
  };
}

export function noticesOnLeftOut(leftOut: readonly KubeObject[]): Notice[] {
  const hooks = leftOut.filter(isIdleHook);
  const others = leftOut.filter((object) => !isNewHook(object));
  const notices = leftOut
    .filter((object) => runsAsHook(object) && !isIdleHook(object))
    .map(refOf)
    .map((ref): Notice => {
      const message = `The hook ${ref} shares its name with another manifest, and only one of them is played.`;
      return { kind: "unmodelled", id: `hook/${ref}`, object: ref, message, impact: { effect: "add" } };
    });
  if (hooks.length > 0) {
    const message = `Left out ${counted(hooks.length, "hook")} that no install or upgrade runs: ${listed(hooks.map(refOf))}.`;
    notices.push({ kind: "assumption", id: "input/helm-hooks", message });
  }
  if (others.length > 0) {
    const message = `Ignored ${counted(others.length, "object")} of unknown kinds: ${tally(others, ({ kind }) => kind)}.`;
    notices.push({ kind: "assumption", id: "input/ignored-kinds", message });
  }
  return notices;
}
