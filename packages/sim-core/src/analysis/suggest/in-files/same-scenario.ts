// Do the edited files give what the fix gives as a variant?

import { refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Scenario } from "../../../scenario/scenario.ts";
import { canonicalJson, compareText } from "../../../support/json.ts";
import type { Edits } from "../change.ts";

/** All that decides a run. A new object may be created before the others or applied with them. */
function substanceOf(scenario: Scenario, added: ReadonlySet<string>): string {
  const { existing, created, applied, running, nodeGroups, settings, timeline } = scenario;
  const sorted = (objects: readonly KubeObject[], isAdded: boolean) =>
    objects.filter((object) => added.has(refOf(object)) === isAdded).sort((a, b) => compareText(refOf(a), refOf(b)));
  return canonicalJson({
    given: [existing, created, applied].map((objects) => sorted(objects, false)),
    added: sorted([...existing, ...created, ...applied], true),
    running,
    nodeGroups: nodeGroups.toSorted((a, b) => compareText(a.name, b.name)),
    settings,
    timeline: timeline.map(({ location: _, ...entry }) => entry),
  });
}

export function isSameScenario(edited: Scenario, fixed: Scenario, { objects = [] }: Edits): boolean {
  const added = new Set(objects.map((object) => refOf(object as unknown as KubeObject)));
  return substanceOf(edited, added) === substanceOf(fixed, added);
}
