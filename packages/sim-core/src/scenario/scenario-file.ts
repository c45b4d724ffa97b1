// A scenario document: its base, its variants, and which builds on which.
import { InputError } from "../support/input-error.ts";
import { isMap } from "../support/json.ts";
import { suggestionFor } from "../support/nearest.ts";
import { BASE_VARIANT, scenarioSchema, variantSchema } from "./format/schema.ts";
import { Section } from "./format/section.ts";
import { type IncludeReader, type Layer, readLayer } from "./layer.ts";
import type { VariantEntry } from "./scenario.ts";
import type { Written } from "./text/origin.ts";

export interface ScenarioFile {
  name: string;
  /** Per variant, `base` first: its layers from the bottom up. */
  stacks: Map<string, Layer[]>;
  definitions: Map<string, VariantEntry>;
}

interface Variant {
  layer: Layer;
  parent: string;
  sameFixAs?: string;
}

export const stackOf = (layer: Layer): Layer[] => [...layer.under, layer];

export function stackNamed({ name, stacks }: ScenarioFile, variant: string): Layer[] {
  const stack = stacks.get(variant);
  if (stack) return stack;
  throw new InputError({
    message: `${name} has no variant named ${variant}`,
    mend: suggestionFor(variant, [...stacks.keys()]),
  });
}

function readVariants(base: Section, reader: IncludeReader): Map<string, Variant> {
  const { findings } = reader;
  const variants = new Map<string, Variant>();
  for (const written of base.items("variants")) {
    if (!isMap(written.value)) {
      findings.add(written.origin.problem("this is not a variant", "Write a map with a name and the changes."));
      continue;
    }
    const section = new Section(written, variantSchema, findings);
    const name = section.field("name", variantSchema.shape.name);
    const parent = section.field("extends", variantSchema.shape.extends) ?? BASE_VARIANT;
    const sameFixAs = section.field("sameFixAs", variantSchema.shape.sameFixAs);
    const earlier = [BASE_VARIANT, ...variants.keys()];
    if (sameFixAs !== undefined && !earlier.includes(sameFixAs)) {
      const message = `there is no variant named ${sameFixAs} above this one`;
      findings.add(written.origin.at("sameFixAs").problem(message, suggestionFor(sameFixAs, earlier)));
    }
    const layer = readLayer(section, reader);
    if (name === undefined) continue;
    const clash =
      name === BASE_VARIANT ? "base is reserved for the scenario without any variant" : `${name} is a duplicate`;
    if (name === BASE_VARIANT || variants.has(name))
      findings.add(written.origin.at("name").problem(clash, "Rename this variant."));
    else variants.set(name, { layer, parent, sameFixAs });
  }
  return variants;
}

function lineageOf(name: string, variants: ReadonlyMap<string, Variant>): Layer[] {
  const names = [name];
  for (
    let { layer, parent } = variants.get(name)!;
    parent !== BASE_VARIANT;
    { layer, parent } = variants.get(parent)!
  ) {
    const origin = layer.section.origin.at("extends");
    if (!variants.has(parent)) {
      throw new InputError(
        origin.problem(`there is no variant named ${parent}`, suggestionFor(parent, [...variants.keys()])),
      );
    }
    if (names.includes(parent)) {
      const cycle = [...names.slice(names.indexOf(parent)), parent].join(" extends ");
      throw new InputError(origin.problem(`this makes a cycle: ${cycle}`, "Let one of them build on base."));
    }
    names.push(parent);
  }
  return names.reverse().flatMap((ancestor) => stackOf(variants.get(ancestor)!.layer));
}

function definitionOf({ layer, parent, sameFixAs }: Variant): VariantEntry {
  const { description, under, include, objects, apply, patch, settings, replace } = layer;
  return {
    description,
    parent,
    sameFixAs,
    editsObjects: [under, include, objects, apply, patch, settings].some(({ length }) => length > 0),
    settings: settings.map(({ value }) => value),
    replacesTimeline: replace.includes("timeline"),
  };
}

export function readScenarioFile(document: Written, reader: IncludeReader): ScenarioFile {
  const section = new Section(document, scenarioSchema, reader.findings);
  section.field("apiVersion", scenarioSchema.shape.apiVersion);
  section.field("kind", scenarioSchema.shape.kind);
  const name = section.field("name", scenarioSchema.shape.name) ?? "the scenario";
  const base = stackOf(readLayer(section, reader, false));
  const stacks = new Map([[BASE_VARIANT, base]]);
  const variants = readVariants(section, reader);
  for (const variant of variants.keys()) {
    reader.findings.attempt(() => stacks.set(variant, [...base, ...lineageOf(variant, variants)]));
  }
  return { name, stacks, definitions: new Map([...variants].map(([name, own]) => [name, definitionOf(own)])) };
}
