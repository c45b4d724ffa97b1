// Answers a policy's GET from the simulated cluster.

import { groupOf, kindNamed, pluralOf, SIMULATED_KINDS } from "../../../api/kinds.ts";
import { makeRef, refOf } from "../../../api/ref.ts";
import { matchesSelector } from "../../../api/selector.ts";
import { parseSelector } from "../../../api/selector-text.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { compareText } from "../../../support/json.ts";
import { namespaceNamed } from "../../namespace.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { RuleError } from "../faults.ts";
import { fieldOf, textOf } from "../values.ts";
import type { Evaluation } from "./scope.ts";

const RESOURCE_PATH = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?\/?$/;

export function parseApiPath(urlPath: string) {
  const [path = "", query] = urlPath.trim().split("?");
  const [, group = "", namespace, plural, name] = RESOURCE_PATH.exec(path) ?? [];
  return plural === undefined ? undefined : { group, namespace, plural, name, query: new URLSearchParams(query) };
}

/** As the API server lists them. */
export const inListOrder = (objects: KubeObject[]): KubeObject[] =>
  objects
    .map((object) => ({ object, ref: refOf(object) }))
    .sort((a, b) => compareText(a.ref, b.ref))
    .map(({ object }) => object);

function fieldFilter(selector: string): (object: KubeObject) => boolean {
  const tests = selector
    .split(",")
    .filter(Boolean)
    .map((term) => {
      const [, field, operator, wanted] = /^([\w.]+)(!=|==?)(.*)$/.exec(term) ?? [];
      if (!field) throw new RuleError("invalid field selector");
      return (object: KubeObject) =>
        (textOf(field.split(".").reduce<unknown>(fieldOf, object) ?? "") === wanted) === (operator !== "!=");
    });
  return (object) => tests.every((test) => test(object));
}

export function callApi(urlPath: string, { store, budget, policyNamespace }: Evaluation): unknown {
  const target = parseApiPath(urlPath);
  if (!target) throw new Unmodelled(`an apiCall to ${urlPath} is not simulated`);
  const { group, namespace, plural, name, query } = target;
  if (policyNamespace && (plural === "namespaces" ? name : namespace) !== policyNamespace) {
    throw new RuleError("a Policy may read only its own namespace");
  }
  const known = kindNamed(plural);
  const kind = known?.group === group ? known.kind : store.kinds().find((held) => pluralOf(held) === plural);
  const isSimulated = kind !== undefined && known?.group === group && SIMULATED_KINDS.has(kind);
  const isInGroup = (object: KubeObject) => groupOf(object.apiVersion) === group;
  const notHeld = () =>
    new Unmodelled(`an apiCall asks for ${plural}${name ? `/${name}` : ""}, which the input does not have`);
  if (kind === undefined) throw notHeld();
  if (name !== undefined) {
    const found = kind === "Namespace" ? namespaceNamed(store, name) : store.get(makeRef(kind, namespace, name));
    if (found && isInGroup(found)) return found;
    throw isSimulated ? new RuleError(`${plural} "${name}" not found`) : notHeld();
  }
  const all = store.list(kind).filter(isInGroup);
  if (all.length === 0 && !isSimulated) throw notHeld();
  budget.spend(all.length);
  const selector = parseSelector(query.get("labelSelector") ?? "");
  if (!selector) throw new RuleError("invalid label selector");
  const items = all
    .filter(
      ({ metadata }) => (!namespace || metadata.namespace === namespace) && matchesSelector(selector, metadata.labels),
    )
    .filter(fieldFilter(query.get("fieldSelector") ?? ""));
  return {
    kind: `${kind}List`,
    metadata: {},
    items: inListOrder(items).slice(0, Number(query.get("limit")) || undefined),
  };
}
