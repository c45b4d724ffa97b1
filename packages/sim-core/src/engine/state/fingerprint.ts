// A hash of everything that decides a world's future. Worlds that differ only in which interchangeable pod or node
// has which name get the same one: names are ranked by the roles that they play, then hashed by rank. The ranking
// is a heuristic, but any ranking is a true renaming, so a poor one can only miss a merge.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, traitsOf } from "../../api/workload.ts";
import { mixHash } from "../../support/hash.ts";
import { countsBehind } from "../names.ts";
import type { World } from "../world.ts";
import { type Digest, Digester, join } from "./digest.ts";
import { StoreDigest } from "./store-digest.ts";

export interface FingerprintOptions {
  /** Nodes that nothing outside the world's state tells apart. */
  interchangeableNodes?: ReadonlySet<string>;
  /** Generated pod names that something outside the world's state refers to. */
  fixedNames?: ReadonlySet<string>;
  /** Pods that are not taken for their twins. That can only miss a merge, and they cost nothing while they stay. */
  keptNames?: ReadonlySet<string>;
  /** Leaves the time out and counts timers from now, so that a state that recurs is recognised. */
  timeless?: boolean;
}

/** Keep one for a whole search: it remembers the digest of every frozen value that it has seen. */
export class Fingerprinter {
  readonly #options: FingerprintOptions;
  readonly #digester: Digester;
  readonly #objects: StoreDigest;
  readonly #nameCounts: ReturnType<typeof countsBehind>;

  constructor(options: FingerprintOptions = {}) {
    this.#options = options;
    this.#digester = new Digester(options.timeless ?? false);
    this.#objects = new StoreDigest(this.#digester);
    this.#nameCounts = countsBehind(options.fixedNames ?? []);
    for (const name of options.interchangeableNodes ?? []) this.#digester.leaveOpen(name);
  }

  of(world: World): string {
    const { facts, names } = numberNames(world.withoutFootprint(() => this.#factsOf(world)));
    const named = facts.filter(({ numbers }) => numbers.length > 0);
    const ranks = rankNames(named, names, this.#options.interchangeableNodes);
    let [high, low] = [0, 0];
    for (const { digest, numbers } of facts) {
      let [factHigh, factLow] = [digest.high, digest.low];
      for (const number of numbers) {
        factHigh = mixHash(factHigh, ranks[number]!);
        factLow = mixHash(factLow, ranks[number]!);
      }
      high = (high + factHigh) >>> 0;
      low = (low + factLow) >>> 0;
    }
    return high.toString(16).padStart(8, "0") + low.toString(16).padStart(8, "0");
  }

  #leaveNameOpen(object: KubeObject): void {
    const { name, generateName } = object.metadata;
    const { fixedNames, keptNames } = this.#options;
    const isGenerated = isPod(object) && generateName !== undefined && !traitsOf(object)?.hasStableNames;
    if (isGenerated && !fixedNames?.has(name) && !keptNames?.has(name)) this.#digester.leaveOpen(name);
  }

  /** The state as an unordered set: objects, table rows, tasks and timers. */
  #factsOf(world: World): Digest[] {
    const { store, tables, ready, timers, nowMs } = world;
    const digester = this.#digester;
    const facts = this.#objects.of(store, (object) => this.#leaveNameOpen(object));
    const add = (...values: unknown[]) => facts.push(join(values.map((value) => digester.of(value))));
    if (!this.#options.timeless) add(nowMs);
    for (const table of tables.names()) {
      const { fingerprint } = table.options;
      if (fingerprint) add(table.name, fingerprint([...tables.of(table).entries()] as never));
      else if (fingerprint !== false) for (const [key, row] of tables.of(table).entries()) add(table.name, key, row);
    }
    for (const [prefix, count] of this.#nameCounts(world)) add("names given", prefix, count);
    for (const { kind, key } of ready.all()) add("ready", kind, key);
    for (const { kind, key, atMs } of timers.all()) add("timer", kind, key, atMs - nowMs);
    return facts;
  }
}

/** A fact with its names as numbers, which are given out in the order in which the names first occur. */
interface NumberedFact {
  digest: Digest;
  numbers: number[];
}

function numberNames(digests: readonly Digest[]): { facts: NumberedFact[]; names: string[] } {
  const numberOf = new Map<string, number>();
  const number = (name: string) => numberOf.get(name) ?? numberOf.set(name, numberOf.size).size - 1;
  const facts = digests.map((digest) => ({ digest, numbers: digest.names.map(number) }));
  return { facts, names: [...numberOf.keys()] };
}

/** By the number of a name. */
type NameClasses = number[];

/** Each name's new colour sums up the facts that it is in, with the colours of the other names there. */
function refine(facts: readonly NumberedFact[], colours: NameClasses): NameClasses {
  const refined = colours.map(() => 0);
  for (const { digest, numbers } of facts) {
    let context = digest.high;
    for (const number of numbers) context = mixHash(context, colours[number]!);
    for (let position = 0; position < numbers.length; position++) {
      const number = numbers[position]!;
      refined[number] = (refined[number]! + mixHash(context, position)) >>> 0;
    }
  }
  return refined;
}

/** Nodes are ranked first, so that like pods on like nodes are told apart by their node's rank. */
function rankNames(facts: readonly NumberedFact[], names: readonly string[], nodes?: ReadonlySet<string>): NameClasses {
  const [ofNodes, ofPods]: [number[], number[]] = [[], []];
  for (let number = 0; number < names.length; number++) (nodes?.has(names[number]!) ? ofNodes : ofPods).push(number);
  const ranks = refine(
    facts,
    names.map(() => 0),
  );
  let ranked = 0;
  // Until a name has its rank, its first colour stands in for it.
  for (const numbers of [ofNodes, ofPods]) {
    const colours = numbers.length > 0 ? refine(facts, ranks) : [];
    for (const number of numbers.sort((a, b) => colours[a]! - colours[b]!)) ranks[number] = ++ranked;
  }
  return ranks;
}
