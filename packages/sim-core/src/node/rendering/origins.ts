// Renderers keep no lines. A field is traced to the latest input that gives the same value under the likeliest keys.
import { Findings } from "../../scenario/findings.ts";
import { documentsIn } from "../../scenario/text/documents.ts";
import { Origin, type Written } from "../../scenario/text/origin.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { partOf, textAt } from "./documents.ts";

/** A scalar, with the keys that lead to it. A list item is known by its name, since patches reorder lists. */
export interface Leaf extends Written {
  keys: readonly string[];
}

const keysFor = (key: string | number, value: unknown): string[] =>
  typeof key === "string" ? [key] : [textAt(value, "name") ?? []].flat();

export function leavesOf(written: Written, keys: readonly string[] = []): Leaf[] {
  const { value } = written;
  if (typeof value !== "object" || value === null) return [{ ...written, keys }];
  const parts: (string | number)[] = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return parts.flatMap((key) => leavesOf(partOf(written, key), [...keys, ...keysFor(key, valueAt(value, [key]))]));
}

/** The documents in a field's text, such as an inline patch. Lines are right for a `|` block. */
export function documentsWithin({ value, origin }: Written): Written[] {
  return Array.from(documentsIn("", String(value ?? ""), new Findings()), (inner) => ({
    value: inner.value,
    origin: new Origin({
      file: origin.file,
      locate(path, of) {
        const [outer, within] = [origin.location("key"), inner.origin.at(...path).location(of)!];
        if (!outer || !String(value).includes("\n")) return outer;
        return { file: outer.file, line: outer.line + within.line, column: outer.column + 1 + within.column };
      },
    }),
  }));
}

/** `replicaCount` is the usual value behind `replicas`. */
const stemOf = (key = "") => key.toLowerCase().replace(/(?:count|s)$/, "");

function likeness(a: readonly string[], b: readonly string[]): number {
  let shared = 0;
  while (shared < Math.min(a.length, b.length) && stemOf(a.at(-1 - shared)) === stemOf(b.at(-1 - shared))) shared++;
  return shared;
}

function witnessOf(wanted: Leaf, leaves: readonly Leaf[]): Leaf | undefined {
  const text = String(wanted.value);
  // Short values are equal by chance, so those need a key in common too.
  const least = /^(?:\d{0,2}|true|false)$/.test(text) ? 1 : 0;
  const scored = leaves.map((leaf) => {
    const [shared, given] = [likeness(wanted.keys, leaf.keys), String(leaf.value)];
    if (given === text) return { leaf, score: shared >= least ? shared + 1 : 0 };
    const isTag = wanted.keys.at(-1) === "image" && text.endsWith(`:${given}`);
    return { leaf, score: isTag ? 1 : given.includes("${") && shared === wanted.keys.length ? shared : 0 };
  });
  const best = scored.reduce((most, { score }) => Math.max(most, score), 1);
  return scored.findLast(({ score }) => score === best)?.leaf;
}

/** `inputs` gives the leaves that may have set a field, the strongest last. Other fields are found in `base`. */
export function traced(value: unknown, base: Origin, inputs: () => readonly Leaf[], isFromChart = false): Written {
  const leaves = once(inputs);
  function locate(path: FieldPath, of: "key" | "value") {
    const keys = path.flatMap((key, at) => keysFor(key, valueAt(value, path.slice(0, at + 1))));
    const field = path.length > 0 ? valueAt(value, path) : undefined;
    const parts = field === undefined ? [] : leavesOf({ value: field, origin: base }, keys);
    const isWhole = isMap(field) || Array.isArray(field);
    const around = base.at(...path).location(of);
    const witnesses = parts.flatMap((part) => witnessOf(part, leaves())?.origin.location(of) ?? []);
    return isWhole && witnesses.some(({ file }) => file === around?.file) ? around : (witnesses[0] ?? around);
  }
  return { value, origin: new Origin({ file: base.file, isFromChart, locate }) };
}

/** For what has no finer place than this one. */
export const fixedAt = (origin: Origin): Origin => new Origin({ file: origin.file, locate: () => origin.location() });

export const startOf = (file: string): Origin => new Origin({ file, locate: () => ({ file, line: 1, column: 1 }) });
