// Fills in `{{ expressions }}` and `$(./references)`, in values and in keys.

import { isMap, type JsonMap, setOwn } from "../../../support/json.ts";
import { memoByIdentity, memoByValue } from "../../../support/memo.ts";
import { explaining, OverBudget, RuleError } from "../faults.ts";
import { toText } from "../jmespath/standard-functions.ts";
import { canonicalPath } from "../jmespath/text-functions.ts";
import { parseAnchor } from "../patterns/anchors.ts";
import { entriesOf, fieldOf, isScalar } from "../values.ts";
import type { RuleScope } from "./scope.ts";

type Place = readonly string[];

interface Variable {
  start: number;
  end: number;
  expression: string;
  /** Written `{{- x }}`: what it gives is not searched for more variables. */
  isShallow: boolean;
}

const INNERMOST_VARIABLE = /(?<!\\)\{\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}\}/g;
const REFERENCE = /(\\?)\$\(([<>]=?|!|)([^ ]{1,500})\)/g;
const MOST_ROUNDS = 100;

export const variablesIn = memoByValue((text): Variable[] =>
  [...text.matchAll(INNERMOST_VARIABLE)].map(({ 0: whole, 1: inside = "", index: start }) => {
    const isShallow = inside.trimStart().startsWith("-");
    const expression = (isShallow ? inside.replace("-", "") : inside).trim();
    return { start, end: start + whole.length, expression, isShallow };
  }),
);

const hasDynamicPart = memoByIdentity((node: object): boolean => Object.entries(node).flat().some(isDynamic));

function isDynamic(value: unknown): boolean {
  if (typeof value === "string") return value.includes("{{") || value.includes("$(");
  return typeof value === "object" && value !== null && hasDynamicPart(value);
}

/** Parts without variables are shared with the template, so what is cached about them stays good. */
export function substitute(template: unknown, scope: RuleScope): unknown {
  const fill = (node: unknown, place: Place): unknown => {
    if (!isDynamic(node)) return node;
    if (typeof node === "string") return fillVariables(fillReferences(node, template, place), scope, place);
    scope.evaluation.budget.spend(Object.keys(node as object).length);
    if (Array.isArray(node)) return node.map((item, at) => fill(item, [...place, String(at)]));
    const filled: JsonMap = {};
    for (const [key, value] of entriesOf(node as JsonMap)) {
      const filledKey = fill(key, place);
      if (typeof filledKey !== "string") throw new RuleError(`expected string after substituting variables in ${key}`);
      setOwn(filled, filledKey, fill(value, [...place, parseAnchor(key).key]));
    }
    return filled;
  };
  return fill(template, []);
}

export function substituteText(template: string, scope: RuleScope): string {
  const text = substitute(template, scope);
  if (typeof text !== "string") throw new RuleError(`${template} must give a string`);
  return text;
}

function childOf(node: unknown, key: string): unknown {
  if (Array.isArray(node)) return node[Number(key)];
  return isMap(node) ? entriesOf(node).find(([written]) => parseAnchor(written).key === key)?.[1] : undefined;
}

function fillReferences(text: string, document: unknown, place: Place): string {
  if (!text.includes("$(")) return text;
  return text.replace(REFERENCE, (whole, escaped: string, operator: string, path: string) => {
    if (escaped) return whole.slice(1);
    const absolute = canonicalPath(path.startsWith("/") ? path : `/${place.join("/")}/${path}`);
    const found = absolute.split("/").slice(1).reduce(childOf, document);
    if (operator ? isScalar(found) : typeof found === "string") return `${operator}${found}`;
    throw new RuleError(`failed to resolve ${whole} at path /${place.join("/")}; write \\${whole} for the text itself`);
  });
}

function resolve(expression: string, scope: RuleScope, place: Place): unknown {
  const { budget } = scope.evaluation;
  if (expression !== "@") {
    return budget.weigh(
      explaining(`failed to resolve variable at path /${place.join("/")}`, () => scope.query(expression)),
    );
  }
  const here = place.reduce(childOf, scope.lookup("target") ?? fieldOf(scope.lookup("request"), "object"));
  if (here === undefined) throw new RuleError(`failed to resolve @ at path /${place.join("/")}`);
  return budget.weigh(here);
}

/** Innermost first, and again on the result. A text that is just one variable takes the type of its value. */
function fillVariables(template: string, scope: RuleScope, place: Place): unknown {
  const { budget } = scope.evaluation;
  let text = template;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    budget.spendOnText(text.length);
    const variables = variablesIn(text);
    let [filled, copiedTo] = ["", 0];
    for (const { start, end, expression, isShallow } of variables) {
      const value = resolve(expression, scope, place);
      if (end - start === text.length) return value;
      const inserted = toText(value, budget);
      filled += text.slice(copiedTo, start) + (isShallow ? inserted.replaceAll("{{", "\\{{") : inserted);
      copiedTo = end;
    }
    text = filled + text.slice(copiedTo);
    if (variables.at(-1)?.isShallow ?? true) return text.replaceAll("\\{{", "{{");
  }
  throw new OverBudget(`variables still expand to variables after ${MOST_ROUNDS} rounds`);
}
