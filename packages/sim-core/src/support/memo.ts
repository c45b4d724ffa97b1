/** Remembers the result for each frozen argument, for as long as that argument lives. */
export function memoByIdentity<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const found = known.get(key);
    if (found !== undefined || known.has(key)) return found as Value;
    const value = compute(key);
    known.set(key, value);
    return value;
  };
}

/**
 * As `memoByIdentity` with a second argument, of which only the latest is kept. Forks that derive the same thing
 * from the same object then get the very same result, and with it everything that is cached about that.
 */
export function memoByIdentityAndText<Key extends object, Value>(compute: (key: Key, detail: string) => Value) {
  const known = new WeakMap<Key, { detail: string; value: Value }>();
  return (key: Key, detail: string): Value => {
    const latest = known.get(key);
    if (latest?.detail === detail) return latest.value;
    const value = compute(key, detail);
    known.set(key, { detail, value });
    return value;
  };
}

/** Remembers the last call only, for work that comes in runs, such as the replicas of one workload. */
export function memoOfLast<Value, A, B = void, C = void>(
  compute: (a: A, b: B, c: C) => Value,
): (a: A, b: B, c: C) => Value {
  let last: { a: A; b: B; c: C; value: Value } | undefined;
  return (a, b, c) => {
    if (!last || last.a !== a || last.b !== b || last.c !== c) last = { a, b, c, value: compute(a, b, c) };
    return last.value;
  };
}

const LONGEST_REMEMBERED = 10_000;

/** For texts and numbers, of which an input spells few distinct ones many times over. When full, it starts afresh. */
export function memoByValue<Value, Key extends string | number = string>(
  compute: (key: Key) => Value,
  mostRemembered = 10_000,
): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    const found = known.get(key);
    if (found !== undefined || known.has(key)) return found as Value;
    const value = compute(key);
    if (known.size >= mostRemembered) known.clear();
    if (typeof key === "number" || key.length <= LONGEST_REMEMBERED) known.set(key, value);
    return value;
  };
}

/** Computed when it is first asked for. */
export function once<Value>(compute: () => Value): () => Value {
  let kept: { value: Value } | undefined;
  return () => {
    kept ??= { value: compute() };
    return kept.value;
  };
}
