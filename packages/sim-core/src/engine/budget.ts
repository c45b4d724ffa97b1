// A limit on the work done for one question. The core has no clock, so the caller measures.

export interface Budget {
  /** The share that is used up; from 1 on, no step is taken. Asked before every step, so it must be cheap. */
  used(): number;
  /** Asked between steps where the work can wait. A promise lets other work have a turn. */
  pause?(): Promise<unknown> | undefined;
}

export const UNLIMITED: Budget = { used: () => 0 };

/** Thrown in place of a step. The world that was to take it is of no further use. */
export class OutOfBudget extends Error {}

/** Undefined if the budget ran out first. */
export async function withinBudget<Result>(work: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof OutOfBudget) return undefined;
    throw error;
  }
}
