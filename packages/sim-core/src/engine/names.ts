import { makeRef, type Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { hashText, mixHash, NAME_ALPHABET } from "../support/hash.ts";
import { Table } from "./state/table.ts";
import type { World } from "./world.ts";

const SUFFIX_LENGTH = 5;
const LONGEST_PREFIX = 63 - SUFFIX_LENGTH;

const namesGiven = new Table<number>("names-given", { fingerprint: false });

/** The prefix's nth name. It owes nothing to the seed, so a pod has the same name in every run. */
export function generatedName(prefix: string, ordinal: number): string {
  let bits = mixHash(hashText(prefix), ordinal);
  let suffix = "";
  while (suffix.length < SUFFIX_LENGTH) {
    suffix += NAME_ALPHABET[bits % NAME_ALPHABET.length];
    bits = Math.floor(bits / NAME_ALPHABET.length);
  }
  return prefix.slice(0, LONGEST_PREFIX) + suffix;
}

/** Gives the counts that decide which pod will get one of those names. No other count can matter to a search. */
export function countsBehind(names: Iterable<string>): (world: World) => [prefix: string, count: number][] {
  const stems = new Set(Array.from(names, (name) => name.slice(0, -SUFFIX_LENGTH)));
  return (world) => namesGiven.rows(world).filter(([prefix]) => stems.has(prefix.slice(0, LONGEST_PREFIX)));
}

/** A free name for an object that has only `generateName`. */
export function generateName(world: World, { kind, metadata }: KubeObject): { name: string; ref: Ref } {
  const { generateName = "", namespace } = metadata;
  for (let ordinal = namesGiven.get(world, generateName) ?? 0; ; ordinal++) {
    const name = generatedName(generateName, ordinal);
    const ref = makeRef(kind, namespace, name);
    if (world.store.get(ref)) continue;
    namesGiven.set(world, generateName, ordinal + 1);
    return { name, ref };
  }
}
