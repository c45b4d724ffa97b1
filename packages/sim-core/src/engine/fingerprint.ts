// A hash of everything that decides a world's future. Worlds that differ only in which interchangeable pod or node
// has which name get the same one: names are ranked by the roles that they play, then hashed by rank. The ranking
// is a heuristic, but any ranking is a true renaming, so a poor one can only miss a merge.
import { mixHash } from "../objects/hash.ts";
import { controllerOf } from "../objects/ref.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { type Digest, Digester, join } from "./digest.ts";
import type { World } from "./world.ts";

export interface FingerprintOptions {
  /** Nodes that nothing outside the world's state tells apart. */
  interchangeableNodes?: ReadonlySet<string>;
  /** Generated pod names that something outside the world's state refers to. */
  fixedNames?: ReadonlySet<string>;
  /** Leaves the time out and counts timers from now, so that a state that recurs is recognised. */
  timeless?: boolean;
}

/** Keep one for a whole search: it remembers the digest of every frozen value that it has seen. */
export class Fingerprinter {
  readonly #options: FingerprintOptions;
  readonly #digester: Digester;

  constructor(options: FingerprintOptions = {}) {
    this.#options = options;
    this.#digester = new Digester(options.timeless ?? false);
    for (const name of options.interchangeableNodes ?? []) this.#digester.leaveOpen(name);
  }

  of(world: World): string {
    const facts = world.untraced(() => this.#factsOf(world));
    const ranks = rankNames(
      facts.filter(({ names }) => names.length > 0),
      this.#options.interchangeableNodes,
    );
    let [high, low] = [0, 0];
    for (const fact of facts) {
      let [factHigh, factLow] = [fact.high, fact.low];
      for (const name of fact.names) {
        factHigh = mixHash(factHigh, ranks.get(name)!);
        factLow = mixHash(factLow, ranks.get(name)!);
      }
      high = (high + factHigh) >>> 0;
      low = (low + factLow) >>> 0;
    }
    return high.toString(16).padStart(8, "0") + low.toString(16).padStart(8, "0");
  }

  /** The state as an unordered set: objects, table rows, tasks and timers. */
  #factsOf(world: World): Digest[] {
    const { store, tables, ready, timers, nowMs } = world;
    const digester = this.#digester;
    for (const pod of store.list<Pod>("Pod")) {
      const { name, generateName } = pod.metadata;
      const isGenerated = generateName !== undefined && controllerOf(pod)?.kind !== "StatefulSet";
      if (isGenerated && !this.#options.fixedNames?.has(name)) digester.leaveOpen(name);
    }

    const facts: Digest[] = [];
    const add = (...values: unknown[]) => facts.push(join(values.map((value) => digester.of(value))));
    if (!this.#options.timeless) add(nowMs);
    for (const kind of store.kinds()) for (const object of store.list(kind)) facts.push(digester.of(object));
    for (const table of tables.names()) {
      const { fingerprint } = table.options;
      if (fingerprint) add(table.name, fingerprint([...tables.of(table)] as never));
      else if (fingerprint !== false) for (const [key, row] of tables.of(table)) add(table.name, key, row);
    }
    for (const { kind, key } of ready.all()) add("ready", kind, key);
    for (const { kind, key, atMs } of timers.all()) add("timer", kind, key, atMs - nowMs);
    return facts;
  }
}

type Colours = Map<string, number>;

/** Each name's new colour sums up the facts that it is in, with the colours of the other names there. */
function refine(facts: readonly Digest[], colours: Colours): Colours {
  const refined: Colours = new Map();
  for (const { high, names } of facts) {
    let context = high;
    for (const name of names) context = mixHash(context, colours.get(name) ?? 0);
    for (const [position, name] of names.entries()) {
      refined.set(name, ((refined.get(name) ?? 0) + mixHash(context, position)) >>> 0);
    }
  }
  return refined;
}

/** Nodes are ranked first, so that like pods on like nodes are told apart by their node's rank. */
function rankNames(facts: readonly Digest[], nodes: ReadonlySet<string> = new Set()): Colours {
  const ranks: Colours = new Map();
  const rank = (colours: Colours, isWanted: (name: string) => boolean) => {
    const wanted = [...colours].filter(([name]) => isWanted(name)).sort(([, a], [, b]) => a - b);
    for (const [name] of wanted) ranks.set(name, ranks.size + 1);
  };
  const colours = refine(facts, new Map());
  if (nodes.size > 0) rank(refine(facts, colours), (name) => nodes.has(name));
  rank(refine(facts, new Map([...colours, ...ranks])), (name) => !nodes.has(name));
  return ranks;
}
