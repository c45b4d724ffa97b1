// Whether an object fits a pattern with anchors.
import { compareText, isMap, type JsonMap, own } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import type { StepBudget } from "../budget.ts";
import { entriesOf } from "../values.ts";
import { type Anchor, parseAnchor } from "./anchors.ts";
import { fitsScalarPattern, termsIn } from "./scalar-pattern.ts";
import { hasWildcard, matchesWildcard } from "./wildcard.ts";

export interface Mismatch {
  /**
   * `unmet`: a condition did not hold. `skipped`: that left nothing to check in a whole map or list.
   * `forbidden`: a key under `X()` is there. `different`: any other failure.
   */
  kind: "unmet" | "skipped" | "forbidden" | "different";
  path: string;
}

export interface PatternResult {
  result: "pass" | "skip" | "fail" | "error";
  path: string;
}

interface Entry extends Anchor {
  pattern: unknown;
}

const isSkip = (misfit: Mismatch) => misfit.kind === "unmet" || misfit.kind === "skipped";
const isGuard = ({ type }: Anchor) => type !== undefined && type !== "global" && type !== "addIfAbsent";

const hasAnchors = (pattern: unknown): boolean =>
  typeof pattern === "object" &&
  pattern !== null &&
  Object.entries(pattern).some(([key, inner]) => parseAnchor(key).type !== undefined || hasAnchors(inner));

/** The order decides whether a skip or a failure is met first, and which path a message names. */
const planOf = memoByIdentity((pattern: JsonMap) => {
  const entries = entriesOf(pattern)
    .sort(([a], [b]) => compareText(a, b))
    .map(([key, inner]): Entry => ({ ...parseAnchor(key), pattern: inner }));
  const others = entries.filter((entry) => !isGuard(entry));
  const early = others.filter((entry) => entry.type === "global" || hasAnchors(entry.pattern));
  return { guards: entries.filter(isGuard), fields: [...new Set([...early.reverse(), ...others])] };
});

/** Kyverno reports an error, not a failure, when the key of some `()` or `^()` was nowhere to be found. */
export function matchPattern(value: unknown, pattern: unknown, budget: StepBudget): PatternResult {
  const matcher = new Matcher(budget);
  const misfit = matcher.check(value, pattern, "/");
  if (!misfit) return { result: "pass", path: "" };
  if (isSkip(misfit)) return { result: "skip", path: misfit.path };
  const lacksAnchor = [...matcher.anchorsFound.values()].includes(false);
  return { result: lacksAnchor && misfit.kind === "different" ? "error" : "fail", path: misfit.path };
}

class Matcher {
  readonly anchorsFound = new Map<string, boolean>();
  readonly #budget: StepBudget;

  constructor(budget: StepBudget) {
    this.#budget = budget;
  }

  check(value: unknown, pattern: unknown, path: string): Mismatch | undefined {
    this.#budget.spend(1);
    if (isMap(pattern)) return isMap(value) ? this.#checkMap(value, pattern, path) : { kind: "different", path };
    if (Array.isArray(pattern)) {
      return Array.isArray(value) && pattern.length > 0
        ? this.#checkList(value, pattern, path)
        : { kind: "different", path };
    }
    const fits = (item: unknown) => {
      this.#budget.spendOnText(
        String(pattern).length + (typeof item === "string" ? item.length * termsIn(pattern) : 0),
      );
      return fitsScalarPattern(item, pattern);
    };
    return (Array.isArray(value) ? value.every(fits) : fits(value)) ? undefined : { kind: "different", path };
  }

  #checkList(items: unknown[], patterns: unknown[], path: string): Mismatch | undefined {
    const [first] = patterns;
    if (typeof first !== "object" || first === null) return this.check(items, first, path);
    const byPosition = Array.isArray(first);
    if (byPosition && items.length < patterns.length) return { kind: "different", path };
    const checked = byPosition ? items.slice(0, patterns.length) : items;
    let skipped = 0;
    for (const [at, item] of checked.entries()) {
      const misfit = this.check(item, byPosition ? patterns[at] : first, `${path}${at}/`);
      if (misfit && !isSkip(misfit)) return misfit;
      if (misfit) skipped++;
    }
    return skipped > 0 && skipped === checked.length ? { kind: "skipped", path } : undefined;
  }

  #checkMap(map: JsonMap, pattern: JsonMap, path: string): Mismatch | undefined {
    const { guards, fields } = planOf(pattern);
    for (const { type, key } of guards) {
      if (type !== "condition" && type !== "existence") continue;
      this.anchorsFound.set(key, this.anchorsFound.get(key) || own(map, keyIn(map, key, path)) !== undefined);
    }
    let skipped = 0;
    for (const guard of guards) {
      const misfit = this.#checkEntry(map, guard, path);
      if (misfit?.kind === "unmet") return { kind: "skipped", path };
      if (misfit && !isSkip(misfit)) return misfit;
      if (misfit) skipped++;
    }
    if (skipped > 0 && skipped === guards.length) return { kind: "skipped", path };
    for (const field of fields) {
      const misfit = this.#checkEntry(map, field, path);
      if (misfit) return misfit;
    }
    return undefined;
  }

  #checkEntry(map: JsonMap, { type, key: writtenKey, pattern }: Entry, parentPath: string): Mismatch | undefined {
    const key = keyIn(map, writtenKey, parentPath);
    const value = own(map, key);
    const path = `${parentPath}${key}/`;
    if (type === undefined || type === "addIfAbsent") {
      if (pattern !== "*") return this.check(value, pattern, path);
      return value === undefined || value === null ? { kind: "different", path: parentPath } : undefined;
    }
    if (value === undefined) return type === "condition" ? { kind: "unmet", path } : undefined;
    if (type === "negation") return { kind: "forbidden", path };
    if (type === "ifPresent") return this.check(value, pattern, path);
    if (type !== "existence") return this.check(value, pattern, path) && { kind: "unmet", path };
    const exists = (wanted: unknown) =>
      Array.isArray(value) && isMap(wanted) && value.some((item) => !this.check(item, wanted, path));
    return Array.isArray(pattern) && pattern.every(exists) ? undefined : { kind: "different", path };
  }
}

/** A wildcard in the key of a label or annotation stands for one key that it fits. */
function keyIn(map: JsonMap, key: string, path: string): string {
  if (!hasWildcard(key) || !/\/metadata\/(?:labels|annotations)\/$/.test(path)) return key;
  return (
    Object.keys(map)
      .sort()
      .find((present) => matchesWildcard(key, present)) ?? key
  );
}
