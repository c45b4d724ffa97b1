const GONE = Symbol("gone");

/** Up to this size, a copy costs less than keeping changes apart. */
const SMALL = 48;

/** What a map has had done to it since it came to share its base. */
interface Changes<Key, Value> {
  values: Map<Key, Value | typeof GONE>;
  /** The keys that come after those of the base, in order. One that was deleted and set again is among them. */
  appended: Set<Key>;
}

export interface MapView<Key, Value> extends Omit<ForkableMap<Key, Value>, "set" | "delete" | "fork"> {}

/**
 * A `Map`, with the same order, whose forks cost what is written to them and not what they hold: they share a base
 * that nobody writes, and each keeps its own changes beside it. No value may be `undefined`.
 */
export class ForkableMap<Key, Value> {
  #base: Map<Key, Value>;
  #sharesBase = false;
  #changes: Changes<Key, Value> | undefined;
  #growth = 0;

  /** It takes the map over. */
  constructor(base = new Map<Key, Value>()) {
    this.#base = base;
  }

  /** An independent copy. */
  fork(): ForkableMap<Key, Value> {
    // Each fork copies the changes, and a merge copies the base: the square root keeps the sum of the two least.
    if (this.#changes && this.#changes.values.size ** 2 > this.#base.size) this.#merge();
    const copy = new ForkableMap(this.#base);
    this.#sharesBase = copy.#sharesBase = true;
    copy.#changes = this.#changes && {
      values: new Map(this.#changes.values),
      appended: new Set(this.#changes.appended),
    };
    copy.#growth = this.#growth;
    return copy;
  }

  get size(): number {
    return this.#base.size + this.#growth;
  }

  get(key: Key): Value | undefined {
    const changed = this.#changes?.values.get(key);
    if (changed === undefined) return this.#base.get(key);
    return changed === GONE ? undefined : changed;
  }

  set(key: Key, value: Value): void {
    const changes = this.#changesToWrite();
    if (!changes) return void this.#base.set(key, value);
    if (this.get(key) === undefined) {
      changes.appended.add(key);
      this.#growth++;
    }
    changes.values.set(key, value);
  }

  delete(key: Key): void {
    if (this.#sharesBase && this.get(key) === undefined) return;
    const changes = this.#changesToWrite();
    if (!changes) return void this.#base.delete(key);
    changes.appended.delete(key);
    changes.values.set(key, GONE);
    this.#growth--;
  }

  /** `visit` must not write to this map. */
  forEach(visit: (value: Value, key: Key) => void): void {
    if (!this.#changes) return void this.#base.forEach(visit);
    const { values, appended } = this.#changes;
    this.#base.forEach((value, key) => {
      const changed = values.get(key);
      if (changed === undefined) visit(value, key);
      else if (changed !== GONE && !appended.has(key)) visit(changed, key);
    });
    for (const key of appended) visit(values.get(key) as Value, key);
  }

  /** A later write may or may not show in this, or in `values` and `entries`. */
  keys(): Iterable<Key> {
    return this.#changes ? this.map((_, key) => key) : this.#base.keys();
  }

  values(): Iterable<Value> {
    return this.#changes ? this.map((value) => value) : this.#base.values();
  }

  entries(): Iterable<[Key, Value]> {
    return this.#changes ? this.map((value, key): [Key, Value] => [key, value]) : this.#base.entries();
  }

  map<Item>(itemOf: (value: Value, key: Key) => Item): Item[] {
    const items: Item[] = [];
    this.forEach((value, key) => {
      items.push(itemOf(value, key));
    });
    return items;
  }

  /** At least every key of the other map that has another value here, or none. */
  keysThatMayDifferIn(other: MapView<Key, Value>): Iterable<Key> {
    if (!(#base in other) || other.#base !== this.#base) return other.keys();
    return new Set([this, other].flatMap((map) => [...(map.#changes?.values.keys() ?? [])]));
  }

  /** Undefined when the base itself may be written. */
  #changesToWrite(): Changes<Key, Value> | undefined {
    if (!this.#sharesBase) return undefined;
    const { size } = this.#base;
    if (size <= SMALL || (this.#changes?.values.size ?? 0) > size / 2) return void this.#merge();
    this.#changes ??= { values: new Map(), appended: new Set() };
    return this.#changes;
  }

  #merge(): void {
    this.#base = new Map(this.#changes ? this.entries() : this.#base);
    this.#sharesBase = false;
    this.#changes = undefined;
    this.#growth = 0;
  }
}
