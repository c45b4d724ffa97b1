// The API server's rules for the fields of a pod that say where it may run.

import type { FieldPath } from "../../support/input-error.ts";
import type { LabelSelector } from "../shapes/meta.ts";
import type { NodeSelectorTerm, Toleration } from "../shapes/node.ts";
import type { Affinity, PodAffinityTerm, TopologySpreadConstraint } from "../shapes/pod.ts";
import { TAINT_EFFECTS } from "../taints.ts";
import { PREFERRED, REQUIRED } from "../well-known.ts";
import { duplicate, type Errors, eachOf, invalid, notAllowed, oneOf, required } from "./field-errors.ts";
import {
  DNS_LABEL,
  faultsOf,
  inSyntax,
  LABEL_VALUE,
  labelKey,
  requirementErrors,
  selectorErrors,
  valueErrors,
} from "./names.ts";

function* weightErrors(path: FieldPath, weight = 0): Errors {
  if (weight < 1 || weight > 100) yield invalid([...path, "weight"], weight, "must be in the range 1-100");
}

function* nodeTermErrors(path: FieldPath, term: NodeSelectorTerm, checksValues: boolean): Errors {
  yield* eachOf([...path, "matchExpressions"], term.matchExpressions, (at, requirement) => [
    ...requirementErrors(at, requirement, true),
    ...(checksValues ? valueErrors(at, requirement) : []),
  ]);
  yield* eachOf([...path, "matchFields"], term.matchFields, function* (at, { key, operator, values }) {
    if (operator !== "In" && operator !== "NotIn")
      yield invalid([...at, "operator"], operator, "not a valid selector operator");
    else if (values?.length !== 1) {
      yield required(
        [...at, "values"],
        "must be only one value when `operator` is 'In' or 'NotIn' for node field selector",
      );
    }
    if (key !== "metadata.name") yield invalid([...at, "key"], key, "not a valid field selector key");
  });
}

/** A key may be in the selector once, since that is where the server itself puts it. */
function* labelKeyErrors(
  path: FieldPath,
  field: string,
  keys: string[] | undefined,
  selector: LabelSelector | undefined,
): Errors {
  if (!keys?.length) return;
  if (!selector) yield notAllowed([...path, field], "must not be specified when labelSelector is not set");
  yield* eachOf([...path, field], keys, labelKey);
  const used = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  for (const [index, key] of field === "matchLabelKeys" ? keys.entries() : []) {
    if (used.indexOf(key) === used.lastIndexOf(key)) continue;
    yield invalid([...path, index], key, "exists in both matchLabelKeys and labelSelector");
  }
}

function* podTermErrors(path: FieldPath, term: PodAffinityTerm): Errors {
  const { labelSelector, matchLabelKeys, mismatchLabelKeys, topologyKey = "" } = term;
  yield* selectorErrors([...path, "labelSelector"], labelSelector);
  yield* selectorErrors([...path, "namespaceSelector"], term.namespaceSelector);
  for (const name of term.namespaces ?? []) {
    for (const fault of faultsOf(name, DNS_LABEL)) yield invalid([...path, "namespace"], name, fault);
  }
  yield* labelKeyErrors(path, "matchLabelKeys", matchLabelKeys, labelSelector);
  yield* labelKeyErrors(path, "mismatchLabelKeys", mismatchLabelKeys, labelSelector);
  yield* eachOf([...path, "matchLabelKeys"], matchLabelKeys, (at, key) =>
    mismatchLabelKeys?.includes(key) ? [invalid(at, key, "exists in both matchLabelKeys and mismatchLabelKeys")] : [],
  );
  if (topologyKey === "") yield required([...path, "topologyKey"], "can not be empty");
  yield* labelKey([...path, "topologyKey"], topologyKey);
}

export function* affinityErrors(path: FieldPath, affinity: Affinity | undefined): Errors {
  const terms = affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
  const termsPath = [...path, "nodeAffinity", REQUIRED, "nodeSelectorTerms"];
  if (terms?.length === 0) yield required(termsPath, "must have at least one node selector term");
  yield* eachOf(termsPath, terms, (at, term) => nodeTermErrors(at, term, true));
  yield* eachOf(
    [...path, "nodeAffinity", PREFERRED],
    affinity?.nodeAffinity?.[PREFERRED],
    (at, { weight, preference }) => [
      ...weightErrors(at, weight),
      ...nodeTermErrors([...at, "preference"], preference, false),
    ],
  );
  for (const side of ["podAffinity", "podAntiAffinity"] as const) {
    yield* eachOf([...path, side, REQUIRED], affinity?.[side]?.[REQUIRED], podTermErrors);
    yield* eachOf([...path, side, PREFERRED], affinity?.[side]?.[PREFERRED], (at, { weight, podAffinityTerm }) => [
      ...weightErrors(at, weight),
      ...podTermErrors([...at, "podAffinityTerm"], podAffinityTerm),
    ]);
  }
}

export function spreadErrors(path: FieldPath, constraints: TopologySpreadConstraint[] | undefined): Errors {
  return eachOf(path, constraints, function* (at, constraint, index) {
    const { maxSkew = 0, topologyKey, whenUnsatisfiable = "", minDomains, labelSelector } = constraint;
    if (maxSkew <= 0) yield invalid([...at, "maxSkew"], maxSkew, "must be greater than zero");
    if (!topologyKey) yield required([...at, "topologyKey"], "can not be empty");
    yield* oneOf([...at, "whenUnsatisfiable"], whenUnsatisfiable, ["DoNotSchedule", "ScheduleAnyway"]);
    const isRepeated = constraints!
      .slice(index + 1)
      .some((other) => other.topologyKey === topologyKey && other.whenUnsatisfiable === whenUnsatisfiable);
    if (isRepeated)
      yield duplicate([...at, "{topologyKey, whenUnsatisfiable}"], `{${topologyKey}, ${whenUnsatisfiable}}`);
    if (minDomains !== undefined && minDomains <= 0)
      yield invalid([...at, "minDomains"], minDomains, "must be greater than zero");
    if (minDomains !== undefined && whenUnsatisfiable !== "DoNotSchedule") {
      const detail = `can only use minDomains if whenUnsatisfiable=DoNotSchedule, not ${whenUnsatisfiable}`;
      yield invalid([...at, "minDomains"], minDomains, detail);
    }
    for (const policy of ["nodeAffinityPolicy", "nodeTaintsPolicy"] as const) {
      yield* oneOf([...at, policy], constraint[policy], ["Honor", "Ignore"]);
    }
    yield* labelKeyErrors(at, "matchLabelKeys", constraint.matchLabelKeys, labelSelector);
    yield* selectorErrors([...at, "labelSelector"], labelSelector);
  });
}

export function* tolerationErrors(path: FieldPath, toleration: Toleration): Errors {
  const { key, operator = "", value, effect, tolerationSeconds } = toleration;
  const at = (field: string) => [...path, field];
  if (key) yield* labelKey(at("key"), key);
  else if (operator !== "Exists") {
    const detail = 'operator must be Exists when `key` is empty, which means "match all values and all keys"';
    yield invalid(at("operator"), operator, detail);
  }
  if (tolerationSeconds !== undefined && effect !== "NoExecute") {
    yield invalid(at("effect"), effect ?? "", "effect must be 'NoExecute' when `tolerationSeconds` is set");
  }
  if (operator === "Exists") {
    if (value) yield invalid(at("operator"), value, "value must be empty when `operator` is 'Exists'");
  } else if (operator === "Equal" || operator === "") yield* inSyntax(at("operator"), value, LABEL_VALUE);
  else yield* oneOf(at("operator"), operator, ["Equal", "Exists"]);
  yield* oneOf(at("effect"), effect, TAINT_EFFECTS);
}
