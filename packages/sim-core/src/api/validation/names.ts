// The syntax of names and labels, and of the selectors that are made of them.
import type { FieldPath } from "../../support/input-error.ts";
import { memoByValue } from "../../support/memo.ts";
import type { LabelSelector, Labels, Requirement } from "../shapes/meta.ts";
import { type Errors, eachOf, invalid, NO_ERRORS, notAllowed, required } from "./field-errors.ts";

interface Syntax {
  longest: number;
  /** The unit that the API server's complaint about length uses. */
  unit: string;
  pattern: RegExp;
  complaint: string;
}

function syntax(longest: number, unit: string, regex: string, rule: string, examples: string[]): Syntax {
  const shown = examples.map((example) => `'${example}', `).join(" or ");
  const complaint = `${rule} (e.g. ${shown}regex used for validation is '${regex}')`;
  return { longest, unit, pattern: new RegExp(`^(?:${regex})$`), complaint };
}

const WORD = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
const ENDS = "must start and end with an alphanumeric character";

export const DNS_LABEL = syntax(
  63,
  "characters",
  WORD,
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ${ENDS}`,
  ["my-name", "123-abc"],
);
export const DNS_SUBDOMAIN = syntax(
  253,
  "characters",
  `${WORD}(\\.${WORD})*`,
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ${ENDS}`,
  ["example.com"],
);
export const LABEL_VALUE = syntax(
  63,
  "characters",
  `(${NAME})?`,
  `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`,
  ["MyValue", "my_value", "12345"],
);
export const DATA_KEY = syntax(
  253,
  "characters",
  "[-._a-zA-Z0-9]+",
  "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
  ["key.name", "KEY_NAME", "key-name"],
);
const KEY_NAME = syntax(
  63,
  "characters",
  NAME,
  `must consist of alphanumeric characters, '-', '_' or '.', and ${ENDS}`,
  ["MyName", "my.name", "123-abc"],
);

export function faultsOf(text: string, { longest, unit, pattern, complaint }: Syntax): string[] {
  const faults = text.length > longest ? [`must be no more than ${longest} ${unit}`] : [];
  if (pattern.test(text)) return faults;
  const hasOnlyDotsWrong = pattern === DNS_LABEL.pattern && DNS_SUBDOMAIN.pattern.test(text);
  return [...faults, hasOnlyDotsWrong ? "must not contain dots" : complaint];
}

export const inSyntax = (path: FieldPath, text: string | undefined, wanted: Syntax): Errors =>
  text === undefined ? [] : faultsOf(text, wanted).map((fault) => invalid(path, text, fault));

const keyFaults = memoByValue((key: string): string[] => {
  const parts = key.split("/");
  if (parts.length > 2) {
    return [
      `a qualified name ${KEY_NAME.complaint} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
    ];
  }
  const [name = "", prefix] = parts.reverse();
  const ofPrefix = prefix === undefined ? [] : prefix === "" ? ["must be non-empty"] : faultsOf(prefix, DNS_SUBDOMAIN);
  const ofName = [...(name === "" ? ["must be non-empty"] : []), ...faultsOf(name, KEY_NAME)];
  return [...ofPrefix.map((fault) => `prefix part ${fault}`), ...ofName.map((fault) => `name part ${fault}`)];
});

export const labelKey = (path: FieldPath, key: string): Errors =>
  keyFaults(key).map((fault) => invalid(path, key, fault));

export const annotationErrors = (path: FieldPath, annotations: Labels = {}): Errors =>
  Object.keys(annotations).flatMap((key) => keyFaults(key.toLowerCase()).map((fault) => invalid(path, key, fault)));

const soundLabels = new WeakSet<Labels>();

export function labelErrors(path: FieldPath, labels: Labels | undefined): Errors {
  if (!labels || soundLabels.has(labels)) return NO_ERRORS;
  const errors = Object.entries(labels).flatMap(([key, value]) => [
    ...labelKey(path, key),
    ...inSyntax(path, value, LABEL_VALUE),
  ]);
  if (errors.length === 0) soundLabels.add(labels);
  return errors;
}

/** Only node selectors compare numbers. */
export function* requirementErrors(
  path: FieldPath,
  { key, operator, values = [] }: Requirement,
  ofNodes = false,
): Errors {
  const at = [...path, "values"];
  if (operator === "In" || operator === "NotIn") {
    if (values.length === 0) yield required(at, "must be specified when `operator` is 'In' or 'NotIn'");
  } else if (operator === "Exists" || operator === "DoesNotExist") {
    if (values.length > 0) yield notAllowed(at, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
  } else if (ofNodes && (operator === "Gt" || operator === "Lt")) {
    if (values.length !== 1) yield required(at, "must be specified single value when `operator` is 'Lt' or 'Gt'");
  } else yield invalid([...path, "operator"], operator, "not a valid selector operator");
  yield* labelKey([...path, "key"], key);
}

export const valueErrors = (path: FieldPath, { values }: Requirement): Errors =>
  eachOf([...path, "values"], values, (at, value) => inSyntax(at, value, LABEL_VALUE));

export function* selectorErrors(path: FieldPath, selector: LabelSelector | undefined): Errors {
  yield* labelErrors([...path, "matchLabels"], selector?.matchLabels);
  yield* eachOf([...path, "matchExpressions"], selector?.matchExpressions, (at, requirement) => [
    ...requirementErrors(at, requirement),
    ...valueErrors(at, requirement),
  ]);
}
