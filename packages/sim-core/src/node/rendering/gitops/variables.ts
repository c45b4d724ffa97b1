// Flux's `postBuild` variables.
import { stringify } from "yaml";
import { Findings } from "../../../scenario/findings.ts";
import { documentsIn } from "../../../scenario/text/documents.ts";
import { Origin, type Written } from "../../../scenario/text/origin.ts";
import { InputError } from "../../../support/input-error.ts";
import { hasText } from "../../../support/walk.ts";
import { itemsAt, kindOf, mapAt, nameOf, namespaceOf, partOf, textAt } from "../documents.ts";
import { entriesOf, unknownValue } from "../unknown-values.ts";
import type { Known } from "./known.ts";

const SWITCH = "kustomize.toolkit.fluxcd.io/substitute";
/** An escaped dollar, or a name and what follows it, which may hold one more level. */
const EXPRESSION = /\$\$|\$\{(\w+)((?:[^{}]|\{[^{}]*\})*)\}/g;

export interface Variables {
  values: Map<string, Written<string>>;
  /** The strictest of the sources that are not in the input. */
  missing?: "optional" | "required";
}

export function variablesOf(kustomization: Written, known: Known): Variables {
  const postBuild = partOf(kustomization, "spec", "postBuild");
  const variables: Variables = { values: new Map() };
  for (const { value } of itemsAt(postBuild, "substituteFrom")) {
    const holder = known.findAnywhere(value, namespaceOf(kustomization));
    if (holder) for (const [name, entry] of entriesOf(holder)) variables.values.set(name, entry);
    else if (variables.missing !== "required") variables.missing = mapAt(value).optional ? "optional" : "required";
  }
  for (const [name, value] of Object.entries(mapAt(postBuild.value, "substitute")))
    variables.values.set(name, { value: String(value), origin: postBuild.origin.at("substitute", name) });
  return variables;
}

function expanded(text: string, variables: Variables): string {
  return text.replace(EXPRESSION, (whole, name?: string, rest = "") => {
    if (name === undefined) return "$";
    const given = variables.values.get(name)?.value.replaceAll("\n", "");
    const [, fallback] = /^(?::?=|:-)(.*)/s.exec(rest) ?? [];
    const isUnknown = variables.missing === "required" || (variables.missing && fallback === undefined);
    if (given === undefined && isUnknown) return unknownValue(whole);
    const value = given ?? "";
    if (fallback !== undefined) return value || expanded(fallback, variables);
    if (rest === "") return value;
    if (rest === "^^" || rest === ",,") return rest === "^^" ? value.toUpperCase() : value.toLowerCase();
    const [, start, length] = /^:(\d+)(?::(\d+))?$/.exec(rest) ?? [];
    if (start) return value.slice(Number(start)).slice(0, length ? Number(length) : undefined);
    const [, all, old, replacement = ""] = /^\/(\/?)([^/#%*?]+)\/(.*)$/.exec(rest) ?? [];
    return old ? value[all ? "replaceAll" : "replace"](old, () => replacement) : unknownValue([whole, value]);
  });
}

/** Flux substitutes in the object's text and parses that again, so `"${count}"` becomes a number. */
export function substituted(document: Written, variables: Variables): Written {
  const isOff = ["labels", "annotations"].some((map) => textAt(document.value, "metadata", map, SWITCH) === "disabled");
  const hasNone = variables.values.size === 0 && !variables.missing;
  if (isOff || hasNone || !hasText(document.value, /\$[{$]/)) return document;
  const text = expanded(
    stringify(document.value, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false }),
    variables,
  );
  const findings = new Findings();
  const [parsed] = documentsIn("", text, findings);
  if (!parsed || findings.problemCount > 0) {
    const message = `${kindOf(document)} ${nameOf(document)} is no longer valid YAML once its variables are substituted`;
    throw new InputError(document.origin.problem(message, "Put quotes around the variable's value."));
  }
  const origin = new Origin({
    file: document.origin.file,
    locate(path, of) {
      const [, name = ""] = /\$\{(\w+)/.exec(textAt(document.value, ...path) ?? "") ?? [];
      return (variables.values.get(name)?.origin ?? document.origin.at(...path)).location(of);
    },
  });
  return { value: parsed.value, origin };
}
