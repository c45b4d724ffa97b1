// The budget is counted in steps, not in time, so that a run ends alike on every machine.
import { OverBudget } from "./errors.ts";

const STEPS_PER_EXPRESSION = 1_000_000;
const STEPS_PER_POLICY = 10_000_000;
const CHARACTERS_PER_STEP = 10;

export class Meter {
  #spent = 0;
  #limit = STEPS_PER_EXPRESSION;

  startExpression(): void {
    this.#limit = Math.min(this.#spent + STEPS_PER_EXPRESSION, STEPS_PER_POLICY);
  }

  /** Call it before the work, so that nothing too large is ever built. */
  charge(steps: number): void {
    if (this.#spent + steps > this.#limit) {
      this.#spent = this.#limit;
      throw new OverBudget("operation cancelled: actual cost limit exceeded");
    }
    this.#spent += steps;
  }

  chargeText(characters: number): void {
    this.charge(Math.floor(characters / CHARACTERS_PER_STEP));
  }
}
