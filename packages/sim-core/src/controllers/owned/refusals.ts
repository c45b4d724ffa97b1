// What a controller does when the API server refuses it: say so, retry, and remember why for the report.

import type { Refusal } from "../../api/admission.ts";
import type { Ref } from "../../api/ref.ts";
import { traitsOf } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { refusalDetails, refusalText } from "../../engine/refused-requests.ts";
import { CONTROLLER_BACKOFF, forgetRetry, retryLater } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

export interface RefusedRequest {
  /** Completes "... is refused": `Its pod`. */
  what: string;
  refusal: Refusal;
  /** It is not about a new pod. */
  keepsPods?: boolean;
}

/** Of requests that were all made: the first refusal stands for the others, and waits on what any of them does. */
export function together(answers: readonly (RefusedRequest | undefined)[]): RefusedRequest | undefined {
  const refused = answers.filter((answer) => answer !== undefined);
  if (refused.length < 2) return refused[0];
  return {
    ...refused[0]!,
    refusal: { ...refused[0]!.refusal, waitsOn: refused.flatMap(({ refusal }) => refusal.waitsOn) },
  };
}

const standing = new Table<RefusedRequest>("refusals", { followsObject: true, fingerprint: false });

/** Ends a reconcile: with a refusal it is retried, without one any earlier refusal is forgotten. */
export function concludeSync(world: World, component: string, ref: Ref, refused: RefusedRequest | undefined): void {
  if (refused) {
    standing.set(world, ref, refused);
    // A Deployment that cannot write its ReplicaSet has no event of Kubernetes' for it.
    const message = `${refused.what} is refused: ${refused.refusal.message}`;
    if (traitsOf(ref)?.makes === "ReplicaSet")
      world.report({ type: "Note", reason: "ReplicaSetRefused", object: ref, message });
    retryLater(world, component, ref, CONTROLLER_BACKOFF, refused.refusal);
  } else {
    standing.delete(world, ref);
    forgetRetry(world, component, ref);
  }
}

export const isRefused = (world: World, controller: Ref): boolean => standing.get(world, controller) !== undefined;

export function reportFailedCreate(world: World, controller: Ref, refusal: Refusal, message: string): void {
  world.report({ type: "Warning", reason: "FailedCreate", object: controller, message, detail: refusal });
}

function blockerOf(world: World, ref: Ref, { what, refusal, keepsPods }: RefusedRequest): Blocker {
  const controller = world.store.get(ref);
  return {
    workload: controller ? workloadOf(world.store, controller) : ref,
    problem: "refused",
    summary: refusalText(what, refusal),
    details: refusalDetails(refusal),
    rules: [refusal.rule],
    kinds: [refusal.kind],
    fields: refusal.fields,
    requested: refusal.requested,
    keepsPods,
  };
}

export const refusals: Component = {
  name: "refusals",
  blockers: (world) => standing.rows(world).map(([ref, refused]) => blockerOf(world, ref, refused)),
};
