// Scenarios from a few lines of YAML.

import { refOf } from "../../api/ref.ts";
import { describeProblem, InputError } from "../../support/input-error.ts";
import { scenarioFromText } from "../load.ts";

const HEADER = "apiVersion: simsched/v1\nkind: Scenario\nname: test";

/** The header goes last, so that the body's lines keep their numbers. */
export const withHeader = (body) => `${body}\n${HEADER}\n`;

export const resolved = (body, { variant = "base", files, extra, options } = {}) =>
  scenarioFromText(withHeader(body), files, options).resolve(variant, extra);

export const scenarioOf = (body, options) => resolved(body, options).scenario;

export const objectIn = ({ existing, created }, ref) =>
  [...created, ...existing].find((object) => refOf(object) === ref);

export const refsOf = (objects, kind) => objects.filter((object) => !kind || object.kind === kind).map(refOf);

/** Each on one line, with its mend after a bar. */
export function problemsOf(load) {
  try {
    load();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map((problem) => describeProblem(problem).replace("\n  ", " | "));
  }
  return [];
}
