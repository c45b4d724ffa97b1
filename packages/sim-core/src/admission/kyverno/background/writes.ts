// What a generate or mutate-existing rule wants written. Nothing is written here.

import { withMetadata } from "../../../api/edits.ts";
import { groupOf, isKnownKind, kindNamed, versionOf } from "../../../api/kinds.ts";
import { makeRef, type Ref, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { isMap, type JsonMap } from "../../../support/json.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { preconditionsHold } from "../conditions/conditions.ts";
import { inListOrder } from "../context/api-call.ts";
import { withContext } from "../context/context.ts";
import type { RuleScope } from "../context/scope.ts";
import { substitute, substituteText } from "../context/variables.ts";
import { attempt, explaining, RuleError } from "../faults.ts";
import { iterationsOf } from "../loops.ts";
import { isOfKind, parseKindSelector, selects } from "../match.ts";
import { applyMutation } from "../mutate.ts";
import { hasWildcard, matchesWildcard } from "../patterns/wildcard.ts";
import type { KyvernoRule } from "../rules.ts";
import { type Blueprint, selectorSchema } from "../schema.ts";
import { fieldOf } from "../values.ts";

export interface Wanted {
  object: KubeObject;
  /** What it is a clone of. */
  source?: Ref;
}

const GENERATE_LABEL = "generate.kyverno.io/";

function selectorOf(template: unknown, scope: RuleScope) {
  const { data } = selectorSchema.safeParse(substitute(template ?? {}, scope));
  if (!data) throw new RuleError("the selector is not a label selector");
  return data;
}

export function objectsOfKind(store: StoreReader, kind: string): KubeObject[] {
  const kinds = hasWildcard(kind) ? store.kinds().filter((held) => matchesWildcard(kind, held)) : [kind];
  return inListOrder(kinds.flatMap((held) => store.list(held)));
}

function labelsFor({ policy, spec }: KyvernoRule, trigger: KubeObject): JsonMap {
  const origin = {
    "policy-name": policy.metadata.name,
    "policy-namespace": policy.metadata.namespace ?? "",
    "rule-name": spec.name,
    "trigger-group": groupOf(trigger.apiVersion),
    "trigger-version": versionOf(trigger.apiVersion),
    "trigger-kind": trigger.kind,
    "trigger-namespace": trigger.metadata.namespace ?? "",
  };
  const labels = Object.entries(origin).map(([key, value]) => [GENERATE_LABEL + key, value]);
  return { ...Object.fromEntries(labels), "app.kubernetes.io/managed-by": "kyverno" };
}

function drawn(blueprint: Blueprint, rule: KyvernoRule, trigger: KubeObject, scope: RuleScope): Wanted[] {
  const { store } = scope.evaluation;
  const text = (template = "") => substituteText(template, scope);
  const build = (content: object, apiVersion: string, kind: string, name: string): KubeObject => {
    if (!name) throw new RuleError("the object to generate has no name");
    const isKnown = isKnownKind({ apiVersion, kind });
    if (!isKnown && kindNamed(kind)?.kind === kind) throw new Unmodelled(`${kind} of ${apiVersion} is not simulated`);
    const namespace =
      isKnown && !kindNamed(kind)!.namespaced
        ? undefined
        : text(blueprint.namespace) || (isKnown ? "default" : undefined);
    if (rule.namespace && namespace !== rule.namespace)
      throw new RuleError("a Policy may write only to its own namespace");
    const { labels, annotations, ownerReferences } = Object(fieldOf(content, "metadata")) as JsonMap;
    const metadata = {
      name,
      namespace,
      annotations,
      ownerReferences,
      labels: { ...Object(labels), ...labelsFor(rule, trigger) },
    };
    return { ...content, apiVersion, kind, metadata, status: undefined } as KubeObject;
  };
  const cloneOf = (source: KubeObject, name: string): Wanted[] => {
    const content = withMetadata(source, { ownerReferences: undefined });
    const object = build(content, source.apiVersion, source.kind, name);
    return refOf(object) === refOf(source) ? [] : [{ object, source: refOf(source) }];
  };
  const { clone, cloneList } = blueprint;
  if (cloneList?.kinds?.length) {
    const [selector, namespace] = [selectorOf(cloneList.selector, scope), text(cloneList.namespace) || undefined];
    return cloneList.kinds
      .flatMap((kind) => objectsOfKind(store, parseKindSelector(kind).kind).filter((source) => isOfKind(kind, source)))
      .filter(({ metadata }) => metadata.namespace === namespace && selects(selector, metadata.labels))
      .flatMap((source) => cloneOf(source, source.metadata.name));
  }
  const [kind, name] = [text(blueprint.kind), text(blueprint.name)];
  if (clone?.name) {
    const sourceRef = makeRef(kind, text(clone.namespace), text(clone.name));
    const source = store.get(sourceRef);
    if (!source) throw new Unmodelled(`it clones ${sourceRef}, which the input does not have`);
    return cloneOf(source, name);
  }
  const data = explaining("variable substitution failed", () => substitute(blueprint.data, scope));
  if (data === undefined) return [];
  if (!isMap(data)) throw new RuleError("generate.data must be a map");
  return [{ object: build(data, text(blueprint.apiVersion) || (kindNamed(kind)?.apiVersion ?? "v1"), kind, name) }];
}

export function generatedBy(rule: KyvernoRule, trigger: KubeObject, scope: RuleScope): Wanted[] {
  const generation = rule.spec.generate!;
  if (!generation.foreach) return drawn(generation, rule, trigger, scope);
  return generation.foreach.flatMap((loop) =>
    iterationsOf(loop.list, scope, 0)
      .map((turn) => withContext(loop.context, turn.scope))
      .flatMap((inner) => (preconditionsHold(loop.preconditions, inner) ? drawn(loop, rule, trigger, inner) : [])),
  );
}

/** The targets that the rule changes, as it leaves them. One whose evaluation fails does not hold up the others. */
export function mutatedBy(rule: KyvernoRule, scope: RuleScope, onError: (error: RuleError) => void): Wanted[] {
  const mutation = rule.spec.mutate!;
  const text = (template = "") => substituteText(template, scope);
  return mutation.targets!.flatMap((target) => {
    const [kind, apiVersion, name] = [text(target.kind), text(target.apiVersion), text(target.name)];
    if (kind.includes("/")) throw new Unmodelled(`the target ${kind} is a subresource`);
    const [namespace, selector] = [rule.namespace ?? text(target.namespace), selectorOf(target.selector, scope)];
    const isTarget = ({ apiVersion: version, metadata }: KubeObject) =>
      matchesWildcard(groupOf(apiVersion || version), groupOf(version)) &&
      matchesWildcard(name || "*", metadata.name) &&
      matchesWildcard(namespace || "*", metadata.namespace ?? (rule.namespace ? "" : namespace)) &&
      selects(selector, metadata.labels);
    const { store } = scope.evaluation;
    const isExact = name && namespace && !hasWildcard(kind + name + namespace);
    const named = isExact ? store.get(makeRef(kind, namespace, name)) : undefined;
    return (named ? [named] : objectsOfKind(store, kind)).filter(isTarget).flatMap((existing) => {
      scope.evaluation.budget.renew();
      const object = attempt(() => {
        const inner = withContext(target.context, scope.with({ target: existing }));
        return preconditionsHold(target.preconditions, inner) ? applyMutation(mutation, existing, inner) : existing;
      });
      if (object instanceof RuleError) onError(object);
      return object === existing || object instanceof RuleError ? [] : [{ object }];
    });
  });
}
