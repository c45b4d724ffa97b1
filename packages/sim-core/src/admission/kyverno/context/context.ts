// A rule's `context`: variables, ConfigMaps and calls to the API.

import { mergePatch } from "../../../api/patches/merge-patch.ts";
import { makeRef } from "../../../api/ref.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { attempt, explaining, RuleError } from "../faults.ts";
import type { ContextEntry } from "../schema.ts";
import { fieldOf } from "../values.ts";
import { callApi } from "./api-call.ts";
import type { RuleScope } from "./scope.ts";
import { substitute, substituteText } from "./variables.ts";

type Source<Key extends keyof ContextEntry> = NonNullable<ContextEntry[Key]>;

/** An entry sees those before it. A dotted name puts its value inside a map. */
export function withContext(entries: ContextEntry[] | undefined, outer: RuleScope): RuleScope {
  let scope = outer;
  for (const entry of entries ?? []) {
    const earlier = scope;
    const [name = "", ...inside] = entry.name.split(".");
    scope = earlier.withLazy(name, () => {
      const value = load(entry, earlier);
      if (inside.length === 0) return value;
      const nested = inside.reduceRight((inner, key) => ({ [key]: inner }), earlier.evaluation.budget.weigh(value));
      return mergePatch(earlier.lookup(name), nested);
    });
  }
  return scope;
}

function load({ name, variable, configMap, apiCall, imageRegistry }: ContextEntry, scope: RuleScope): unknown {
  const value = attempt(() => {
    if (variable) return loadVariable(variable, scope);
    if (configMap) return loadConfigMap(configMap, scope);
    if (apiCall) return loadApiCall(apiCall, scope);
    throw new Unmodelled(`context entry ${name} needs ${imageRegistry ? "an image registry" : "a GlobalContextEntry"}`);
  });
  // No longer a missing key, which a loop would pass over.
  if (value instanceof RuleError) throw new RuleError(`failed to load context entry ${name}: ${value.message}`);
  return value;
}

function loadVariable({ value, jmesPath, default: written }: Source<"variable">, scope: RuleScope): unknown {
  const query = jmesPath && substituteText(jmesPath, scope);
  const fallback = substitute(written, scope) ?? undefined;
  const given = substitute(value ?? undefined, scope);
  let found = given === undefined ? fallback : given;
  if (query) {
    found = attempt(() => (given === undefined ? (scope.query(query) ?? fallback) : scope.queryIn(given, query)));
    if (found instanceof RuleError && fallback === undefined) throw found;
    if (found instanceof RuleError) found = fallback;
  }
  if (found === undefined || found === null) throw new RuleError("it evaluated to nil");
  return found;
}

function loadConfigMap(source: Source<"configMap">, scope: RuleScope): unknown {
  const { store, policyNamespace } = scope.evaluation;
  const name = substituteText(source.name, scope);
  const namespace = substituteText(source.namespace ?? "", scope) || policyNamespace || "default";
  if (policyNamespace && namespace !== policyNamespace) throw new RuleError("a Policy may read only its own namespace");
  const configMap = store.get(makeRef("ConfigMap", namespace, name));
  if (!configMap) throw new RuleError(`failed to get configmap ${namespace}/${name}: configmaps "${name}" not found`);
  return { data: fieldOf(configMap, "data") ?? null, metadata: configMap.metadata };
}

function loadApiCall(
  { urlPath, method = "GET", jmesPath, default: fallback }: Source<"apiCall">,
  scope: RuleScope,
): unknown {
  if (!urlPath) throw new Unmodelled("an apiCall to a service needs the network");
  if (method !== "GET") throw new Unmodelled(`an apiCall with ${method} is not simulated`);
  const path = substituteText(urlPath, scope);
  const answer = attempt(() => callApi(path, scope.evaluation));
  if (answer instanceof RuleError) {
    if (fallback === undefined) throw answer;
    return fallback;
  }
  if (!jmesPath) return answer;
  return explaining("failed to apply JMESPath", () => scope.queryIn(answer, substituteText(jmesPath, scope)));
}
