// The ways in which evaluating a rule ends early. Messages name expressions and places, never an object's values.

/** What Kyverno itself reports as a rule error. A `default` or a loop may recover from it. */
export class RuleError extends Error {}

export class MissingKey extends RuleError {}

/** Ends the rule as an error, whatever it would recover from. */
export class OverBudget extends Error {}

/** Says what was being done when a rule error happened. */
export function explaining<Result>(doing: string, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    if (error instanceof RuleError) error.message = `${doing}: ${error.message}`;
    throw error;
  }
}

/** The result, or else the rule error. */
export function attempt<Result>(act: () => Result): Result | RuleError {
  try {
    return act();
  } catch (error) {
    if (error instanceof RuleError) return error;
    throw error;
  }
}
