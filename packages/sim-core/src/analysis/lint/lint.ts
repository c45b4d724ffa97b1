// Finds what is valid, and probably not what was meant.
import type { Notice } from "../../engine/notices.ts";
import { controllerRefOf, type Ref, refOf } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { unmetNodeSelectors, uselessTerms } from "./placement.ts";
import { unitSlips } from "./quantities.ts";
import { emptySelectors, missingObjects, misspeltAnnotations } from "./references.ts";
import { type Finding, type Rule, Survey } from "./survey.ts";

export interface LintWarning extends Finding {
  object: Ref;
}

const RULES: Rule[] = [
  unitSlips,
  uselessTerms,
  unmetNodeSelectors,
  emptySelectors,
  missingObjects,
  misspeltAnnotations,
];

export function lint(scenario: Scenario): LintWarning[] {
  const survey = new Survey(scenario);
  // A controller's objects only repeat its template.
  const isOriginal = (object: KubeObject) => !survey.has(controllerRefOf(object) ?? "");
  return survey.objects
    .filter(isOriginal)
    .flatMap((object) =>
      RULES.flatMap((rule) => Array.from(rule(object, survey), (finding) => ({ ...finding, object: refOf(object) }))),
    );
}

export const lintNotices = (scenario: Scenario): Notice[] =>
  lint(scenario).map(({ rule, object, message, mend }) => ({
    kind: "warning",
    id: `${rule}/${object}`,
    object,
    message: `${object}: ${message}. ${mend}`,
  }));
