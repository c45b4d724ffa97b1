// What an expectation is about.
import * as z from "zod";
import { refField, selectorField } from "../api/field-schemas.ts";
import { controllerRefOf, type Ref, refOf } from "../api/ref.ts";
import { matchesSelector } from "../api/selector.ts";
import { formatSelector } from "../api/selector-text.ts";
import type { KubeObject, LabelSelector } from "../api/shapes/meta.ts";
import { isPod, isWorkload, templateOf } from "../api/workload.ts";
import { workloadOf } from "../engine/ownership.ts";
import type { World } from "../engine/world.ts";
import { listed } from "../support/phrases.ts";
import { isReplacement, owedReplacements } from "./replacements.ts";

export type Target =
  | { by: "ref"; ref: Ref }
  | { by: "all"; except: readonly Ref[] }
  | { by: "selector"; selector: LabelSelector; namespace?: string }
  | { by: "evicted" };

const MEND =
  "Write a reference such as deployment/web or statefulset/shop/db, all, { all: true, except }, { selector, namespace } or { evicted: true }.";

const targetMap = z.strictObject({
  all: z.literal(true).optional(),
  except: z.array(refField).optional(),
  selector: selectorField.optional(),
  namespace: z.string().optional(),
  evicted: z.literal(true).optional(),
});

export const targetField = z.union([z.string(), targetMap]).transform((input, context): Target => {
  if (input === "all") return { by: "all", except: [] };
  if (typeof input === "string") {
    const ref = refField.safeParse(input).data;
    if (ref !== undefined) return { by: "ref", ref };
  } else if (input.all || input.except) {
    const { all, except = [], ...others } = input;
    if (all && Object.values(others).every((field) => field === undefined)) return { by: "all", except };
  } else {
    const { selector, namespace, evicted } = input;
    if (evicted && !selector && !namespace) return { by: "evicted" };
    if (!evicted && (selector || namespace)) return { by: "selector", selector: selector ?? {}, namespace };
  }
  const what = typeof input === "string" ? JSON.stringify(input) : "this";
  context.addIssue({ code: "custom", message: `${what} is not a target\n${MEND}` });
  return z.NEVER;
});

export function describeTarget(target: Target): string {
  if (target.by === "ref") return target.ref;
  if (target.by === "all") return `every workload${target.except.length > 0 ? ` but ${listed(target.except)}` : ""}`;
  if (target.by === "evicted") return "the replacements of evicted pods";
  const labels = formatSelector(target.selector);
  return `pods${labels && ` with ${labels}`}${target.namespace ? ` in ${target.namespace}` : ""}`;
}

/** The user has said which pods are meant, so their absence is no pass. */
export const isNamed = (target: Target): boolean => target.by === "ref" || target.by === "selector";

/** Whether the target names this very object, by reference or by its own or its template's labels. */
export function names(target: Target, object: KubeObject): boolean {
  if (target.by === "ref") return refOf(object) === target.ref;
  if (target.by !== "selector" || !(isPod(object) || isWorkload(object))) return false;
  const { namespace, labels } = object.metadata;
  return (
    (target.namespace ?? namespace) === namespace &&
    (matchesSelector(target.selector, labels) ||
      (isWorkload(object) && matchesSelector(target.selector, templateOf(object).metadata?.labels)))
  );
}

/** Whether the object is the target, or a part of it: one of its pods, one of its ReplicaSets. */
export function covers(target: Target, object: KubeObject, world: World): boolean {
  switch (target.by) {
    case "all":
      if (!isPod(object) && !isWorkload(object)) return false;
      return target.except.length === 0 || !target.except.includes(workloadOf(world.store, object));
    case "evicted": {
      if (isPod(object)) return isReplacement(world, refOf(object));
      const workload = workloadOf(world.store, object);
      return owedReplacements(world).some((owed) => owed.workload === workload);
    }
    case "ref":
      return [refOf(object), controllerRefOf(object), workloadOf(world.store, object)].includes(target.ref);
    case "selector": {
      if (names(target, object)) return true;
      // Not by the workload's template: during a rollout its older pods may have other labels.
      const workload = world.store.get(workloadOf(world.store, object));
      if (!workload || !isWorkload(workload)) return false;
      const { namespace, labels } = workload.metadata;
      return (target.namespace ?? namespace) === namespace && matchesSelector(target.selector, labels);
    }
  }
}

/** The part of the target that is judged by itself: a workload under `all`, otherwise the whole of it. */
export const subjectOf = (target: Target, object: KubeObject, world: World): string =>
  target.by === "all" ? workloadOf(world.store, object) : describeTarget(target);
