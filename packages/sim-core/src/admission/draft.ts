import type { FieldOfObject, Refusal, Write } from "../api/admission.ts";
import { nameOfRef } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { RuleFailure } from "./policies/denials.ts";
import type { PolicyGroup } from "./policies/routes.ts";

/** The writers that are neither a plugin nor a policy. */
export const API_DEFAULTS = "API defaults";
export const LABEL_KEYS = "matchLabelKeys";

/** What nearly every object gets, and so is no news by itself. */
export const ROUTINE_RULES = new Set([
  API_DEFAULTS,
  LABEL_KEYS,
  "Priority",
  "DefaultTolerationSeconds",
  "ServiceAccount",
]);

/** A request on its way through the chain, under one order of its policies. */
export interface Draft {
  object: KubeObject;
  writes: readonly Write[];
  /** The groups that were called, in turn, each with the object as it left it. */
  called: readonly { group: PolicyGroup; left: KubeObject }[];
  /** Rules that failed or broke without denying the request. */
  audited: readonly RuleFailure[];
  refusal?: Refusal;
}

export function written(draft: Draft, rule: string, after: KubeObject, source?: FieldOfObject): Draft {
  if (after === draft.object) return draft;
  return { ...draft, object: after, writes: [...draft.writes, { rule, source, before: draft.object, after }] };
}

/** Tells it from the other outcomes of its request. */
export const labelOfDraft = ({ writes, refusal }: Draft): string =>
  [...writes.flatMap(({ source }) => (source ? nameOfRef(source.object) : [])), ...(refusal ? ["refused"] : [])].join(
    " > ",
  );
