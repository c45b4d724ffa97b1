import type { Notice } from "../engine/notices.ts";
import { describeProblem, InputError, type Problem } from "../support/input-error.ts";
import { compareText } from "../support/json.ts";
import { MOST_PROBLEMS } from "./limits.ts";
import type { Origin } from "./text/origin.ts";

const inFileOrder = ({ location: a }: Problem, { location: b }: Problem) =>
  compareText(a?.file ?? "", b?.file ?? "") || (a && b ? a.line - b.line || a.column - b.column : 0);

/** Gathers what is wrong with the input, so that the user sees all of it at once. */
export class Findings {
  readonly notices: Notice[] = [];
  readonly #problems = new Map<string, Problem>();

  get problems(): Problem[] {
    return [...this.#problems.values()].sort(inFileOrder);
  }

  get problemCount(): number {
    return this.#problems.size;
  }

  add(problem: Problem): void {
    const text = describeProblem(problem);
    if (this.#problems.size >= MOST_PROBLEMS && !this.#problems.has(text)) {
      throw new InputError([...this.problems, { message: `stopped after ${MOST_PROBLEMS} mistakes` }]);
    }
    this.#problems.set(text, problem);
  }

  warn(id: string, message: string): void {
    this.notices.push({ kind: "warning", id, message });
  }

  /** Undefined when the work threw an `InputError`, whose problems are then kept; those with no place get `origin`. */
  attempt<Result>(work: () => Result, origin?: Origin): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) {
        this.add(origin && !problem.location ? origin.problem(problem.message, problem.mend) : problem);
      }
      return undefined;
    }
  }

  throwIfAny(): void {
    if (this.#problems.size > 0) throw new InputError(this.problems);
  }
}
