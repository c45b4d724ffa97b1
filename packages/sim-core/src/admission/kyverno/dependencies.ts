// What a rule's outcome depends on besides the request, read from its text.

import { kindNamed } from "../../api/kinds.ts";
import { hasText, mapsIn } from "../../support/walk.ts";
import { parseApiPath } from "./context/api-call.ts";
import { BINDING_KINDS } from "./context/roles.ts";
import type { KyvernoRule } from "./rules.ts";
import { entriesOf, fieldOf, textOf } from "./values.ts";

interface Dependencies {
  /** On the time, on chance, or on a kind that is known only when it runs. */
  volatile: boolean;
  reads: string[];
}

const VARYING_CALL = /\b(?:random|time_now|time_now_utc|time_since)\s*\(/;
const READ_BY_FIELD = new Map([
  ["namespaceSelector", ["Namespace"]],
  ["configMap", ["ConfigMap"]],
  ["roles", BINDING_KINDS],
  ["clusterRoles", BINDING_KINDS],
]);

function kindCalledBy(apiCall: unknown): string | undefined {
  const path = textOf(fieldOf(apiCall, "urlPath")).replace(/\{\{[^{}]*\}\}/g, "*");
  return kindNamed(parseApiPath(path)?.plural ?? "")?.kind;
}

function dependenciesIn(spec: unknown): Dependencies {
  const reads: string[] = [];
  let volatile = hasText(spec, VARYING_CALL);
  for (const [key, value] of [...mapsIn(spec)].flatMap(entriesOf)) {
    reads.push(...(READ_BY_FIELD.get(key) ?? []));
    if (key !== "apiCall") continue;
    const kind = kindCalledBy(value);
    if (kind) reads.push(kind);
    else volatile = true;
  }
  return { volatile, reads };
}

export function dependenciesOf({ spec, settings, cel, webhookGate }: KyvernoRule): Dependencies {
  const parts = [dependenciesIn([spec, settings.validationFailureActionOverrides]), cel, webhookGate];
  return { volatile: parts.some((part) => part?.volatile), reads: parts.flatMap((part) => part?.reads ?? []) };
}
