import { loadAll, type Schema, YAMLException } from "js-yaml";
import { InputError, type Problem } from "../../support/input-error.ts";
import { DEEPEST_NESTING, MOST_ALIASED_VALUES } from "../limits.ts";
import { originIn, type Written } from "./origin.ts";
import { type Passage, textOf } from "./source-text.ts";
import { syntaxProblem } from "./syntax-problem.ts";
import { outlineOfYaml } from "./yaml-outline.ts";
import { MANIFEST_SCHEMA } from "./yaml-schemas.ts";

export interface ParsedDocument extends Written {
  /** The first key that is given twice. The later value was taken, as kubectl and Helm take it. */
  repeatedKey?: Problem;
}

const OPTIONS = {
  maxDepth: DEEPEST_NESTING,
  maxTotalMergeKeys: MOST_ALIASED_VALUES,
};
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

function load(passage: Passage, schema: Schema): { value: unknown; repeatedKey?: Problem } {
  let repeatedKey: Problem | undefined;
  for (;;) {
    try {
      return {
        value: loadAll(textOf(passage), { ...OPTIONS, schema, json: repeatedKey !== undefined })[0],
        repeatedKey,
      };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const problem = syntaxProblem(passage, error.reason, error.mark?.position);
      if (repeatedKey || !error.reason.includes("duplicated mapping key")) throw new InputError(problem);
      repeatedKey = problem;
    }
  }
}

/** The passage holds at most one document. */
export function parseYaml(passage: Passage, schema = MANIFEST_SCHEMA): ParsedDocument {
  const { source, start, end } = passage;
  const { value, repeatedKey } = load(passage, schema);
  if (ALIAS.test(textOf(passage)) && !isWithinLimits(value, end - start + MOST_ALIASED_VALUES)) {
    throw new InputError({
      message: `aliases expand this document past the limit of ${MOST_ALIASED_VALUES} values and ${DEEPEST_NESTING} levels`,
      mend: "Look for an alias inside its own anchor, or aliases of aliases that multiply.",
      location: source.locationAt(start),
    });
  }
  return { value, repeatedKey, origin: originIn(source, () => outlineOfYaml(passage)) };
}
