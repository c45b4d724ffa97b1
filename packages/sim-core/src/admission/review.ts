// Deletions, evictions, scales, cordons and finalizer removals. Only policies and webhooks have a say in them.

import { withDefaults } from "../api/defaults/defaults.ts";
import { refOf } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { type Answer, type PolicyRequest, targetOf } from "../engine/admission-request.ts";
import type { Change, Component } from "../engine/component.ts";
import { giveNotice } from "../engine/notices.ts";
import { bindingOf } from "../engine/subresources.ts";
import type { World } from "../engine/world.ts";
import { hasText } from "../support/walk.ts";
import { decideByPolicies, invalidity } from "./decide.ts";
import { type Draft, labelOfDraft } from "./draft.ts";
import type { External } from "./external/external.ts";
import { contextOf, type Policy } from "./policies/policy.ts";
import type { Route, Router } from "./policies/routes.ts";
import { impactOnRequest, noticeOnRule } from "./policies/unmodelled.ts";
import { callOf, failsOpenWith, noteFailedCalls } from "./webhooks/calls.ts";

export type Review = (request: PolicyRequest, world: World) => Answer;

const ASKS_THE_TIME = /\b(?:time_now|time_now_utc|time_since|time\.now)\s*\(/;

function throughPolicies(request: PolicyRequest, route: Route, world: World): Draft {
  const target = targetOf(request);
  const calls = new Map(route.webhookCalls.map((group) => [group, callOf(group, target, world)]));
  const { outcomes, notices } = decideByPolicies(request, route, calls, world);
  for (const notice of notices) giveNotice(world, notice);
  const outcome = world.choose("policy-order", refOf(target), outcomes, labelOfDraft);
  noteFailedCalls(world, refOf(target), outcome, calls);
  if (outcome.refusal || outcome.object === request.object || request.subresource) return outcome;
  // A policy may have changed what cannot be changed.
  const object = withDefaults(outcome.object);
  return { ...outcome, object, refusal: invalidity(outcome, object, request) };
}

export const reviewer =
  (router: Router, external: External): Review =>
  (request, world) => {
    const { store } = world;
    const route = router.routeOfReview(request, store);
    const outcome = route.policies.length > 0 ? throughPolicies(request, route, world) : undefined;
    const refusal = outcome?.refusal ?? external.reviewAlone(request, world);
    if (!refusal) return { admitted: true, object: outcome?.object ?? request.object };
    const waitsOn = [
      ...refusal.waitsOn,
      refOf(targetOf(request)),
      "Namespace",
      ...route.reads,
      ...route.webhookCalls.flatMap(failsOpenWith),
    ];
    // A freeze ends with nothing changed.
    const transient =
      refusal.transient || refusal.fields?.some(({ object }) => hasText(store.get(object)?.spec, ASKS_THE_TIME));
    return { ...refusal, waitsOn, transient };
  };

/** The scheduler binds without asking. Where something could have stopped that, the run says so. */
export function doubtedBindings(router: Router, external: External): Component {
  function doubt(pod: Pod, world: World): void {
    const request = bindingOf(pod);
    external.reviewAlone(request, world);
    const context = contextOf(world);
    const outcomesOf = (policy: Policy) => [...policy.mutate(request, context), ...policy.validate(request, context)];
    for (const policy of router.routeOfReview(request, world.store).policies) {
      if (policy.host !== "api-server" && !router.reachesKyverno(pod)) continue;
      for (const { rule, denies, patched, result } of outcomesOf(policy)) {
        if (!denies && !patched && result !== "unmodelled") continue;
        const doing = `could stop or act on the binding of ${refOf(pod)}, which is simulated without admission`;
        giveNotice(world, noticeOnRule(policy.ref, rule, doing, impactOnRequest("change", pod)));
      }
    }
  }
  return {
    name: "doubted-bindings",
    watches: {
      Pod({ before, after }: Change<Pod>, world) {
        if (before && after && before.spec.nodeName !== after.spec.nodeName) doubt(after, world);
      },
    },
  };
}
