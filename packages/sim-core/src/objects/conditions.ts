import type { Condition } from "./shapes/meta.ts";

interface HasConditions {
  status?: { conditions?: readonly Condition[] };
}

export const conditionOf = (object: HasConditions, type: string): Condition | undefined =>
  object.status?.conditions?.find((condition) => condition.type === type);

export const hasCondition = (object: HasConditions, type: string): boolean =>
  conditionOf(object, type)?.status === "True";

/** For pods and nodes. */
export const isReady = (object: HasConditions): boolean => hasCondition(object, "Ready");

/** Replaces the condition of that type, or adds it. */
export function withCondition(conditions: readonly Condition[] | undefined, condition: Condition): Condition[] {
  const index = conditions?.findIndex(({ type }) => type === condition.type) ?? -1;
  return index < 0 ? [...(conditions ?? []), condition] : conditions!.with(index, condition);
}
