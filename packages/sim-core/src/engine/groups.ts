interface Group<Value> {
  /** The only copy of the structure that may change these items in place. */
  owner: object;
  items: Map<string, Value>;
}

const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

/** A map of maps that forks in time proportional to the number of groups: a group is copied when first written. */
export class Groups<Name, Value> {
  #groups = new Map<Name, Group<Value>>();
  #owner = {};

  /** A view that a later write may or may not show; copy it before writing in a loop. */
  of(name: Name): ReadonlyMap<string, Value> {
    return this.#groups.get(name)?.items ?? NOTHING;
  }

  names(): IterableIterator<Name> {
    return this.#groups.keys();
  }

  set(name: Name, key: string, value: Value): void {
    this.#writable(name).set(key, value);
  }

  delete(name: Name, key: string): void {
    const items = this.of(name);
    if (!items.has(key)) return;
    if (items.size === 1) this.#groups.delete(name);
    else this.#writable(name).delete(key);
  }

  fork(): Groups<Name, Value> {
    const copy = new Groups<Name, Value>();
    copy.#groups = new Map(this.#groups);
    this.#owner = {};
    return copy;
  }

  #writable(name: Name): Map<string, Value> {
    const group = this.#groups.get(name);
    if (group?.owner === this.#owner) return group.items;
    const items = new Map(group?.items);
    this.#groups.set(name, { owner: this.#owner, items });
    return items;
  }
}
