// A rule says what is kept of a value, and how it is renamed. A field without a rule is not kept.
import { isMap, type JsonMap, setOwn } from "@simsched/core/internal";
import type { Naming } from "../pseudonyms.ts";

export interface Trimming extends Naming {
  /** Whether a policy names this annotation. */
  isPolicyAnnotation(key: string): boolean;
  /** A small number that is the same for the same fingerprint, and tells nothing else. */
  ordinalOf(fingerprint: string): number;
}

/** Undefined leaves the value out. */
export type FieldFilter = (value: unknown, trimming: Trimming) => unknown;

/** Applies to a value, or to each of a list of them. */
export function each(rule: FieldFilter): FieldFilter {
  return (value, trimming) =>
    Array.isArray(value) ? value.map((item) => rule(item, trimming)) : rule(value, trimming);
}

export const text = (change: (text: string, trimming: Trimming) => string | undefined): FieldFilter =>
  each((value, trimming) => (typeof value === "string" ? change(value, trimming) : undefined));

/** For numbers, times, and words of Kubernetes' own. */
export const asIs: FieldFilter = (value) => value;
export const name = text((value, trimming) => trimming.name(value));
export const key = text((value, trimming) => trimming.key(value));
/** For free text, in which names cannot be found. */
export const unlessAnonymous: FieldFilter = (value, { isAnonymous }) => (isAnonymous ? undefined : value);

export const allOf = (rule: FieldFilter, words: string): Record<string, FieldFilter> =>
  Object.fromEntries(words.split(/\s+/).map((word) => [word, rule]));

/** A map, or a list of maps. The fields in `plain` are kept as they are. */
export function fields(plain: string, others: Record<string, FieldFilter> = {}): FieldFilter {
  const rules = new Map(Object.entries({ ...(plain && allOf(asIs, plain)), ...others }));
  return each((value, trimming) => {
    if (!isMap(value)) return undefined;
    const kept: JsonMap = {};
    for (const field in value) {
      const item = value[field] === null ? undefined : rules.get(field)?.(value[field], trimming);
      if (item !== undefined) kept[field] = item;
    }
    return kept;
  });
}

/** A map whose keys the user chooses. Nothing is kept of one that comes out empty. */
export function entries(
  change: (key: string, value: string, trimming: Trimming) => [string, string] | undefined,
): FieldFilter {
  return (value, trimming) => {
    let kept: JsonMap | undefined;
    for (const [field, item] of Object.entries(isMap(value) ? value : {})) {
      const entry = change(field, String(item), trimming);
      if (!entry) continue;
      kept ??= {};
      setOwn(kept, ...entry);
    }
    return kept;
  };
}

/** Says that the field is there, and no more. */
export const presence = fields("");
