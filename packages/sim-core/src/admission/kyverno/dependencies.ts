// What a rule's outcome depends on besides the pod's template, read from its text. In doubt, it depends.
import { isMap } from "../../objects/json.ts";
import { kindNamed } from "../../objects/kinds.ts";
import { parseAnchor } from "./anchors.ts";
import { parseApiPath } from "./api-call.ts";
import { filtersOf } from "./match.ts";
import { BINDING_KINDS } from "./roles.ts";
import type { Rule } from "./rules.ts";
import { entriesOf, fieldOf } from "./values.ts";

export interface Dependencies {
  volatile: boolean;
  reads: string[];
}

const SAME_IN_EVERY_REPLICA = new RegExp(
  String.raw`\brequest\.(?:operation|namespace|userInfo|kind|resource|roles|clusterRoles|` +
    String.raw`(?:object|oldObject)\.(?:spec|kind|apiVersion|metadata\.(?:labels|annotations|namespace|ownerReferences|generateName)))\b`,
  "g",
);
const VARIES = /\brequest\b|\b(?:random|time_now|time_now_utc|time_since)\s*\(|\{\{\s*@\s*\}\}/;
const EXPRESSION_FIELDS = new Set(["list", "jmesPath"]);

function* fieldsOf(node: unknown): Generator<[key: string, value: unknown]> {
  const entries = Array.isArray(node)
    ? node.map((item): [string, unknown] => ["", item])
    : isMap(node)
      ? entriesOf(node)
      : [];
  for (const entry of entries) {
    yield entry;
    yield* fieldsOf(entry[1]);
  }
}

/** Without the prose around its variables, where "request" is only a word. */
function expressionsIn(key: string, text: string): string {
  const start = text.indexOf("{{");
  const code = EXPRESSION_FIELDS.has(key) ? text : start < 0 ? "" : text.slice(start, text.lastIndexOf("}}") + 2);
  return code.replaceAll('"', "");
}

export function dependenciesOf({ spec, settings, cel, webhookGate }: Rule): Dependencies {
  const filters = [...filtersOf(spec.match), ...filtersOf(spec.exclude)];
  const reads = [cel, webhookGate].flatMap((part) => part?.reads ?? []);
  let volatile = [cel, webhookGate].some((part) => part?.volatile);
  if (filters.some(({ resources }) => resources?.name || resources?.names?.length)) volatile = true;
  if (filters.some(({ roles, clusterRoles }) => roles || clusterRoles)) reads.push(...BINDING_KINDS);
  for (const [key, value] of fieldsOf([
    { ...spec, validate: cel ? { ...spec.validate, cel: undefined } : spec.validate },
    settings.validationFailureActionOverrides,
  ])) {
    const code = `${expressionsIn("", key)} ${typeof value === "string" ? expressionsIn(key, value) : ""}`;
    if (VARIES.test(code.replace(SAME_IN_EVERY_REPLICA, ""))) volatile = true;
    if (/\brequest\.(?:roles|clusterRoles)\b/.test(code)) reads.push(...BINDING_KINDS);
    if (key === "patchesJson6902" && /\/metadata(?:\/name)?(?![\w/])/.test(String(value))) volatile = true;
    if (
      parseAnchor(key).key === "metadata" &&
      isMap(value) &&
      Object.keys(value).some((inner) => parseAnchor(inner).key === "name")
    )
      volatile = true;
    if (key === "namespaceSelector") reads.push("Namespace");
    if (key === "configMap") reads.push("ConfigMap");
    if (key !== "apiCall") continue;
    const plural = parseApiPath(String(fieldOf(value, "urlPath")).replace(/\{\{[^{}]*\}\}/g, "*"))?.plural;
    const kind = kindNamed(plural ?? "")?.kind;
    if (kind) reads.push(kind);
    else volatile = true;
  }
  return { volatile, reads };
}
