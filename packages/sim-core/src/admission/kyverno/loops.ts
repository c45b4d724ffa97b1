import type { RuleScope } from "./context/scope.ts";
import { explaining } from "./faults.ts";

export interface Iteration {
  element: unknown;
  scope: RuleScope;
}

/** The turns of a `foreach`. Anything but a list is one element, and nulls are passed over. */
export function iterationsOf(list: string, scope: RuleScope, nesting: number): Iteration[] {
  const found = explaining(`failed to evaluate list ${list}`, () => scope.query(list));
  return (Array.isArray(found) ? found : [found]).flatMap((element, elementIndex) => {
    scope.evaluation.budget.spend(10);
    if (element === null) return [];
    const numbered = { [`element${nesting}`]: element, [`elementIndex${nesting}`]: elementIndex };
    return [{ element, scope: scope.with({ element, elementIndex, ...numbered }) }];
  });
}
