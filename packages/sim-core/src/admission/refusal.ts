import type { Refusal } from "../engine/api.ts";
import { groupOf, pluralOf } from "../objects/kinds.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";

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
