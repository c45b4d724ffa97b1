// Splits a job over machines: item 1 goes to shard 1, item 2 to shard 2, and so on round.

import { createHash } from "node:crypto";
import { InputError, listed } from "@simsched/core/internal";
import { InvalidArgumentError } from "commander";
import { VERSION } from "../version.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

/** What a shard's JSON says of itself. */
export interface ShardStamp extends Shard {
  /** The same in all shards of one piece of work. */
  work: string;
}

const MOST_SHARDS = 100_000;

const hashOf = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError("Write I/N with I from 1 to N, such as 2/4.");
}

export const itemsOfShard = <Item>(items: readonly Item[], shard: Shard | undefined): readonly Item[] =>
  shard ? items.filter((_, position) => position % shard.count === shard.index - 1) : items;

/** Checkouts lie in different folders on different machines, so locations are no part of the work. */
export function stampOf(shard: Shard | undefined, ...work: unknown[]): ShardStamp | undefined {
  if (!shard) return undefined;
  const text = JSON.stringify([VERSION, work], (key, value) => (key === "location" ? undefined : value));
  return { ...shard, work: hashOf(text) };
}

/** A shard's JSON carries this, so that `merge` need not doubt each of its fields. */
export const checksumOf = (kind: unknown, report: object): string => hashOf(JSON.stringify([kind, report]));

/** The shards in order. A missing one would let its failures pass unseen, so it is an error. */
export function wholeSet<Part extends { shard: ShardStamp }>(parts: readonly Part[]): Part[] {
  const { count, work } = parts[0]!.shard;
  const refuse = (message: string) =>
    new InputError({ message, mend: "Give the JSON of every shard of one command, each once." });
  if (parts.some(({ shard }) => shard.count !== count || shard.work !== work)) {
    throw refuse("these shards come from different inputs, flags or versions of simsched");
  }
  const given = new Set(parts.map(({ shard }) => shard.index));
  if (given.size < parts.length) throw refuse("a shard is given twice");
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !given.has(index));
  if (missing.length > 0) throw refuse(`missing: shard ${listed(missing.map(String))} of ${count}`);
  return parts.toSorted((a, b) => a.shard.index - b.shard.index);
}

/** Undoes `itemsOfShard`. */
export function interleaved<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const longest = Math.max(...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat();
}
