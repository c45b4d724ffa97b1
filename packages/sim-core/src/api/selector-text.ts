// kubectl's selector strings: `app=web,tier in (a,b),!legacy`.
import type { LabelSelector, Requirement } from "./shapes/meta.ts";

const KEY = String.raw`[A-Za-z0-9][\w./-]*`;
const VALUE = /^(?:[A-Za-z0-9][\w.-]*)?$/;
const PRESENCE = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const COMPARISON = new RegExp(String.raw`^(${KEY})\s*(==|=|!=|>|<)(.*)$`);
const MEMBERSHIP = new RegExp(String.raw`^(${KEY})\s+(in|notin)\s*\(([^()]*)\)$`);
const OPERATORS: Record<string, Requirement["operator"]> = {
  "=": "In",
  "==": "In",
  "!=": "NotIn",
  ">": "Gt",
  "<": "Lt",
  in: "In",
  notin: "NotIn",
};

function parseRequirement(text: string): Requirement | undefined {
  const presence = PRESENCE.exec(text);
  if (presence) return { key: presence[2]!, operator: presence[1] ? "DoesNotExist" : "Exists" };
  const [, key, operator, listed] = COMPARISON.exec(text) ?? MEMBERSHIP.exec(text) ?? [];
  const values = listed?.split(",").map((value) => value.trim());
  if (!values?.every((value) => VALUE.test(value))) return undefined;
  return { key: key!, operator: OPERATORS[operator!]!, values };
}

/** Undefined when the text is no selector. */
export function parseSelector(text: string): LabelSelector | undefined {
  if (text.trim() === "") return {};
  const matchExpressions = text.split(/,(?![^()]*\))/).map((part) => parseRequirement(part.trim()));
  return matchExpressions.every((requirement) => requirement !== undefined) ? { matchExpressions } : undefined;
}

export function formatRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === "Exists") return key;
  if (operator === "DoesNotExist") return `!${key}`;
  if (values.length === 1) return `${key}${{ In: "=", NotIn: "!=", Gt: ">", Lt: "<" }[operator]}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
}

export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const equalities = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`);
  return [...equalities, ...matchExpressions.map(formatRequirement)].join(",");
}
