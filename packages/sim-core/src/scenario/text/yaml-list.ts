// A cluster dump is one huge document. Parsed item by item, it needs no more memory than what is kept of it.
import { isMap, type JsonMap } from "../../support/json.ts";
import { type Passage, SourceText, textOf } from "./source-text.ts";
import { parseYaml } from "./yaml-text.ts";

const SHORTEST_SPLIT = 16_384;
const ITEMS_KEY = /^items:[ \t]*\r?\n(?=( *)-\s)/m;
const NEXT_TOP_KEY = /\n[^\s#-]/;
/** It may reach from one item into another. kubectl writes none. */
const ALIAS = /[:-] \*[\w-]+\r?\n|[[,] ?\*[\w-]+[,\]]/;

/** The list without its items, and each item as a passage that parses to a list of one. */
export function splitList(passage: Passage): { list: JsonMap; items: Passage[] } | undefined {
  const { source, start } = passage;
  const text = textOf(passage);
  const key = text.length < SHORTEST_SPLIT ? null : ITEMS_KEY.exec(text);
  if (!key || (ALIAS.test(text) && /[:-] &[\w-]+\s/.test(text))) return undefined;
  const first = key.index + key[0].length;
  const end = first + (text.slice(first).search(NEXT_TOP_KEY) + 1 || text.length - first);
  const list = parseRest(source.file, text.slice(0, key.index) + text.slice(end));
  if (!isMap(list) || typeof list.kind !== "string" || !list.kind.endsWith("List")) return undefined;

  const starts = Array.from(text.slice(first, end).matchAll(new RegExp(`^${key[1]}-\\s`, "gm")), ({ index }) => index);
  const offsets = [...starts.map((index) => start + first + index), start + end];
  return { list, items: starts.map((_, item) => ({ source, start: offsets[item]!, end: offsets[item + 1]! })) };
}

/** A mistake in it is left for the parse of the whole, which knows the right line. */
function parseRest(file: string, text: string): unknown {
  try {
    return parseYaml({ source: new SourceText(file, text), start: 0, end: text.length }).value;
  } catch {
    return undefined;
  }
}
