// Finds what is valid, and probably not what was meant.

import { controllerRefOf, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Notice } from "../../engine/notices.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { overfullNodes } from "./overfull.ts";
import { unmetNodeSelectors, uselessTerms } from "./placement.ts";
import { unitSlips } from "./quantities.ts";
import { emptySelectors, missingObjects, misspeltAnnotations } from "./references.ts";
import { type LintWarning, type Rule, Survey } from "./survey.ts";

const RULES: Rule[] = [
  unitSlips,
  uselessTerms,
  unmetNodeSelectors,
  emptySelectors,
  missingObjects,
  misspeltAnnotations,
];

/** Most objects of a large input are nodes, and they have neither pods nor selectors. */
const NODE_RULES: Rule[] = [unitSlips];

export function lint(scenario: Scenario): LintWarning[] {
  const survey = new Survey(scenario);
  // A controller's objects only repeat its template.
  const isOriginal = (object: KubeObject) => !survey.has(controllerRefOf(object) ?? "");
  const warnings: LintWarning[] = [];
  for (const object of survey.objects.filter(isOriginal)) {
    for (const rule of object.kind === "Node" ? NODE_RULES : RULES) {
      for (const finding of rule(object, survey)) warnings.push({ ...finding, object: refOf(object) });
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
