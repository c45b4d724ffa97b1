import type { Refusal } from "../api/admission.ts";
import { withMetadata } from "../api/edits.ts";
import { groupOf, pluralOf } from "../api/kinds.ts";
import { formatQuantity, parseQuantity, quantityOf } from "../api/quantity.ts";
import { controllerRefOf, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod } from "../api/workload.ts";
import { generatedName } from "../engine/names.ts";

export const isRefusal = (result: KubeObject | Refusal): result is Refusal => !("metadata" in result);

/** `pods`, `deployments.apps`. */
export const resourceOf = ({ apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">): string =>
  [pluralOf(kind), groupOf(apiVersion)].filter(Boolean).join(".");

/** How the API server words a refusal by one of its own plugins. */
export function forbidden(object: KubeObject, reason: string, why: Omit<Refusal, "admitted" | "message">): Refusal {
  const { name, generateName } = object.metadata;
  return {
    admitted: false,
    message: `${resourceOf(object)} "${name || generateName}" is forbidden: ${reason}`,
    ...why,
  };
}

/** Several faults in one message, as Go's aggregate errors print. */
export function aggregated(messages: readonly string[]): string {
  const distinct = [...new Set(messages)];
  return distinct.length === 1 ? distinct[0]! : `[${distinct.join(", ")}]`;
}

/** A sum keeps the notation of its terms, which is nearly always the shorter of the two. */
export function formatAmount(resource: string, amount: number): string {
  const usual = quantityOf(resource, amount);
  const decimal = formatQuantity({ nanos: parseQuantity(usual)!.nanos, format: "decimal" });
  return decimal.length < usual.length ? decimal : usual;
}

/** Validation sees a generated name. The real one is given on storing, so that replicas can share one decision. */
export function withPlaceholderName<T extends KubeObject>(object: T): T {
  const { name, generateName } = object.metadata;
  if (name || !generateName) return object;
  return withMetadata(object, { name: generatedName(generateName, -1) });
}

/** What to call a request's object in the record. A pod that has no name yet goes by its controller. */
export function subjectOf(object: KubeObject): Ref {
  return (isPod(object) && controllerRefOf(object)) || refOf(withPlaceholderName(object));
}
