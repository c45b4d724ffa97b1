import { useState } from "preact/hooks";

const GROWTH = 4;
const LEAST_STEP = 16;

/** The first few items, and a button for more that says how many are left. */
export function usePaging<Item>(items: readonly Item[], pageSize: number, plural: string) {
  const [asked, setAsked] = useState(0);
  const count = Math.max(asked, pageSize);
  const more = items.length > count && (
    <button type="button" class="more" onClick={() => setAsked(Math.max(count * GROWTH, count + LEAST_STEP))}>
      Show more: {count} of {items.length} {plural}
    </button>
  );
  return { shown: items.slice(0, count), more };
}
