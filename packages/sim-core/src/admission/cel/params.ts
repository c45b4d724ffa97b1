import { kindNamed } from "../../api/kinds.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { compareText } from "../../support/json.ts";
import { CelError } from "./language/errors.ts";
import type { ParamKind, ParamRef } from "./specs.ts";

export const byName = (a: KubeObject, b: KubeObject): number => compareText(a.metadata.name, b.metadata.name);

/** The policy is evaluated once for each. Without parameters, that is once with null. */
export function paramsFor(
  paramKind: ParamKind | undefined,
  paramRef: ParamRef | undefined,
  subject: KubeObject,
  store: StoreReader,
): (KubeObject | null)[] | CelError {
  if (!paramKind || !paramRef) return [null];
  const all = store.list<KubeObject>(paramKind.kind);
  const isNamespaced = kindNamed(paramKind.kind)?.namespaced ?? all.every(({ metadata }) => metadata.namespace);
  const namespace = isNamespaced ? paramRef.namespace || subject.metadata.namespace : undefined;
  if (isNamespaced && !namespace) {
    return new CelError("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources");
  }
  if (!isNamespaced && paramRef.namespace) {
    return new CelError("paramRef.namespace must not be provided for a cluster-scoped `paramKind`");
  }
  const found = all.filter(
    ({ metadata }) =>
      metadata.namespace === namespace &&
      (paramRef.name ? metadata.name === paramRef.name : matchesSelector(paramRef.selector, metadata.labels)),
  );
  if (found.length > 0 || paramRef.parameterNotFoundAction === "Allow") return found.sort(byName);
  return new CelError("no params found for policy binding with `Deny` parameterNotFoundAction");
}
