import type { Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import type { Impact, Notice } from "../../engine/notices.ts";
import { subjectOf } from "../refusal.ts";

/** A policy needs something that the simulation does not have. */
export class Unmodelled extends Error {}

/** `rule` is the name as written, so that one id covers the copies that autogen makes; empty where rules have none. */
export function noticeOnRule(policy: Ref, rule: string, predicate: string, impact?: Impact): Notice {
  const id = ["policy", policy.slice(policy.indexOf("/") + 1), rule].filter(Boolean).join("/");
  const subject = rule ? `The rule ${rule} of ${policy}` : policy;
  return { kind: "unmodelled", id, object: policy, impact, message: `${subject} ${predicate}`.replace(/\.?$/, ".") };
}

export const noticeOnUnevaluated = (
  policy: Ref,
  rule: string,
  matched: Ref,
  reason?: string,
  impact?: Impact,
): Notice =>
  noticeOnRule(
    policy,
    rule,
    `matches ${matched} and cannot be evaluated offline${reason ? `: ${reason}` : ""}`,
    impact,
  );

/** Other kinds, such as budgets and quotas, bear on workloads that the request does not name. */
export const impactOnRequest = (effect: "delay" | "change", object: KubeObject): Impact =>
  isPod(object) || isWorkload(object) ? { effect, workload: subjectOf(object) } : { effect: "any" };
