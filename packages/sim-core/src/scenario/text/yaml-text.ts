// YAML goes to the `yaml` package, which also knows where each value is written.
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import { countOf, groupBy } from "../../support/collections.ts";
import { InputError, type Problem } from "../../support/input-error.ts";
import { once } from "../../support/memo.ts";
import { DEEPEST_NESTING, MOST_ALIASED_VALUES } from "../limits.ts";
import { loadLargeYaml } from "./large-yaml.ts";
import { originIn, type Written } from "./origin.ts";
import { type Outline, type Passage, textOf } from "./source-text.ts";
import { aliasProblem, syntaxProblem } from "./syntax-problem.ts";
import { type Dialect, KUBECTL_SCALARS } from "./yaml-schemas.ts";

export interface ParsedDocument extends Written {
  /** The first key that is given twice. The later value was taken, as kubectl and Helm take it. */
  repeatedKey?: Problem;
}

/** In characters. `yaml` takes about 0.4 s and 40 MiB for each million. */
const LONGEST_FILE = 1_000_000;
const LONGEST_OUTLINED_DOCUMENT = 10_000_000;
const CONTROL_CHARACTER = /(?![\t\n\r\x7f-\x9f])\p{Cc}/u;

const startOf = (node: Node) => node.range![0];
const isMergeKey = ({ value }: Scalar) => typeof value === "symbol";

/** Puts each alias's node in its place, within the limits. Gives the position of the first repeated key. */
function expand(document: Document, passage: Passage): number | undefined {
  const refuse = (reason: string, node: Node) => new InputError(syntaxProblem(passage, reason, startOf(node)));
  const anchors = new Map<string, Node>();
  const repeats: number[] = [];
  let room = passage.end - passage.start + MOST_ALIASED_VALUES;
  visit(document, {
    Alias(_, alias) {
      if (!anchors.has(alias.source)) throw refuse("unidentified alias", alias);
      return anchors.get(alias.source);
    },
    Pair(_, { key, value }) {
      if (isScalar(key) && isMergeKey(key) && isScalar(value)) throw refuse("<< takes a map, such as *name", key);
    },
    Value(key, node, path) {
      const isTooDeep = path.length > DEEPEST_NESTING && countOf([...path, node], isCollection) > DEEPEST_NESTING;
      if (isTooDeep && anchors.size === 0) throw refuse("depth", node);
      if (isTooDeep || (key !== "key" && --room < 0)) throw new InputError(aliasProblem(passage));
      if (key === "key" && isCollection(node)) throw refuse("a key is a map or a list", node);
      // An alias leads back to earlier nodes, whose anchors may have been defined anew since.
      const rival = node.anchor && anchors.get(node.anchor);
      if (node.anchor && (!rival || startOf(rival) < startOf(node))) anchors.set(node.anchor, node);
      // kubectl leaves a number that is out of range as text, such as the commit 12e4567.
      if (isScalar(node) && node.value === Number.POSITIVE_INFINITY && /\d/.test(node.source!))
        node.value = node.source;
      if (!isMap(node)) return;
      const keys = node.items.flatMap((pair) => (isScalar(pair.key) && !isMergeKey(pair.key) ? [pair.key] : []));
      for (const [, [, again]] of groupBy(keys, ({ value }) => String(value))) if (again) repeats.push(startOf(again));
    },
  });
  return repeats[0];
}

/** To kubectl, `<<` overrides the keys above it, where YAML lets a map's own keys win. */
function letMergesOverride(document: Document): void {
  visit(document, {
    Map(_, map) {
      const at = map.items.findLastIndex(({ key }) => isScalar(key) && isMergeKey(key));
      if (at < 1) return;
      const { value } = map.items[at]!;
      const merged = new Map((isSeq(value) ? value.items : [value]).flatMap((source) => partsOf(source, 0)));
      map.items = map.items.filter(({ key }, index) => index >= at || !isScalar(key) || !merged.has(String(key.value)));
    },
  });
}

/** YAML 1.2 has no such octals, but a file mode that is copied into a scenario means one. */
function readModesAsOctal(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || (key.value !== "mode" && key.value !== "defaultMode")) return;
      if (typeof value.value === "number" && /^0[0-7]+$/.test(value.source!)) value.value = Number(`0o${value.source}`);
    },
  });
}

function compose(passage: Passage, dialect: Dialect) {
  return parseDocument(textOf(passage), {
    customTags: (tags) => (dialect === "manifest" ? [...KUBECTL_SCALARS, ...tags] : tags),
    merge: true,
    resolveKnownTags: false,
    prettyErrors: false,
    // Its own check takes quadratic time.
    uniqueKeys: false,
  });
}

function load(passage: Passage, dialect: Dialect): Omit<ParsedDocument, "origin"> {
  const refuse = (reason: string, position?: number) => new InputError(syntaxProblem(passage, reason, position));
  const control = textOf(passage).search(CONTROL_CHARACTER);
  if (control >= 0) throw refuse("non-printable", control);
  try {
    const document = compose(passage, dialect);
    const { errors, warnings } = document;
    if (errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) throw refuse("depth");
    const error = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (error?.code === "BLOCK_AS_IMPLICIT_KEY") {
      // It points at the start of the value, which may be lines above the key that is out of place.
      throw refuse("key in value", error.pos[0] + Math.max(0, textOf(passage).slice(error.pos[0]).search(/:\s/)));
    }
    // What follows a colon is quoted from the file.
    if (error) throw refuse(error.message.replace(/\b: .*|["'](?=quote)/s, ""), error.pos[0]);
    const repeat = expand(document, passage);
    if (dialect === "manifest" && textOf(passage).includes("<<")) letMergesOverride(document);
    if (dialect === "scenario") readModesAsOctal(document);
    const repeatedKey = repeat === undefined ? undefined : syntaxProblem(passage, "duplicated mapping key", repeat);
    return { value: document.toJS(), repeatedKey };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw refuse(error instanceof RangeError ? "depth" : (error as Error).message);
  }
}

function outlineOf(node: unknown, base: number, key?: number): Outline {
  const written = isNode(node) && node.range![1] > startOf(node) ? base + startOf(node) : undefined;
  const keyOffset = key ?? written ?? base;
  const parts = once(() => new Map(partsOf(node, base)));
  return { keyOffset, offset: (isScalar(node) ? written : undefined) ?? keyOffset, part: (name) => parts().get(name) };
}

/** Where a key comes twice, the later one counts, so those that `<<` merges in come first. */
function partsOf(node: unknown, base: number): [string | number, Outline][] {
  if (isSeq(node)) return node.items.map((item, index) => [index, outlineOf(item, base)]);
  if (!isMap(node)) return [];
  const merged: unknown[] = [];
  const own: [string, Outline][] = [];
  for (const { key, value } of node.items) {
    if (!isScalar(key)) continue;
    if (isMergeKey(key)) merged.push(...(isSeq(value) ? value.items : [value]));
    else own.push([String(key.value), outlineOf(value, base, base + startOf(key))]);
  }
  return [...merged.reverse().flatMap((map) => partsOf(map, base)), ...own];
}

/** Parses the passage again: its nodes are too large to keep for the few documents whose places are asked for. */
export function outlineOfYaml(passage: Passage, dialect: Dialect = "scenario"): Outline {
  if (passage.end - passage.start > LONGEST_OUTLINED_DOCUMENT) return outlineOf(undefined, passage.start);
  const document = compose(passage, dialect);
  expand(document, passage);
  return outlineOf(document.contents, passage.start);
}

/** The passage holds at most one document. */
export function parseYaml(passage: Passage, dialect: Dialect = "manifest"): ParsedDocument {
  const { source } = passage;
  const loaded = (source.text.length > LONGEST_FILE ? loadLargeYaml : load)(passage, dialect);
  return { ...loaded, origin: originIn(source, () => outlineOfYaml(passage, dialect)) };
}
