import type { Notice } from "../engine/notices.ts";
import type { Ref } from "../objects/ref.ts";

/** A policy needs something that the simulation does not have. */
export class Unmodelled extends Error {}

/** `rule` is the name as written, so that one id covers the copies that autogen makes; empty where rules have none. */
export function noticeOnRule(policy: Ref, rule: string, predicate: string): Notice {
  const id = ["policy", policy.slice(policy.indexOf("/") + 1), rule].filter(Boolean).join("/");
  const subject = rule ? `The rule ${rule} of ${policy}` : policy;
  return { kind: "unmodelled", id, object: policy, message: `${subject} ${predicate}`.replace(/\.?$/, ".") };
}

export const noticeOnUnevaluated = (policy: Ref, rule: string, matched: Ref, reason?: string): Notice =>
  noticeOnRule(policy, rule, `matches ${matched} and cannot be evaluated offline${reason ? `: ${reason}` : ""}`);
