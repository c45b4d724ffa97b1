export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The map's entry for the key, made first if there is none. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** `new Map(map)` goes through an iterator, and takes twice as long. */
export function copyOf<Key, Value>(map: ReadonlyMap<Key, Value>): Map<Key, Value> {
  const copy = new Map<Key, Value>();
  map.forEach((value, key) => void copy.set(key, value));
  return copy;
}

/** As `items.sort(order)`, which has a cost of its own even for a short list that is in order already. */
export function sortedInPlace<Item>(items: Item[], order: (a: Item, b: Item) => number): Item[] {
  for (let at = 1; at < items.length; at++) if (order(items[at - 1]!, items[at]!) > 0) return items.sort(order);
  return items;
}

/** As `lists.flat()`, which copies item by item and is far slower. For a few lists only. */
export const joined = <Item>(lists: readonly Item[][]): Item[] => ([] as Item[]).concat(...lists);

export function sumOf<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

export const countOf = <Item>(items: Iterable<Item>, matches: (item: Item) => boolean): number =>
  sumOf(items, (item) => (matches(item) ? 1 : 0));
