// The admission chain: decides a request (or reuses the decision for its template), then puts the result on record.

import { isKnownKind } from "../api/kinds.ts";
import { gitOpsRequesterOf } from "../api/rendered.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { isPod } from "../api/workload.ts";
import type { AdmissionRequest, PolicyRequest, User } from "../engine/admission-request.ts";
import type { Admit } from "../engine/api.ts";
import type { Component } from "../engine/component.ts";
import { giveNotice } from "../engine/notices.ts";
import { standingRefusals } from "../engine/refused-requests.ts";
import type { World } from "../engine/world.ts";
import { entryOf } from "../support/collections.ts";
import { AdmissionCache } from "./admission-cache.ts";
import { claimResize } from "./builtin/claim-resize.ts";
import { criticalPodCheck } from "./builtin/critical-pods.ts";
import { defaultStorageClass } from "./builtin/default-storage-class.ts";
import { defaultTolerations } from "./builtin/default-tolerations.ts";
import { disabledFields } from "./builtin/disabled-fields.ts";
import { limitRanger } from "./builtin/limit-ranger.ts";
import { priority } from "./builtin/priority.ts";
import { runtimeClass } from "./builtin/runtime-class.ts";
import { serviceAccount } from "./builtin/service-account.ts";
import { decide } from "./decide.ts";
import type { Draft } from "./draft.ts";
import { labelOfDraft } from "./draft.ts";
import type { ExternalOptions } from "./external/external.ts";
import { loadExternal } from "./external/external.ts";
import { declaresHooks } from "./external/kinds.ts";
import { noteMutations } from "./mutations.ts";
import { podSecurity } from "./pod-security/plugin.ts";
import { loadEngines } from "./policies/engines.ts";
import { type PolicyGroup, type Route, Router } from "./policies/routes.ts";
import { quotaRefusal } from "./quota/check.ts";
import { quotaStatus } from "./quota/usage.ts";
import { subjectOf } from "./refusal.ts";
import { doubtedBindings, type Review, reviewer } from "./review.ts";
import type { AdmissionSettings } from "./settings.ts";
import type { AdmissionStep } from "./step.ts";
import { type Call, callOf, failsOpenWith, noteCalls } from "./webhooks/calls.ts";
import { checkInstalls } from "./webhooks/installs.ts";
import { linksComponent } from "./webhooks/link-actions.ts";

export interface AdmissionOptions extends ExternalOptions {
  settings?: AdmissionSettings;
  /** In place of that of the settings. */
  user?: User;
  /** Every object that may ever be applied. */
  objects: readonly KubeObject[];
  steps?: readonly AdmissionStep[];
  /** The policy engines alone, in one pass and without Kyverno's filters. */
  policiesOnly?: boolean;
}

export interface Admission {
  admit: Admit;
  /** As `admit`, with all that happened on the way. */
  trace(request: AdmissionRequest, world: World): Draft;
  /** Absent when the input has no policy and no webhook. */
  review?: Review;
  /** Which policies a request would go past. */
  router: Router;
  components: Component[];
}

/** In the API server's order. */
const BUILTINS = [
  disabledFields,
  limitRanger,
  serviceAccount,
  podSecurity,
  priority,
  defaultTolerations,
  defaultStorageClass,
  claimResize,
  runtimeClass,
];
const NO_SETTINGS: AdmissionSettings = { sites: {}, links: {}, installs: {}, policyCost: {} };
const NO_CALLS: ReadonlyMap<PolicyGroup, Call> = new Map();

interface KindSteps {
  builtins: AdmissionStep[];
  extras: AdmissionStep[];
  reads: string[];
}

function hasFailure(calls: ReadonlyMap<PolicyGroup, Call>): boolean {
  for (const { failure } of calls.values()) if (failure) return true;
  return false;
}

/** Throws `InputError` for a broken policy. */
export async function loadAdmission(options: AdmissionOptions): Promise<Admission> {
  const { settings = NO_SETTINGS, objects, dump, policiesOnly = false, user = settings.user } = options;
  const signed = <Request extends PolicyRequest>(request: Request): Request => {
    if (request.requester !== undefined) return request;
    const controller = request.subresource ? undefined : gitOpsRequesterOf(request.object);
    const signer = user ?? (controller && { name: controller, groups: [] });
    return signer ? { ...request, user: signer } : request;
  };
  const input = dump ? [...new Set([...dump.given, ...objects])] : objects;
  const engines = await loadEngines(input);
  const hasHooks = !policiesOnly && input.some(declaresHooks);
  const external = policiesOnly ? undefined : await loadExternal(input, options, simulated);
  const steps = [...(external ? [external.injection] : []), ...(options.steps ?? [])];
  checkInstalls(settings, objects);
  const router = new Router(engines, settings, policiesOnly);
  const dumpRouter = new Router(engines, settings, policiesOnly);
  const isTimed = Object.keys(settings.installs).length + Object.keys(settings.policyCost).length > 0;
  const stepsByKind = new Map<string, KindSteps>();
  const cache = new AdmissionCache();
  const criticalPodRefusal = criticalPodCheck(objects);

  function stepsFor(object: KubeObject): KindSteps {
    const mayBeBuiltIn = !policiesOnly && isKnownKind(object);
    return entryOf(stepsByKind, mayBeBuiltIn ? object.kind : `custom ${object.kind}`, () => {
      const builtins = mayBeBuiltIn ? BUILTINS.filter(({ kinds }) => kinds.includes(object.kind)) : [];
      const extras = steps.filter(({ kinds }) => kinds.includes(object.kind));
      return { builtins, extras, reads: ["Namespace", ...[...builtins, ...extras].flatMap(({ reads }) => reads)] };
    });
  }

  /** In the dump's own world, which has its policies as they were. */
  function simulated(pod: Pod, world: World): Pod {
    const { builtins } = stepsFor(pod);
    const route = { ...dumpRouter.routeOf(pod, world.store), validate: [] };
    const plan = { builtins, route, extras: [], calls: NO_CALLS, policiesOnly };
    return decide({ operation: "CREATE", object: pod }, plan, world).outcomes[0]!.object as Pod;
  }

  function decisionOn(request: AdmissionRequest, route: Route, calls: ReadonlyMap<PolicyGroup, Call>, world: World) {
    const { object, oldObject } = request;
    const isReusable = isPod(object) && !oldObject && !policiesOnly && !hasFailure(calls);
    const known = isReusable && cache.find(request, route, world.store);
    if (known) return known;
    const { builtins, extras, reads } = stepsFor(object);
    const decision = decide(request, { builtins, route, extras, calls, policiesOnly }, world);
    if (!isReusable || route.policies.some(({ volatile }) => volatile)) return decision;
    return cache.keep(request, route, [...reads, ...route.reads], decision, world.store);
  }

  function trace(unsigned: AdmissionRequest, world: World): Draft {
    const request = signed(unsigned);
    const { object } = request;
    const route = router.routeOf(object, world.store);
    const calls = isTimed
      ? new Map(route.webhookCalls.map((group) => [group, callOf(group, object, world)]))
      : NO_CALLS;
    const { outcomes, notices } = decisionOn(request, route, calls, world);
    for (const notice of notices) giveNotice(world, notice);
    const outcome =
      outcomes.length > 1 ? world.choose("policy-order", subjectOf(object), outcomes, labelOfDraft) : outcomes[0]!;
    if (isTimed) noteCalls(world, outcome, calls);
    noteMutations(world, outcome);
    // Outside the decision, which is reused: this rests on the state of the webhooks' own pods.
    const unanswered = external?.review({ ...request, object: outcome.object }, object, world);
    const refusal =
      outcome.refusal ??
      (policiesOnly || request.oldObject ? undefined : criticalPodRefusal(outcome.object, world)) ??
      unanswered ??
      (policiesOnly ? undefined : quotaRefusal(outcome.object, request.oldObject, world));
    if (!refusal) return outcome;
    // Whatever shaped the object, or could let it past a policy, may be what ends the refusal.
    const waitsOn = [
      ...refusal.waitsOn,
      ...stepsFor(object).reads,
      ...route.reads,
      ...route.webhookCalls.flatMap(failsOpenWith),
    ];
    const isLuck =
      !unanswered &&
      outcomes.some(
        (other) => other !== outcome && !other.refusal && !quotaRefusal(other.object, request.oldObject, world),
      );
    return { ...outcome, refusal: { ...refusal, waitsOn, transient: refusal.transient || isLuck } };
  }

  const admit: Admit = (request, world) => {
    const { object, refusal } = trace(request, world);
    return refusal ?? { admitted: true, object };
  };
  const isGuarded = external && (hasHooks || engines.kinds.length > 0);
  const review = isGuarded ? reviewer(router, external) : undefined;
  return {
    admit,
    trace,
    router,
    review: review && ((request, world) => review(signed(request), world)),
    components: [
      quotaStatus,
      linksComponent(Object.keys(settings.links)),
      ...engines.components((object) => router.reachesKyverno(object)),
      ...(isGuarded ? [standingRefusals, doubtedBindings(router, external)] : []),
    ],
  };
}
