// Small policies and requests for tests.
import { parse } from "yaml";
import { deepFreeze } from "../../../support/json.ts";
import { testWorld } from "../../../testing/world.ts";
import { scopeOf } from "../context/request.ts";
import { kyvernoEngine } from "../engine.ts";

export const NOW_MS = Date.UTC(2025, 5, 1, 12);

export const matching = (...kinds) => ({ any: [{ resources: { kinds } }] });

/** Rules may be YAML. Each is named by its position, matches Pods, and is enforced, unless it says otherwise. */
export function clusterPolicy(rules, { metadata, kind = "ClusterPolicy", ...spec } = {}) {
  const complete = (rule, at) => ({
    name: `rule-${at}`,
    match: matching("Pod"),
    ...(typeof rule === "string" ? parse(rule) : rule),
  });
  return deepFreeze({
    apiVersion: "kyverno.io/v1",
    kind,
    metadata: { name: "policy", ...metadata },
    spec: { validationFailureAction: "Enforce", rules: [rules].flat().map(complete), ...spec },
  });
}

const contextWith = (objects) => ({ store: testWorld([], objects).store, unixMs: NOW_MS });

/** Both phases of one policy. The request is an update when there is an `oldObject`. */
export function apply(policy, given, { cluster = [], oldObject, requester } = {}) {
  const { mutate, validate } = kyvernoEngine.compile(policy);
  const context = contextWith(cluster);
  const request = { operation: oldObject ? "UPDATE" : "CREATE", object: deepFreeze(given), oldObject, requester };
  const mutations = mutate(request, context);
  const object = mutations.findLast(({ patched }) => patched)?.patched ?? given;
  const outcomes = [...mutations, ...validate({ ...request, object }, context)];
  return {
    object,
    outcomes,
    results: outcomes.map(({ result }) => result),
    message: outcomes.at(-1)?.message,
    denied: outcomes.some(({ denies }) => denies),
  };
}

export function scopeWith(variables = {}) {
  const object = { apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace: "shop" } };
  return scopeOf({ operation: "CREATE", object }, contextWith([]), {}).with(deepFreeze(variables));
}
