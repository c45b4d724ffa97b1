import { OverBudget } from "./faults.ts";

const MOST_STEPS = 5_000_000;
const CHARACTERS_PER_STEP = 4;
export const DEEPEST_NESTING = 200;

/** The work that one rule may do on one object. It counts steps, not time, so every machine gives the same answer. */
export class StepBudget {
  spent = 0;

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > MOST_STEPS) throw new OverBudget(`the rule exceeded its budget of ${MOST_STEPS} steps`);
  }

  /** For a rule that goes on to another object. */
  renew(): void {
    this.spent = 0;
  }

  spendOnText(length: number): void {
    this.spend(1 + Math.floor(length / CHARACTERS_PER_STEP));
  }

  /** Charges for a value as if written out: shared parts let a few steps build one of any size. */
  weigh<Value>(value: Value, depth = 0): Value {
    if (depth > DEEPEST_NESTING) throw new OverBudget(`a value is nested more than ${DEEPEST_NESTING} levels deep`);
    this.spendOnText(typeof value === "string" ? value.length : 0);
    if (Array.isArray(value)) for (const item of value) this.weigh(item, depth + 1);
    else if (typeof value === "object") {
      for (const key in value) {
        this.spendOnText(key.length);
        this.weigh(value[key], depth + 1);
      }
    }
    return value;
  }
}
