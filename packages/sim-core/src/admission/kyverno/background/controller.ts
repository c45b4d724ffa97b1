// Decides when generate and mutate-existing rules act. As in Kyverno, that is after the trigger has been admitted.

import { controllerOf, type Ref, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import type { Change, Component } from "../../../engine/component.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import type { JsonMap } from "../../../support/json.ts";
import { deepEqual } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import { hasText, mapsIn } from "../../../support/walk.ts";
import { OverBudget } from "../faults.ts";
import { filtersOf } from "../match.ts";
import { coversKind, isKyvernoPolicy, type KyvernoRule } from "../rules.ts";
import { matches } from "../run-rule.ts";
import { backgroundRulesIn } from "./catalog.ts";
import { generatedObjectsOf, jobsOfPolicy, jobsTouching, keyOfJob } from "./generated-objects.ts";
import { canMovePods, isEdit, runJob } from "./update-request.ts";
import { objectsOfKind } from "./writes.ts";

/** The object is kept only where it is gone, and the old one only where the rule looks at it. */
type Cause = Omit<PolicyRequest, "object"> & Partial<PolicyRequest>;

const RACING = "kyverno-background";
/** For rules that cannot move a pod, so that a proof does not try every order of their steps. */
const BOOKKEEPING = "kyverno-bookkeeping";
const AS_IF_CREATED: Cause = { operation: "CREATE" };

const pending = new Table<Cause[]>("kyverno-pending-jobs");
/** Objects that are there from the start made no request. */
const started = new Table<true>("kyverno-started", { fingerprint: false });
/** The worlds in which a job is writing at this moment. */
const writing = new WeakSet<World>();

const keyFor = (rule: KyvernoRule, trigger: Ref) =>
  keyOfJob({ trigger, policy: refOf(rule.policy), rule: rule.spec.name });
const laneOf = (rule: KyvernoRule) =>
  canMovePods(rule) || rule.spec.skipBackgroundRequests === false ? RACING : BOOKKEEPING;
const readsOldObject = memoByIdentity(({ spec }: KyvernoRule) => hasText(spec, /\boldObject\b/));

const asksForDeletion = ({ operator, value }: JsonMap) =>
  /^(?:Equals|AnyIn|AllIn|In)$/.test(String(operator)) && [value].flat().includes("DELETE");

/** A generate rule acts on a deletion only if it asks for that. */
const actsOnDeletion = memoByIdentity(
  ({ spec }: KyvernoRule) =>
    !spec.generate ||
    filtersOf(spec.match).some(({ resources }) => resources?.operations?.includes("DELETE")) ||
    [...mapsIn(spec.preconditions)].some(asksForDeletion),
);

function enqueue(world: World, lane: string, key: string, cause: Cause): void {
  const causes = pending.get(world, key) ?? [];
  if (!deepEqual(causes.at(-1), cause)) pending.set(world, key, [...causes, cause]);
  world.wake(lane, key);
}

function mayMatch(rule: KyvernoRule, request: PolicyRequest, world: World): boolean {
  try {
    return matches(rule, request, world.store);
  } catch (error) {
    // The job meets it again, and reports it.
    if (error instanceof OverBudget) return true;
    throw error;
  }
}

function coverExisting(world: World, rule: KyvernoRule): void {
  const { generate, mutate } = rule.spec;
  const { generateExisting, generateExistingOnPolicyUpdate, mutateExistingOnPolicyUpdate } = rule.settings;
  const isAsked = generate
    ? (generate.generateExisting ?? generateExistingOnPolicyUpdate ?? generateExisting)
    : (mutate?.mutateExistingOnPolicyUpdate ?? mutateExistingOnPolicyUpdate);
  for (const object of isAsked ? [...rule.kinds].flatMap((kind) => objectsOfKind(world.store, kind)) : []) {
    const operation = (["CREATE", "UPDATE"] as const).find((operation) => mayMatch(rule, { operation, object }, world));
    if (operation) enqueue(world, laneOf(rule), keyFor(rule, refOf(object)), { operation });
  }
}

function onPolicyChange({ ref, before, after }: Change<KubeObject>, world: World): void {
  if (deepEqual(before?.spec, after?.spec)) return;
  for (const key of jobsOfPolicy(world, ref)) enqueue(world, RACING, key, AS_IF_CREATED);
  for (const rule of backgroundRulesIn(world)) if (rule.policy === after) coverExisting(world, rule);
}

function onTriggerChange(rule: KyvernoRule, { ref, before, after, object }: Change<KubeObject>, world: World): void {
  const key = keyFor(rule, ref);
  const owner = before ? undefined : controllerOf(object);
  const cause: Cause = {
    operation: after ? (before ? "UPDATE" : "CREATE") : "DELETE",
    object: after ? undefined : object,
    oldObject: readsOldObject(rule) ? before : undefined,
    requester: owner && `${owner.kind.toLowerCase()}-controller`,
  };
  if ((after || actsOnDeletion(rule)) && mayMatch(rule, { ...cause, object }, world))
    enqueue(world, laneOf(rule), key, cause);
  else if (generatedObjectsOf(world, key).length > 0) enqueue(world, laneOf(rule), key, AS_IF_CREATED);
}

function step(key: string, world: World): void {
  const causes = pending.get(world, key) ?? [];
  pending.delete(world, key);
  writing.add(world);
  for (const cause of causes) runJob(world, key, cause);
  writing.delete(world);
}

export function backgroundComponents(sees: (object: KubeObject) => boolean): Component[] {
  const onChange = (change: Change<KubeObject>, world: World) => {
    const { ref, before, after, object } = change;
    const background = backgroundRulesIn(world);
    const isPolicy = isKyvernoPolicy(object);
    if ((background.length === 0 && !isPolicy) || !started.get(world, "")) return;
    if (isPolicy) onPolicyChange(change, world);
    const isOwnWrite = writing.has(world);
    const touching = isOwnWrite || !before ? [] : jobsTouching(world, ref);
    const triggered = background.filter(
      (rule) => coversKind(rule, object.kind) && (!isOwnWrite || rule.spec.skipBackgroundRequests === false),
    );
    if (touching.length + triggered.length === 0 || (before && after && !isEdit(before, after)) || !sees(object))
      return;
    for (const key of touching) enqueue(world, RACING, key, AS_IF_CREATED);
    for (const rule of triggered) if (rule.settings.admission !== false) onTriggerChange(rule, change, world);
  };
  const start = (world: World) => {
    started.set(world, "", true);
    for (const rule of backgroundRulesIn(world)) coverExisting(world, rule);
  };
  return [
    { name: RACING, watches: { "*": onChange }, start, step },
    { name: BOOKKEEPING, immediate: true, step },
  ];
}
