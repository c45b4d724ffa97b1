import { ForkableMap, type MapView } from "./forkable-map.ts";

interface Group<Value> {
  /** The only copy of the structure that may change these items in place. */
  owner: object;
  items: ForkableMap<string, Value>;
}

/** Never written, since it has no owner. */
const NOTHING = new ForkableMap<never, never>();

/** A map of maps that is copied in constant time: each map is shared until it is first written, and then forked. */
export class Groups<Name, Value> {
  #groups: ForkableMap<Name, Group<Value>>;
  /** Absent while `#groups` itself is shared. */
  #owner: object | undefined;

  /** Empty, or an independent copy. */
  constructor(origin?: Groups<Name, Value>) {
    this.#groups = origin ? origin.#groups : NOTHING;
    if (origin) origin.#owner = undefined;
  }

  /** A view that a later write may or may not show; copy it before writing in a loop. */
  of(name: Name): MapView<string, Value> {
    return this.#groups.get(name)?.items ?? NOTHING;
  }

  /** Most tables are empty, and then the key is not even hashed. */
  get(name: Name, key: string): Value | undefined {
    return this.#groups.get(name)?.items.get(key);
  }

  names(): Iterable<Name> {
    return this.#groups.keys();
  }

  set(name: Name, key: string, value: Value): void {
    this.#writable(name, this.#groups.get(name)).set(key, value);
  }

  delete(name: Name, key: string): void {
    const group = this.#groups.get(name);
    if (!group || (group.owner !== this.#owner && group.items.get(key) === undefined)) return;
    const items = this.#writable(name, group);
    items.delete(key);
    if (items.size === 0) this.#groups.delete(name);
  }

  #writable(name: Name, group: Group<Value> | undefined): ForkableMap<string, Value> {
    if (group && group.owner === this.#owner) return group.items;
    if (!this.#owner) {
      this.#owner = {};
      this.#groups = this.#groups.fork();
    }
    const items = group?.items.fork() ?? new ForkableMap<string, Value>();
    this.#groups.set(name, { owner: this.#owner, items });
    return items;
  }
}
