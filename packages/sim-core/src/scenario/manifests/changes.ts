// The doubts that come from creating, changing or deleting an object on which an unsimulated controller acts.

import { isKnownKind, SIMULATED_KINDS } from "../../api/kinds.ts";
import { kindOfRef, makeRef, refOf } from "../../api/ref.ts";
import { INPUTS_ANNOTATION, renderedFrom, whyUnrendered } from "../../api/rendered.ts";
import { SCALABLE_KINDS } from "../../api/scale.ts";
import type { HorizontalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { targetRefOf } from "../../autoscaling/targets.ts";
import { ORDER_ANNOTATION, withNumbersAsText } from "../../controllers/operators/fields.ts";
import { noticesOnQueued } from "../../controllers/queued-workloads.ts";
import type { Notice } from "../../engine/notices.ts";
import { canonicalJson, valueAt } from "../../support/json.ts";
import { noticesOnReleaseInput } from "./gitops.ts";
import { isLive } from "./live.ts";
import { contentOf, mayOwnPods, ownsPodsAmong } from "./pod-owners.ts";
import { addOnGap } from "./unmodelled.ts";

function meaningOf(object: KubeObject): string {
  const orders = Object.entries(object.metadata.annotations ?? {}).filter(
    ([key]) => ORDER_ANNOTATION.test(key) || key === INPUTS_ANNOTATION,
  );
  return canonicalJson([withNumbersAsText(contentOf(object)), Object.fromEntries(orders), renderedFrom(object)]);
}

interface Edit {
  object: KubeObject;
  how: "new" | "changed" | "deleted";
}

function onResource({ object, how }: Edit, others: () => readonly KubeObject[]): Notice[] {
  const gap = addOnGap(object);
  // A new one has had its notice since the input was read.
  if (gap) return how === "new" ? [] : [{ ...gap, impact: { effect: "any" } }];
  const hasPods = !isKnownKind(object) && ownsPodsAmong(object, others());
  if (!hasPods && !mayOwnPods(object)) return [];
  const ref = refOf(object);
  const hasTemplate = Array.isArray(valueAt(object, ["spec", "template", "spec", "containers"]));
  const effect = how === "new" && !hasPods ? "add" : "any";
  const reason = whyUnrendered(object);
  const gapText = reason ? `is not rendered: ${reason}` : "its controller is not simulated";
  const message =
    effect === "add"
      ? `${ref} is new, and ${gapText}. It may run pods, which may not fit or may displace other pods.`
      : `${ref} is ${how === "deleted" ? how : "changed"}, and ${gapText}. It may start, replace or stop pods.`;
  const id = hasTemplate ? `workload/${object.metadata.name}` : `resource/${ref}`;
  return [{ kind: "unmodelled", id, object: ref, message, impact: { effect } }];
}

function onOperatorsObject({ object, how }: Edit): Notice[] {
  if (how === "new" || !SIMULATED_KINDS.has(object.kind) || isPod(object) || object.kind === "Node") return [];
  const owner = object.metadata.ownerReferences?.find(
    ({ apiVersion, kind }) => apiVersion && !isKnownKind({ apiVersion, kind }),
  );
  if (!owner) return [];
  const [ref, ownerRef] = [refOf(object), makeRef(owner.kind, object.metadata.namespace, owner.name)];
  return [
    {
      kind: "unmodelled",
      id: `operator/${ownerRef}`,
      object: ref,
      message: `${ref} is ${how}, but ${ownerRef} owns it. Its operator may undo this, which is not simulated.`,
      impact: { effect: "change", workload: isWorkload(object) ? ref : undefined },
    },
  ];
}

function onAutoscaler({ object, how }: Edit): Notice[] {
  if (how === "deleted" || !/^(?:HorizontalPodAutoscaler|ScaledObject)$/.test(object.kind)) return [];
  const [ref, target] = [refOf(object), targetRefOf(object as HorizontalPodAutoscaler)];
  const apiVersion = String(valueAt(object, ["spec", "scaleTargetRef", "apiVersion"]) ?? "");
  // Only a custom group has a dot in it.
  if (
    SCALABLE_KINDS.includes(kindOfRef(target)) &&
    (!apiVersion.includes(".") || isKnownKind({ apiVersion, kind: kindOfRef(target) }))
  )
    return [];
  const message = `${ref} is ${how}, and scales ${target}, whose controller is not simulated. It may start or stop pods.`;
  return [{ kind: "unmodelled", id: `resource/${ref}`, object: ref, message, impact: { effect: "any" } }];
}

function onDefinition({ object, how }: Edit): Notice[] {
  if (how !== "deleted" || object.kind !== "CustomResourceDefinition") return [];
  const ref = refOf(object);
  const message = `${ref} is deleted. That deletes every resource of its kind and the pods that they own, which is not simulated.`;
  return [{ kind: "unmodelled", id: `resource/${ref}`, object: ref, message, impact: { effect: "any" } }];
}

/** What the release applies is in the input too, from the same place as before, and shows the change. */
function isCoveredByRendering(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const from = renderedFrom((after ?? before)!);
  return from !== undefined && (!before || isLive(before) || renderedFrom(before) === from);
}

/** `others` gives the rest of the cluster. A change to mere labels is none. */
export function noticesOnChange(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  others: () => readonly KubeObject[],
): Notice[] {
  if (before === after || (before && after && meaningOf(before) === meaningOf(after))) return [];
  if (isCoveredByRendering(before, after)) return [];
  const edit: Edit = { object: (after ?? before)!, how: !before ? "new" : after ? "changed" : "deleted" };
  const onReaders = noticesOnReleaseInput(edit.object, others);
  if (onReaders.length > 0) return onReaders;
  if (isKnownKind(edit.object) && !mayOwnPods(edit.object)) {
    const queued = before && after && isWorkload(after) ? noticesOnQueued(after) : [];
    return [
      ...onOperatorsObject({ ...edit, object: before ?? edit.object }),
      ...onAutoscaler(edit),
      ...onDefinition(edit),
      ...queued,
    ];
  }
  // The change may have taken away the fields that tell of pods.
  const notices = onResource(edit, others);
  return notices.length === 0 && before && after ? onResource({ ...edit, object: before }, others) : notices;
}
