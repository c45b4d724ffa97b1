import type * as z from "zod";
import { isMap, type JsonMap } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";
import type { Findings } from "../findings.ts";
import type { Origin, Written } from "../text/origin.ts";
import { parseWith, unknownKey, withoutEmptyKeys } from "./parse.ts";

export interface Entry<Value> extends Written<Value> {
  written: JsonMap;
}

const LABEL_MAPS = new Set(["labels", "annotations", "selector", "nodeSelector"]);
/** Under these keys are Kubernetes' own fields, which are held to Kubernetes' rules. */
const PASSED_ON = new Set(["pod", "spec", "apply", "merge", "strategic", "json"]);

/** YAML reads `version: 1.10` as the number 1.1; as a label, it means the characters. */
function withLabelsAsSpelt({ value, origin }: Written, isLabelMap = false): unknown {
  if (!isMap(value)) return value;
  const respelt = (key: string, field: unknown) => {
    if (isLabelMap) return typeof field === "number" ? (origin.at(key).spelling() ?? field) : field;
    return PASSED_ON.has(key)
      ? field
      : withLabelsAsSpelt({ value: field, origin: origin.at(key) }, LABEL_MAPS.has(key));
  };
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, respelt(key, field)]));
}

/** A scenario or one of its variants, read a key at a time. What is wrong goes to the findings and is left out. */
export class Section {
  readonly origin: Origin;
  readonly fields: JsonMap;
  /** Keys under which something was left out, so that what refers to it cannot be checked. */
  readonly spoiled = new Set<string>();
  readonly #findings: Findings;

  constructor({ value, origin }: Written, { shape }: z.ZodObject, findings: Findings) {
    this.origin = origin;
    this.fields = isMap(value) ? (withoutEmptyKeys(value) as JsonMap) : {};
    this.#findings = findings;
    const known = Object.keys(shape);
    for (const key of Object.keys(this.fields).filter((key) => !known.includes(key) && !key.startsWith("x-"))) {
      findings.add(unknownKey(origin.at(key), known));
      this.spoiled.add(nearest(key, known) ?? key);
    }
  }

  field<Value>(key: string, schema: z.ZodType<Value>): Value | undefined {
    if (this.fields[key] === undefined && this.spoiled.has(key)) return undefined;
    return parseWith(schema, { value: this.fields[key], origin: this.origin.at(key) }, this.#findings);
  }

  /** Unread. A single item may stand for a list of one. */
  items(key: string): Written[] {
    const [value, origin] = [this.fields[key], this.origin.at(key)];
    if (Array.isArray(value)) return value.map((item, index) => ({ value: item, origin: origin.at(index) }));
    return value === undefined ? [] : [{ value, origin }];
  }

  list<Value>(key: string, list: z.ZodOptional<z.ZodArray<z.ZodType<Value>>>): Entry<Value>[] {
    return this.items(key).flatMap(({ value: given, origin }) => {
      const written = withoutEmptyKeys(withLabelsAsSpelt({ value: given, origin })) as JsonMap;
      const value = parseWith(list.unwrap().element, { value: written, origin }, this.#findings);
      if (value === undefined) this.spoiled.add(key);
      return value === undefined ? [] : [{ value, origin, written }];
    });
  }

  /** Marks the key as spoiled if reading it finds a mistake. */
  guarding<Result>(key: string, read: () => Result): Result {
    const before = this.#findings.problemCount;
    const result = read();
    if (this.#findings.problemCount > before) this.spoiled.add(key);
    return result;
  }

  /** Refuses all but the first of the entries that have the same name. */
  distinct<Value>(entries: Entry<Value>[], nameOf: (value: Value) => string | undefined): Entry<Value>[] {
    const seen = new Map<string, Origin>();
    return entries.filter(({ value, origin }) => {
      const name = nameOf(value);
      if (name === undefined) return true;
      const first = seen.get(name);
      if (first) {
        const line = first.location()?.line;
        const message = `${name} is a duplicate${line ? `: it is also given on line ${line}` : ""}`;
        this.#findings.add(origin.at("name").problem(message, "Rename or remove one of the two."));
      } else seen.set(name, origin);
      return !first;
    });
  }
}
