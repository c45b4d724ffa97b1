// The engine knows objects and fields, not files. This adds file and line to the mistakes that it finds.
import { InputError, type Problem } from "../support/input-error.ts";
import type { Locate } from "./scenario.ts";

export const locatedProblem = (problem: Problem, locate: Locate): Problem => ({
  ...problem,
  location: problem.location ?? (problem.object ? locate(problem.object, problem.path) : undefined),
});

export async function locating<Result>(locate: Locate, act: () => Promise<Result>): Promise<Result> {
  try {
    return await act();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => locatedProblem(problem, locate)));
  }
}
