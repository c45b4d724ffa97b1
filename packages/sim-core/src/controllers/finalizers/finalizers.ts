// Stands for every controller that removes a finalizer from an object that is being deleted.

import { withMetadata } from "../../api/edits.ts";
import { DO_NOT_DISRUPT_ANNOTATION, KARPENTER_FINALIZER } from "../../api/karpenter-names.ts";
import { holdsNode, isActive, isTerminating } from "../../api/pod/state.ts";
import { controllerRefOf, makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { claimRefsOf } from "../../api/storage/claims.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { finishDeletion, reviewUpdate } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice, type Impact } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StandingRefusal } from "../../engine/refused-requests.ts";
import { liftRefusal, standRefused } from "../../engine/refused-requests.ts";
import { CONTROLLER_BACKOFF } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { isTracked, TRACKING_FINALIZER } from "../job/tracking.ts";
import { hasKubelet, heldByKarpenter } from "../nodes/liveness.ts";
import { NAMESPACE_FINALIZER, SIMULATED_FINALIZERS } from "./built-in.ts";
import { FINALIZER_CONTROLLER, isHeldByFinalizers } from "./held.ts";
import { isWellKnownFinalizer } from "./well-known.ts";

/** Deleted objects that wait for nothing but their finalizers. */
const held = new Table<true>("held-by-finalizers", { followsObject: true });
/** The input shows these past their deadline, so whoever should remove their finalizers does not. */
const overdue = new Table<true>("overdue-deletions", { followsObject: true });

function finalizersOf(world: World, object: KubeObject): string[] {
  const given = object.metadata.finalizers ?? [];
  if (isPod(object) && isTracked(world, object) && !held.get(world, refOf(object)))
    return [...new Set([...given, TRACKING_FINALIZER])];
  if (isTerminating(object) || isPod(object)) return given;
  const implied = [...SIMULATED_FINALIZERS].filter(([, { impliedOn }]) => impliedOn === object.kind);
  return [...new Set([...given, ...implied.map(([name]) => name)])];
}

function impactOf(world: World, object: KubeObject): Impact {
  if (isPod(object) || isWorkload(object)) return { effect: "change", workload: workloadOf(world.store, object) };
  return { effect: object.kind === "Node" ? "any" : "change" };
}

function doubt(world: World, object: KubeObject, name: string, unknown: string): void {
  const [ref, impact] = [refOf(object), impactOf(world, object)];
  const message = `${ref} is deleted and has the finalizer ${name}. ${unknown}`;
  giveNotice(world, { kind: "unmodelled", id: `finalizer/${name}`, object: impact.workload ?? ref, message, impact });
}

const UNKNOWN_CONTROLLER =
  "simsched does not know whether a controller removes it. If one does, assume this id; if not, list it in settings.stuckFinalizers.";

function doubtProtectedPods(world: World, node: KubeObject): void {
  const isProtected = world.store
    .podsOn(node.metadata.name)
    .some((pod) => isActive(pod) && pod.metadata.annotations?.[DO_NOT_DISRUPT_ANNOTATION] !== undefined);
  if (!isProtected || heldByKarpenter.get(world, refOf(node)) !== undefined) return;
  doubt(world, node, KARPENTER_FINALIZER, "Karpenter may wait for its do-not-disrupt pods; here they are evicted.");
}

function isOverdue(world: World, object: KubeObject): boolean {
  const { deletionTimestamp, finalizers } = object.metadata;
  if (!deletionTimestamp || !finalizers || world.wiring.calendar.instantOf(deletionTimestamp) > 0) return false;
  // On a node that is down, the finalizer has not had its turn.
  return !isPod(object) || !holdsNode(object) || hasKubelet(world, refOf(object), object.spec.nodeName!);
}

/** Those whose finalizers may be waiting for this object to go. */
function waitersFor(object: KubeObject): (Ref | undefined)[] {
  const { namespace } = object.metadata;
  const claims = isPod(object) ? claimRefsOf(object) : [];
  return [controllerRefOf(object), namespace && makeRef("Namespace", undefined, namespace), ...claims];
}

function wakeIfHeld(world: World, ref: Ref | undefined): void {
  if (ref && held.get(world, ref)) world.wake(FINALIZER_CONTROLLER, ref);
}

function onChange({ ref, before, after, object }: Change<KubeObject>, world: World): void {
  if (!after) {
    if (held.size(world) > 0) for (const waiter of waitersFor(object)) wakeIfHeld(world, waiter);
  } else if (isTerminating(after)) {
    if (isHeldByFinalizers(after) && !held.get(world, ref)) held.set(world, ref, true);
    wakeIfHeld(world, ref);
    if (!before && world.isLoading) overdue.set(world, ref, true);
  }
}

/** Each controller removes its own with an update, and one that is refused stays. */
function afterRemovals(world: World, object: KubeObject, all: string[], holding: readonly string[]): string[] {
  const [ref, { deletionTimestamp = world.timestamp }] = [refOf(object), object.metadata];
  const having = (names: string[]) =>
    withMetadata(object, { deletionTimestamp, finalizers: names.length > 0 ? names : undefined });
  let [left, refused]: [string[], StandingRefusal?] = [all];
  for (const name of all.filter((one) => !holding.includes(one))) {
    const others = left.filter((other) => other !== name);
    const requester = SIMULATED_FINALIZERS.get(name)?.requester ?? name.split("/")[0];
    const answer =
      name === NAMESPACE_FINALIZER ? undefined : reviewUpdate(world, having(others), having(left), requester);
    if (!answer || answer.admitted) left = others;
    else refused ??= { what: `The removal of the finalizer ${name} from ${ref}`, refusal: answer };
  }
  if (refused) standRefused(world, FINALIZER_CONTROLLER, ref, refused, CONTROLLER_BACKOFF);
  else liftRefusal(world, FINALIZER_CONTROLLER, ref);
  return left;
}

/** Nothing removes those that are `stuck`. `assume` holds the ids of unknown ones whose controllers do their work. */
export function finalizerController(stuck: readonly string[], assume: readonly string[]): Component {
  function holds(world: World, object: KubeObject, name: string): boolean {
    if (stuck.includes(name)) return true;
    const simulated = SIMULATED_FINALIZERS.get(name);
    if (name === KARPENTER_FINALIZER && object.kind === "Node") doubtProtectedPods(world, object);
    if (simulated) return simulated.holds(world, object);
    if (overdue.get(world, refOf(object))) return true;
    if (isWellKnownFinalizer(name)) return false;
    doubt(world, object, name, UNKNOWN_CONTROLLER);
    return !assume.includes(`finalizer/${name}`);
  }

  return {
    name: FINALIZER_CONTROLLER,
    immediate: true,
    watches: { "*": onChange },
    onEvent({ reason, object }, world) {
      if (reason === "DrainFinished" || reason === "DrainAbandoned") wakeIfHeld(world, object);
    },
    start(world) {
      for (const [ref] of overdue.rows(world)) if (!isOverdue(world, world.store.get(ref)!)) overdue.delete(world, ref);
    },
    finalizersHolding(object, world) {
      const all = finalizersOf(world, object);
      const holding = all.filter((name) => holds(world, object, name));
      return world.wiring.review && holding.length < all.length ? afterRemovals(world, object, all, holding) : holding;
    },
    step(ref, world) {
      const object = world.store.get(ref);
      if (!object || !held.get(world, ref)) return;
      for (const name of object.metadata.finalizers ?? []) {
        const simulated = stuck.includes(name) ? undefined : SIMULATED_FINALIZERS.get(name);
        if (simulated?.holds(world, object)) simulated.act?.(world, object);
      }
      finishDeletion(world, ref);
    },
  };
}
