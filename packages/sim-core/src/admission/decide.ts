// A request's way through the chain, in the API server's order, up to the quota. It reads the cluster and leaves no
// trace in it, so that a decision can be kept and given again to the next replica.

import { withDefaults } from "../api/defaults/defaults.ts";
import { withLabelKeysMerged } from "../api/defaults/label-keys.ts";
import { groupOf } from "../api/kinds.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { validationErrors } from "../api/validation/validate.ts";
import { isPod } from "../api/workload.ts";
import type { AdmissionRequest, PolicyRequest } from "../engine/admission-request.ts";
import type { Notice } from "../engine/notices.ts";
import type { World } from "../engine/world.ts";
import { changesBetween } from "../support/changes.ts";
import { formatPath } from "../support/input-error.ts";
import { API_DEFAULTS, type Draft, LABEL_KEYS, written } from "./draft.ts";
import { isSameOutcome } from "./order/edits.ts";
import { coverageNotice, raceNotice } from "./order/notices.ts";
import { noticesOnPod } from "./pod-notices.ts";
import { contextOf, type Policy } from "./policies/policy.ts";
import { PolicyRun } from "./policies/policy-run.ts";
import type { PolicyGroup, Route } from "./policies/routes.ts";
import { aggregated, isRefusal, subjectOf, withPlaceholderName } from "./refusal.ts";
import type { AdmissionStep } from "./step.ts";
import type { Call } from "./webhooks/calls.ts";

const MOST_OUTCOMES = 64;
const PENDING = { phase: "Pending" } as const;

/** All that a request of one kind goes past. */
export interface AdmissionPlan {
  builtins: readonly AdmissionStep[];
  route: Route;
  /** Webhooks that other components bring. Their names sort after Kyverno's. */
  extras: readonly AdmissionStep[];
  /** How each webhook would answer; one that is absent answers. */
  calls: ReadonlyMap<PolicyGroup, Call>;
  policiesOnly: boolean;
}

export interface AdmissionDecision {
  /** Several when the order of policies matters. */
  outcomes: readonly Draft[];
  notices: readonly Notice[];
}

function mutatedBy(draft: Draft, steps: readonly AdmissionStep[], request: AdmissionRequest, world: World): Draft {
  let next = draft;
  for (const step of steps) {
    const result = step.mutate?.({ ...request, object: next.object }, world) ?? next.object;
    if (isRefusal(result)) return { ...next, refusal: result };
    next = written(next, step.name, result);
  }
  return next;
}

const defaulted = (draft: Draft) => (draft.refusal ? draft : written(draft, API_DEFAULTS, withDefaults(draft.object)));

function distinct(drafts: Draft[]): Draft[] {
  if (drafts.length < 2) return drafts;
  const isSame = (a: Draft, b: Draft) =>
    a.refusal || b.refusal ? a.refusal?.message === b.refusal?.message : isSameOutcome(a.object, b.object);
  return drafts.filter((draft, at) => drafts.findIndex((other) => other === draft || isSame(other, draft)) === at);
}

/** A webhook is called again if the object changed after it. The API server asks that of each of its own policies. */
function dueAgain({ object, called, writes }: Draft, group: PolicyGroup): readonly Policy[] {
  const willing = group.policies.filter(({ reinvoked }) => reinvoked);
  const isUnchanged = called.findLast((call) => call.group === group)?.left === object;
  if (!isUnchanged) return willing;
  const lastWriter = writes.findLast(({ source }) => source)?.source?.object;
  const wasLast = ({ ref }: Policy) => ref === lastWriter;
  return !group.webhook && group.policies.some(wasLast) ? willing.filter((policy) => !wasLast(policy)) : [];
}

/** The server starts a pod's status afresh. */
function preparedPod(pod: Pod): Pod {
  const message = "Scheduling is blocked due to non-empty scheduling gates";
  const conditions = [{ type: "PodScheduled", status: "False" as const, reason: "SchedulingGated", message }];
  return { ...pod, status: pod.spec.schedulingGates ? { phase: "Pending", conditions } : PENDING };
}

export function invalidity(draft: Draft, named: KubeObject, { oldObject }: PolicyRequest): Draft["refusal"] {
  const errors = validationErrors(named, oldObject);
  if (errors.length === 0) return undefined;
  const kind = [named.kind, groupOf(named.apiVersion)].filter(Boolean).join(".");
  const faults = aggregated(errors.map(({ message }) => message));
  const fields = errors.map(({ path }) => ({ object: subjectOf(draft.object), path }));
  const message = `${kind} "${named.metadata.name}" is invalid: ${faults}`;
  return { admitted: false, message, rule: "validation", kind: "Invalid", waitsOn: [], fields };
}

/** A refusal may be the doing of a policy that wrote the field in question. */
function withResponsibleRules(draft: Draft): Draft {
  const { refusal, writes } = draft;
  if (!refusal) return draft;
  const refused = refusal.rule === "validation" ? refusal.fields!.map(({ path }) => formatPath(path)) : [];
  if (refusal.rule === "Priority") refused.push("spec.priority", "spec.preemptionPolicy");
  const overlaps = (path: string) => refused.some((other) => other.startsWith(path) || path.startsWith(other));
  const responsible = writes.flatMap(({ source, before, after }) =>
    source && changesBetween(before, after).some(({ path }) => overlaps(formatPath(path))) ? [source] : [],
  );
  const fields = [...responsible, ...(refusal.fields ?? [])];
  return { ...draft, refusal: { ...refusal, fields } };
}

const draftOf = (object: KubeObject): Draft => ({ object, writes: [], called: [], audited: [] });

const firstOfEach = (notices: Notice[]) =>
  notices.filter(({ id }, at) => notices.findIndex((other) => other.id === id) === at);

export function decide(request: AdmissionRequest, plan: AdmissionPlan, world: World): AdmissionDecision {
  const { builtins, route, extras, policiesOnly } = plan;
  const meetsNothing = builtins.length + route.mutate.length + route.validate.length + extras.length === 0;
  return meetsNothing && !policiesOnly && !isPod(request.object)
    ? decideWithoutPlugins(request)
    : decideInFull(request, plan, world);
}

/** Most requests, such as each resize of a ReplicaSet, meet no plugin and no policy. */
function decideWithoutPlugins(request: AdmissionRequest): AdmissionDecision {
  const draft = defaulted(draftOf(request.object));
  const refusal = invalidity(draft, withPlaceholderName(draft.object), request);
  return { outcomes: [refusal ? { ...draft, refusal } : draft], notices: [] };
}

export function decideByPolicies(request: PolicyRequest, route: Route, calls: AdmissionPlan["calls"], world: World) {
  // With no steps in the plan, nothing that knows only CREATE and UPDATE sees the request.
  const plan = { builtins: [], route, extras: [], calls, policiesOnly: true };
  return decideInFull(request as AdmissionRequest, plan, world);
}

function decideInFull(request: AdmissionRequest, plan: AdmissionPlan, world: World): AdmissionDecision {
  const { builtins, route, extras, calls, policiesOnly } = plan;
  const run = new PolicyRun(request, contextOf(world), calls, !policiesOnly);
  const settled = (draft: Draft) => (policiesOnly ? draft : defaulted(draft));
  const noted = (draft: Draft, group: PolicyGroup): Draft => ({
    ...draft,
    called: [...draft.called, { group, left: draft.object }],
  });

  function throughGroups(start: Draft, policiesOf: (draft: Draft, group: PolicyGroup) => readonly Policy[]): Draft[] {
    let drafts = [start];
    for (const group of route.mutate) {
      drafts = drafts.flatMap((draft) => {
        const policies = draft.refusal ? [] : policiesOf(draft, group);
        return policies.length > 0
          ? run.mutate(draft, group, policies).map((next) => noted(settled(next), group))
          : draft;
      });
      drafts = withinBudget(distinct(drafts));
    }
    return drafts;
  }

  function withinBudget(drafts: Draft[]): Draft[] {
    if (drafts.length > MOST_OUTCOMES) run.notices.push(coverageNotice("partial", subjectOf(request.object))!);
    return drafts.slice(0, MOST_OUTCOMES);
  }

  function mutated(given: Draft): Draft[] {
    const start = mutatedBy(given, builtins, request, world);
    return throughGroups(start, (_, { policies }) => policies).flatMap((once) => {
      const draft = once.refusal || extras.length === 0 ? once : defaulted(mutatedBy(once, extras, request, world));
      if (draft.refusal || draft.object === start.object || policiesOnly) return draft;
      return throughGroups(mutatedBy(draft, builtins, request, world), dueAgain);
    });
  }

  function validated(given: Draft): Draft {
    let draft = given;
    if (isPod(draft.object) && !request.oldObject && !policiesOnly) {
      draft = written(draft, LABEL_KEYS, withLabelKeysMerged(draft.object));
      draft = { ...draft, object: preparedPod(draft.object as Pod) };
    }
    const named = withPlaceholderName(draft.object);
    const refusalBy = (steps: readonly AdmissionStep[]) =>
      steps.reduce<Draft["refusal"]>(
        (found, step) => found ?? step.validate?.({ ...request, object: named }, world),
        undefined,
      );
    let refusal = policiesOnly ? undefined : (invalidity(draft, named, request) ?? refusalBy(builtins));
    for (const group of refusal ? [] : route.validate) {
      draft = noted(run.validate(draft, group, named), group);
      refusal ??= draft.refusal;
      if (refusal && !group.webhook) break;
    }
    refusal ??= refusalBy(extras);
    return refusal ? { ...draft, refusal } : draft;
  }

  const drafts = withinBudget(distinct(mutated(settled(draftOf(request.object)))));
  const outcomes = distinct(drafts.map((draft) => (draft.refusal ? draft : validated(draft)))).map(
    withResponsibleRules,
  );
  const admitted = outcomes.find(({ refusal }) => !refusal);
  const notices = [
    ...run.notices,
    ...(admitted && !policiesOnly ? noticesOnPod(request.operation, admitted, world.store) : []),
  ];
  if (outcomes.length > 1) notices.push(raceNotice(outcomes, run.racingPolicies, subjectOf(request.object)));
  return { outcomes, notices: firstOfEach(notices) };
}
