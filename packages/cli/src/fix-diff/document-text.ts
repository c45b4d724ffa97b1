// Changes one value in YAML or JSON, and no other character. `yaml` finds the place and spells the new value; printing
// its whole document again would also re-indent and re-wrap the user's other lines.
import { type FieldPath, NoDiff } from "@simsched/core/internal";
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseAllDocuments,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";

type Collection = YAMLMap | YAMLSeq;
type Item = Node | Pair;

/** A document's number in the file, and then the keys within it. */
export type Address = readonly [document: number, ...FieldPath];

export const documentsOf = (text: string): Document.Parsed[] =>
  parseAllDocuments(text, { uniqueKeys: false, keepSourceTokens: true });

export const startOf = (item: Item): number => (isPair(item) ? startOf(item.key as Node) : item.range![0]);

/** Where the value's last character is, before any comment or line break. */
function endOf(text: string, item: Item): number {
  if (isPair(item)) return endOf(text, (item.value ?? item.key) as Node);
  if (isCollection(item) && !item.flow) return endOf(text, item.items.at(-1) as Item);
  return text.slice(0, item.range![1]).trimEnd().length;
}

const lineStart = (text: string, offset: number) => text.lastIndexOf("\n", offset - 1) + 1;
const lineEnd = (text: string, offset: number) => offset + text.slice(offset).search(/\r?\n|$/);
const nextLine = (text: string, offset: number) => text.indexOf("\n", offset) + 1 || text.length;
const before = (text: string, offset: number) => text.slice(lineStart(text, offset), offset).replace("\uFEFF", "");
const isFirstOnLine = (text: string, offset: number) => before(text, offset).trim() === "";
const marginOf = (text: string, offset: number) => /^[ \t]*/.exec(before(text, offset))![0];
const lineBreakOf = (text: string) => /\r?\n/.exec(text)?.[0] ?? "\n";
const spansLines = (text: string, item: Item) => text.slice(startOf(item), endOf(text, item)).includes("\n");

const spliced = (text: string, start: number, end: number, inserted: string) =>
  text.slice(0, start) + inserted.replaceAll("\n", lineBreakOf(text)) + text.slice(end);

const indented = (lines: string, margin: string) => lines.replaceAll("\n", `\n${margin}`);

/** kubectl reads YAML 1.1, in which `yes` and `on` need quotes. */
const YAML_STYLE = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false } as const;

export const blockText = (text: string, value: unknown): string =>
  stringify(value, {
    ...YAML_STYLE,
    indent: Math.max(2, /^\w.*:\r?\n( +)\w/m.exec(text)?.[1]?.length ?? 2),
    indentSeq: !/^( *)\w.*:\r?\n\1- /m.test(text),
  }).trimEnd();

/** One pair of a map or one item of a list, as it stands between the brackets. */
function flowItemText(text: string, wrapped: object, margin: string | undefined): string {
  const isJson = /^\uFEFF?\s*[[{][\s[{]*"/.test(text);
  if (!isJson)
    return stringify(wrapped, { ...YAML_STYLE, collectionStyle: "flow" })
      .trim()
      .slice(1, -1)
      .trim();
  if (margin === undefined) return JSON.stringify(wrapped).slice(1, -1);
  const step = /^[ \t]+/m.exec(text)?.[0] ?? "  ";
  const inner = JSON.stringify(wrapped, null, step).slice(2, -2).replaceAll(`\n${step}`, "\n").trim();
  return indented(inner, margin);
}

/** In a block list, an item begins at its dash. */
function itemStart(parent: Collection, item: Item): number {
  const { srcToken } = parent;
  if (srcToken?.type !== "block-seq") return startOf(item);
  const { start } = srcToken.items[(parent.items as Item[]).indexOf(item)]!;
  return start.find(({ type }) => type === "seq-item-ind")!.offset;
}

function itemText(text: string, parent: Collection, neighbour: Item, wrapped: object): string {
  const start = itemStart(parent, neighbour);
  if (!parent.flow) return indented(blockText(text, wrapped), " ".repeat(before(text, start).length));
  return flowItemText(text, wrapped, isFirstOnLine(text, start) ? marginOf(text, start) : undefined);
}

/** A new key goes before the nested blocks. Their last lines, an env value for one, then stay out of the diff. */
function inserting(text: string, parent: Collection, wrapped: object): string {
  const items = parent.items as Item[];
  const firstBlock = isMap(parent) ? items.findIndex((item) => spansLines(text, item)) : -1;
  const previous = firstBlock < 0 ? items.at(-1) : items[firstBlock - 1];
  const neighbour = previous ?? items[0]!;
  const added = itemText(text, parent, neighbour, wrapped);
  const start = itemStart(parent, neighbour);
  const separator = !parent.flow
    ? `\n${" ".repeat(before(text, start).length)}`
    : `,${isFirstOnLine(text, start) ? `\n${marginOf(text, start)}` : " "}`;
  if (!previous) return spliced(text, start, start, added + separator);
  const end = parent.flow ? endOf(text, previous) : lineEnd(text, endOf(text, previous));
  return spliced(text, end, end, separator + added);
}

function replacing(text: string, parent: Collection, item: Item, key: FieldPath[number], value: unknown): string {
  const old = (isPair(item) ? item.value : item) as Node | null;
  const isSimple = typeof value !== "object" || value === null;
  const keepsItsForm = isSimple
    ? isScalar(old) && old.source !== ""
    : isCollection(old) && old.flow && old.items.length > 0;
  if (old && keepsItsForm) {
    const margin = spansLines(text, old) ? marginOf(text, startOf(old)) : undefined;
    return spliced(text, startOf(old), endOf(text, old), flowItemText(text, [value], margin));
  }
  const start = itemStart(parent, item);
  return spliced(text, start, endOf(text, item), itemText(text, parent, item, wrap(key, value)));
}

function removing(text: string, parent: Collection, item: Item): string {
  const items = parent.items as Item[];
  const [previous, next] = [items[items.indexOf(item) - 1], items[items.indexOf(item) + 1]];
  const start = itemStart(parent, item);
  if (!parent.flow && isFirstOnLine(text, start))
    return spliced(text, lineStart(text, start), nextLine(text, endOf(text, item)), "");
  return next
    ? spliced(text, start, itemStart(parent, next), "")
    : spliced(text, endOf(text, previous!), endOf(text, item), "");
}

const wrap = (key: FieldPath[number], value: unknown): object => (typeof key === "number" ? [value] : { [key]: value });

const itemIn = (parent: Collection, key: FieldPath[number]) =>
  (isSeq(parent)
    ? parent.items[Number(key)]
    : parent.items.findLast((pair) => isScalar(pair.key) && String(pair.key.value) === key)) as Item | undefined;

function withoutDocument(text: string, { range: [start, , end] }: Document.Parsed, isFirst: boolean): string {
  const rest = isFirst && !text.startsWith("---", start) ? text.slice(end).replace(/^---\r?\n/, "") : text.slice(end);
  return text.slice(0, start) + rest;
}

/** With `value` at that address, or without the field if it is undefined. Missing maps on the way are made. */
export function withValue(text: string, [number, ...path]: Address, value: unknown): string {
  const document = documentsOf(text)[number]!;
  if (path.length === 0) return withoutDocument(text, document, number === 0);
  let parent = document.contents as Collection;
  for (const [depth, key] of path.entries()) {
    const item = itemIn(parent, key);
    const inner = isPair(item) ? item.value : item;
    const rest = path.slice(depth + 1);
    if (rest.length > 0 && isCollection(inner) && inner.items.length > 0) {
      parent = inner;
      continue;
    }
    if (rest.some((step) => typeof step === "number") || (rest.length > 0 && isAlias(inner)))
      throw new NoDiff("The field is not written out in your file: it comes from a YAML alias, a patch or a default.");
    if (value === undefined) {
      if (!item || rest.length > 0) return text;
      if (parent.items.length > 1) return removing(text, parent, item);
      return withValue(text, [number, ...path.slice(0, -1)], isSeq(parent) ? [] : {});
    }
    const nested = rest.reduceRight<unknown>((within, step) => wrap(step, within), value);
    return item ? replacing(text, parent, item, key, nested) : inserting(text, parent, wrap(key, nested));
  }
  return text;
}

export function withDocuments(text: string, values: readonly unknown[]): string {
  const added = values.map((value) => `---\n${blockText(text, value)}\n`).join("");
  return spliced(text, text.length, text.length, text.endsWith("\n") ? added : `\n${added}`);
}
