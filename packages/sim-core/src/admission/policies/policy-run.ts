// The part that policies play in one request.

import type { Refusal } from "../../api/admission.ts";
import { namespaceOfRef } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { shapeProblems } from "../../api/validation/shape.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import type { Notice } from "../../engine/notices.ts";
import { describeProblem } from "../../support/input-error.ts";
import { deepEqual } from "../../support/json.ts";
import { type Draft, written } from "../draft.ts";
import { coverageNotice } from "../order/notices.ts";
import { type PolicyStep, searchOrders } from "../order/search.ts";
import { subjectOf } from "../refusal.ts";
import type { Call } from "../webhooks/calls.ts";
import { isFilteredBy } from "../webhooks/installs.ts";
import { denialBy, type RuleFailure, ruleNameOf } from "./denials.ts";
import type { Phase, Policy, PolicyContext } from "./policy.ts";
import { userInfoOf } from "./request-view.ts";
import type { PolicyGroup } from "./routes.ts";
import { impactOnRequest, noticeOnUnevaluated } from "./unmodelled.ts";

const isFault = ({ result }: RuleFailure) => result === "fail" || result === "error";
const denies = (finding: RuleFailure) => finding.denies === true && isFault(finding);
const isAudited = (finding: RuleFailure) => !finding.denies && isFault(finding);

/** The API server cannot read back a patched object whose types are wrong. */
function unreadable({ object, writes }: Draft, given: KubeObject, checksShape: boolean): Refusal | undefined {
  const isSameThing = object.kind === given.kind && object.metadata?.namespace === given.metadata.namespace;
  const [problem] = checksShape ? shapeProblems(object) : [];
  if (!problem && (isSameThing || !checksShape)) return undefined;
  const { rule, source } = writes.at(-1)!;
  const fault = problem
    ? describeProblem({ path: problem.path, message: problem.message })
    : "its kind or namespace changed";
  const message = `Internal error occurred: the object is unreadable once patched: ${fault}`;
  return { admitted: false, message, rule, kind: "Policy", waitsOn: [], fields: source && [source] };
}

export class PolicyRun {
  readonly notices: Notice[] = [];
  /** The policies whose order mattered. */
  readonly racingPolicies = new Set<Policy>();
  readonly #request: PolicyRequest;
  readonly #context: PolicyContext;
  readonly #calls: ReadonlyMap<PolicyGroup, Call>;
  readonly #checksShape: boolean;

  constructor(
    request: PolicyRequest,
    context: PolicyContext,
    calls: ReadonlyMap<PolicyGroup, Call>,
    checksShape: boolean,
  ) {
    this.#request = request;
    this.#context = context;
    this.#calls = calls;
    this.#checksShape = checksShape;
  }

  /** One draft for each distinct outcome. Cluster-wide policies go before those of the namespace. */
  mutate(draft: Draft, group: PolicyGroup, policies: readonly Policy[]): Draft[] {
    const unanswered = this.#unanswered(draft, group);
    if (unanswered) return [unanswered];
    const isLocal = ({ ref }: Policy) => namespaceOfRef(ref) !== undefined;
    return this.#inAnyOrder(
      draft,
      group,
      policies.filter((policy) => !isLocal(policy)),
    )
      .flatMap((next) => (next.refusal ? next : this.#inAnyOrder(next, group, policies.filter(isLocal))))
      .map((next) => {
        if (next.refusal || next.object === draft.object) return next;
        return { ...next, refusal: unreadable(next, draft.object, this.#checksShape) };
      });
  }

  /** `named` is the draft's object with a name in place of `generateName`. */
  validate(draft: Draft, group: PolicyGroup, named: KubeObject): Draft {
    const unanswered = this.#unanswered(draft, group);
    if (unanswered) return unanswered;
    const findings = group.policies.flatMap((policy) => this.#evaluate("validate", policy, named));
    const denials = findings.filter(denies);
    const audited = [...draft.audited, ...findings.filter(isAudited)];
    return {
      ...draft,
      audited,
      refusal: denials.length > 0 ? denialBy(group, this.#targetOr(named), denials) : undefined,
    };
  }

  /** What comes of a call that meets no policy. */
  #unanswered(draft: Draft, group: PolicyGroup): Draft | undefined {
    const { webhook } = group;
    if (!webhook) return undefined;
    const failure = this.#calls.get(group)?.failure;
    if (failure && webhook.failurePolicy === "Fail") return { ...draft, refusal: failure.refusal };
    // Kyverno's chart also excludes the kubelets.
    const isPassedOver =
      isFilteredBy(webhook.install, this.#targetOr(draft.object)) ||
      userInfoOf(this.#request).groups.includes("system:nodes");
    return failure || isPassedOver ? draft : undefined;
  }

  #targetOr(object: KubeObject): KubeObject {
    return this.#request.subresource?.parent ?? object;
  }

  #evaluate(phase: Phase, policy: Policy, object: KubeObject): RuleFailure[] {
    const findings = policy[phase]({ ...this.#request, object }, this.#context).map((found) => ({ policy, ...found }));
    for (const { rule, message, path } of findings.filter(({ result }) => result === "unmodelled")) {
      const changesOthers = path.includes("mutateExisting");
      const target = this.#targetOr(object);
      const { operation, subresource } = this.#request;
      // Refusing a deletion, an eviction or a scale keeps pods as they are, which can cure as well as harm.
      const effect = phase === "mutate" || operation === "DELETE" || subresource ? "change" : "delay";
      const impact = changesOthers ? undefined : impactOnRequest(effect, target);
      this.notices.push(noticeOnUnevaluated(policy.ref, rule, subjectOf(target), message, impact));
    }
    return findings;
  }

  #inAnyOrder(draft: Draft, group: PolicyGroup, policies: readonly Policy[]): Draft[] {
    const audited = new Map<string, RuleFailure>();
    const orders = searchOrders(policies, draft.object, (policy, before): PolicyStep => {
      const findings = this.#evaluate("mutate", policy, before);
      for (const finding of findings.filter(isAudited)) audited.set(ruleNameOf(finding), finding);
      const after = findings.findLast(({ patched }) => patched)?.patched ?? before;
      return { before, after: deepEqual(before, after) ? before : after, findings, denied: findings.some(denies) };
    });
    for (const racing of orders.racingPolicies) this.racingPolicies.add(racing);
    const notice = coverageNotice(orders.coverage, subjectOf(draft.object));
    if (notice) this.notices.push(notice);

    return orders.outcomes.map((turns) => {
      let next: Draft = { ...draft, audited: [...draft.audited, ...audited.values()] };
      for (const { before, findings, denied } of turns) {
        if (denied) return { ...next, refusal: denialBy(group, this.#targetOr(before), findings.filter(denies)) };
        next = { ...next, object: before };
        for (const finding of findings) {
          const source = { object: finding.policy.ref, path: finding.path };
          next = written(next, ruleNameOf(finding), finding.patched ?? next.object, source);
        }
      }
      return next;
    });
  }
}
