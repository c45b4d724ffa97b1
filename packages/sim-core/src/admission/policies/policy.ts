// What the chain needs of a policy engine. The engines are pure: they read the cluster and never write it.

import type { Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import type { Component } from "../../engine/component.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import type { FieldPath } from "../../support/input-error.ts";

export type Phase = "mutate" | "validate";

export interface PolicyContext {
  store: StoreReader;
  /** Unix time, for expressions that ask what time it is. */
  unixMs: number;
}

export const contextOf = ({ store, wiring, nowMs }: World): PolicyContext => ({
  store,
  unixMs: wiring.calendar.epochMs + nowMs,
});

/** Where the copy that autogen makes of a rule for pods finds the pod. */
export type TemplatePath = "spec.template" | "spec.jobTemplate.spec.template";

export interface RuleOutcome {
  /** Empty for a policy that has no named rules. When `unmodelled`, the name as written, even for an autogen copy. */
  rule: string;
  /** Where the rule is in its policy. */
  path: FieldPath;
  /** `unmodelled`: it matched, and cannot be evaluated offline. A rule that did not match has no outcome. */
  result: "pass" | "fail" | "skip" | "error" | "unmodelled";
  message?: string;
  /** A failure or an error that denies the request, as opposed to one that is audited or ignored. */
  denies?: boolean;
  /** The object as this rule left it, if it changed it. */
  patched?: KubeObject;
}

/** What the body of a rule finds. Whether that denies the request is decided around it. */
export type PolicyResult = Pick<RuleOutcome, "result" | "message">;

export interface Policy {
  readonly ref: Ref;
  /** Where it runs: in Kyverno's classic webhook, in its webhook for CEL kinds, or in the API server. */
  readonly host: "kyverno" | "kyverno-cel" | "api-server";
  readonly failurePolicy: "Fail" | "Ignore";
  readonly timeoutMs?: number;
  /** Whether it runs again when a later step changes the object. */
  readonly reinvoked: boolean;
  /** The kinds that it could match in each phase, autogen included; `*` for any. */
  readonly kinds: { readonly mutate: ReadonlySet<string>; readonly validate: ReadonlySet<string> };
  /**
   * Set when its outcome may differ between two replicas of one template, or with anything but the namespace and
   * the kinds in `reads`. Otherwise the chain may reuse the outcome for the next replica.
   */
  readonly volatile: boolean;
  /** Other kinds that it looks at: Namespace, ConfigMap, its parameters, exceptions, bindings. */
  readonly reads: readonly string[];
  /** Rules in their order, each on the output of the last. An error under `Ignore` leaves no `patched`. */
  mutate(request: PolicyRequest, context: PolicyContext): RuleOutcome[];
  validate(request: PolicyRequest, context: PolicyContext): RuleOutcome[];
  /** Whether it is sent such requests, going only by their operation, resource and subresource. */
  gets(phase: Phase, request: PolicyRequest): boolean;
  /** It may be sent deletions, but has no rule that could refuse one. */
  readonly passesDeletions?: boolean;
}

export interface PolicyEngine {
  /** Loads what these objects need, before any of them is compiled. */
  prepare?(objects: readonly KubeObject[]): Promise<void>;
  /** Undefined for an object that is not one of its policies. Throws `InputError`, with the path, for a broken one. */
  compile(object: KubeObject): Policy | undefined;
  /** What acts in the background. `sees` says whether a request about the object gets past Kyverno's filters. */
  components?(sees: (object: KubeObject) => boolean): Component[];
}
