import { useState } from "preact/hooks";

/** The first few items, and a button for more that says how many are left. */
export function usePaging<Item>(items: readonly Item[], pageSize: number, plural: string) {
  const [count, setCount] = useState(pageSize);
  const more = items.length > count && (
    <button type="button" class="more" onClick={() => setCount(count * 4)}>
      Show more: {count} of {items.length} {plural}
    </button>
  );
  return { shown: items.slice(0, count), more };
}
