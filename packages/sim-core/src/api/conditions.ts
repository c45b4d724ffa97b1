import type { Condition } from "./shapes/meta.ts";

interface HasConditions {
  status?: { conditions?: readonly Condition[] };
}

/** On a frozen array, `findIndex` takes three times as long. */
function positionOf(conditions: readonly Condition[], type: string): number {
  let position = 0;
  while (position < conditions.length && conditions[position]!.type !== type) position++;
  return position;
}

export function conditionOf(object: HasConditions, type: string): Condition | undefined {
  const conditions = object.status?.conditions;
  return conditions?.[positionOf(conditions, type)];
}

export const hasCondition = (object: HasConditions, type: string): boolean =>
  conditionOf(object, type)?.status === "True";

/** For pods and nodes. */
export const isReady = (object: HasConditions): boolean => hasCondition(object, "Ready");

/** Replaces the condition of that type, or adds it. */
export function withCondition(conditions: readonly Condition[] | undefined, condition: Condition): Condition[] {
  return conditions ? conditions.toSpliced(positionOf(conditions, condition.type), 1, condition) : [condition];
}
