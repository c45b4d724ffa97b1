// What a scenario's variants are, before any is run: what each changes, and which belong together.

import { BASE_VARIANT } from "../../scenario/format/schema.ts";
import type { Resolved, Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import { entryOf } from "../../support/collections.ts";
import { deepEqual } from "../../support/json.ts";
import { oneLine } from "../../support/phrases.ts";
import { changesOfVariant, termsOf, type VariantChange } from "./variant-changes.ts";

export interface VariantOutline {
  name: string;
  description?: string;
  /** The variant that it extends, the one that that extends, and so on down to `base`. */
  buildsOn: string[];
  /** The variant whose fix it tries under other conditions; `base` for no fix. */
  sameFixAs?: string;
  /** The file does not say `sameFixAs`: it is taken from what the variant changes. */
  isSameFixInferred?: true;
  /** In the variant that it extends. */
  changes: VariantChange[];
  unlistedChanges: number;
  /** How its test differs from the base's. */
  test: { dropped: string[]; redefined: string[]; replacesTimeline: boolean };
}

const MOST_CHANGES = 12;

function expectationsAgainst(base: Scenario, { expect }: Scenario) {
  const own = new Map(expect.map((expectation) => [expectation.name, termsOf(expectation)]));
  const differing = base.expect.filter((one) => !deepEqual(termsOf(one), own.get(one.name))).map(({ name }) => name);
  return { dropped: differing.filter((name) => !own.has(name)), redefined: differing.filter((name) => own.has(name)) };
}

/** `known` are the variants that are resolved already. */
export function outlinesOf(source: ScenarioSource, known: readonly Resolved[] = []): VariantOutline[] {
  const byName = new Map(known.map((one) => [one.scenario.variant, one]));
  const resolved = (name: string) => entryOf(byName, name, () => source.resolve(name));
  const ancestorsOf = (name: string): string[] => {
    const parent = source.definitions.get(name)?.parent;
    return parent === undefined ? [] : [parent, ...ancestorsOf(parent)];
  };

  return source.variants.map((name, position) => {
    const definition = source.definitions.get(name);
    const { parent, sameFixAs, editsObjects, settings = [] } = definition ?? {};
    const { description } = definition ?? resolved(name).scenario;
    const buildsOn = ancestorsOf(name);
    const changes = parent === undefined ? [] : changesOfVariant(resolved(parent), resolved(name), settings);
    // Like `sameFixAs`, it points only upwards in the file, so that there is no circle.
    const extendsEarlier = parent !== undefined && source.variants.slice(1, position).includes(parent);
    const isInferred = sameFixAs === undefined && extendsEarlier && !editsObjects;
    return {
      name,
      description: description && oneLine(description),
      buildsOn,
      ...(isInferred ? { sameFixAs: parent, isSameFixInferred: true } : { sameFixAs }),
      changes: changes.slice(0, MOST_CHANGES),
      unlistedChanges: Math.max(0, changes.length - MOST_CHANGES),
      test: {
        ...expectationsAgainst(resolved(BASE_VARIANT).scenario, resolved(name).scenario),
        replacesTimeline: [name, ...buildsOn].some((own) => source.definitions.get(own)?.replacesTimeline),
      },
    };
  });
}
