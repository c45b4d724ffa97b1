// Finds in a file's text the map that an origin points at.
import type { FieldPath, MapEdit } from "@simsched/core/internal";
import { isMap, isScalar, isSeq, type Node, type YAMLMap } from "yaml";
import { type Address, documentsOf, startOf } from "./document-text.ts";

interface Found {
  map: YAMLMap;
  path: FieldPath;
  /** Of its key, if it has one. */
  offset: number;
}

function* mapsIn(node: unknown, path: FieldPath, keyOffset?: number): Generator<Found> {
  if (isSeq(node)) for (const [at, item] of node.items.entries()) yield* mapsIn(item, [...path, at]);
  if (!isMap(node)) return;
  yield { map: node, path, offset: keyOffset ?? startOf(node) };
  for (const { key, value } of node.items)
    if (isScalar(key)) yield* mapsIn(value, [...path, String(key.value)], startOf(key as Node));
}

function offsetAt(text: string, line: number, column: number): number {
  const start = text.split("\n", line - 1).reduce((length, { length: more }) => length + more + 1, 0);
  // Columns do not count a byte-order mark.
  return start + column - (text[start] === "\uFEFF" ? 0 : 1);
}

export function addressOf(text: string, { origin, kind }: MapEdit): Address | undefined {
  const { line, column } = origin.location()!;
  const wanted = offsetAt(text, line, column);
  for (const [number, { contents }] of documentsOf(text).entries()) {
    for (const { map, path, offset } of mapsIn(contents, [])) {
      // The items of a typed list have no kind.
      const isOfKind = kind === undefined || (map.get("kind") ?? (path.at(-2) === "items" && kind)) === kind;
      if (offset === wanted && isOfKind) return [number, ...path];
    }
  }
  return undefined;
}
