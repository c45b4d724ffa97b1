// Finds what is valid, and probably not what was meant.

import { controllerRefOf, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Notice } from "../../engine/notices.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { LintInput, type LintRule, type LintWarning } from "./lint-input.ts";
import { overfullNodes } from "./overfull.ts";
import { unmetNodeSelectors, uselessTerms } from "./placement.ts";
import { unitMistakes } from "./quantities.ts";
import { emptySelectors, missingObjects, misspeltAnnotations } from "./references.ts";

const RULES: LintRule[] = [
  unitMistakes,
  uselessTerms,
  unmetNodeSelectors,
  emptySelectors,
  missingObjects,
  misspeltAnnotations,
];

/** Most objects of a large input are nodes, and they have neither pods nor selectors. */
const NODE_RULES: LintRule[] = [unitMistakes];

export function lint(scenario: Scenario): LintWarning[] {
  const input = new LintInput(scenario);
  // A controller's objects only repeat its template.
  const isOriginal = (object: KubeObject) => !input.has(controllerRefOf(object) ?? "");
  const warnings: LintWarning[] = [];
  for (const object of input.objects.filter(isOriginal)) {
    for (const rule of object.kind === "Node" ? NODE_RULES : RULES) {
      for (const finding of rule(object, input)) warnings.push({ ...finding, object: refOf(object) });
    }
  }
  return [...warnings, ...overfullNodes(scenario)];
}

export const lintNotices = (scenario: Scenario): Notice[] =>
  lint(scenario).map(({ rule, object, message, mend }) => ({
    kind: "warning",
    id: `${rule}/${object}`,
    object,
    message: `${object}: ${message}. ${mend}`,
  }));
