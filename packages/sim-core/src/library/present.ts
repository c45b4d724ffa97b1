// What crosses to the caller: fresh JSON data, and errors with their file and line.

import { locatedProblem } from "../scenario/locating.ts";
import type { Locate } from "../scenario/scenario.ts";
import { InputError } from "../support/input-error.ts";
import { isMap } from "../support/json.ts";

/** A scenario that was given as an object is read under this name. Its lines would mean nothing to the caller. */
export const BUILT_FILE = "<object>";

const isMadeUp = (key: string, value: unknown) => key === "location" && isMap(value) && value.file === BUILT_FILE;

export const plain = <Data extends object>(data: Data): Data =>
  JSON.parse(JSON.stringify(data, (key, value) => (isMadeUp(key, value) ? undefined : value)));

export function presentable(error: unknown, locate: Locate = () => undefined): unknown {
  if (!(error instanceof InputError)) return error;
  return new InputError(plain(error.problems.map((problem) => locatedProblem(problem, locate))));
}
