import { createContext } from "preact";
import { useContext } from "preact/hooks";

const GROWTH = 4;
const LEAST_STEP = 16;

/** How many items were asked for, by list. The sides of a panel share it, so that their rows stay the same. */
export const Pages = createContext({ asked: {} as Record<string, number>, ask(_list: string, _count: number) {} });

/** The first few items, and a button for more that says how many are left. */
export function usePaging<Item>(items: readonly Item[], pageSize: number, plural: string, list = plural) {
  const { asked, ask } = useContext(Pages);
  const count = Math.max(asked[list] ?? 0, pageSize);
  const more = items.length > count && (
    <button type="button" class="more" onClick={() => ask(list, Math.max(count * GROWTH, count + LEAST_STEP))}>
      Show more: {count} of {items.length} {plural}
    </button>
  );
  return { shown: items.slice(0, count), more };
}
