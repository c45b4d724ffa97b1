// The values of a large file come from js-yaml, which is ten times as fast as `yaml` but keeps no places.
import { CORE_SCHEMA, defineScalarTag, loadAll, mergeTag, NOT_RESOLVED, YAMLException } from "js-yaml";
import { InputError, type Problem } from "../../support/input-error.ts";
import { DEEPEST_NESTING, MOST_ALIASED_VALUES } from "../limits.ts";
import { type Passage, textOf } from "./source-text.ts";
import { aliasProblem, syntaxProblem } from "./syntax-problem.ts";
import { type Dialect, KUBECTL_SCALARS } from "./yaml-schemas.ts";

const kubectlTags = KUBECTL_SCALARS.map(({ tag, test, resolve }) =>
  defineScalarTag(tag, {
    implicit: true,
    resolve: (text) => (test.test(text) ? resolve(text) : NOT_RESOLVED),
    identify: () => false,
  }),
);
const SCHEMAS = { scenario: CORE_SCHEMA.withTags(mergeTag), manifest: CORE_SCHEMA.withTags(mergeTag, ...kubectlTags) };
const LIMITS = { maxDepth: DEEPEST_NESTING, maxTotalMergeKeys: MOST_ALIASED_VALUES };
const ALIAS = /(?:^|[\s,[{])\*[^\s"']/;

/** Stops counting at the limit, so neither a cycle nor a bomb takes long. */
function isWithinLimits(document: unknown, mostValues: number): boolean {
  let values = 0;
  const fits = (value: unknown, depth: number): boolean => {
    if (++values > mostValues || depth > DEEPEST_NESTING) return false;
    return typeof value !== "object" || value === null || Object.values(value).every((part) => fits(part, depth + 1));
  };
  return fits(document, 0);
}

export function loadLargeYaml(
  passage: Passage,
  dialect: Dialect,
  repeatedKey?: Problem,
): { value: unknown; repeatedKey?: Problem } {
  const text = textOf(passage);
  try {
    const [value] = loadAll(text, { ...LIMITS, schema: SCHEMAS[dialect], json: repeatedKey !== undefined });
    if (!ALIAS.test(text) || isWithinLimits(value, text.length + MOST_ALIASED_VALUES)) return { value, repeatedKey };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const problem = syntaxProblem(passage, error.reason, error.mark?.position);
    if (repeatedKey || !error.reason.includes("duplicated mapping key")) throw new InputError(problem);
    return loadLargeYaml(passage, dialect, problem);
  }
  throw new InputError(aliasProblem(passage));
}
