// From files to scenarios.

import { type UserOptions, userOf } from "../admission/settings.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Notice } from "../engine/notices.ts";
import { InputError } from "../support/input-error.ts";
import type { JsonMap } from "../support/json.ts";
import { listed } from "../support/phrases.ts";
import { type Files, filesInMemory } from "./files.ts";
import { BASE_VARIANT, variantSchema } from "./format/schema.ts";
import { Section } from "./format/section.ts";
import { type Layer, readLayer } from "./layer.ts";
import type { ManifestOptions } from "./manifests/manifest.ts";
import { originOf, problemIn } from "./manifests/provenance.ts";
import { isPolicy } from "./manifests/relevance.ts";
import { strayFields } from "./manifests/stray-fields.ts";
import { Reader } from "./reader.ts";
import { resolveRecipe } from "./resolve.ts";
import type { Locate, PlannedChange, ScenarioSource } from "./scenario.ts";
import { type ScenarioFile, stackNamed, stackOf } from "./scenario-file.ts";
import { Origin } from "./text/origin.ts";
import { checkedVersion } from "./version.ts";

export interface LoadOptions extends UserOptions {
  /** Files of manifests to apply, as `kubectl apply` would, once the rest has settled. */
  apply?: readonly string[];
  /** For manifests that name none. */
  namespace?: string;
  /** More ids for every variant's `assume`. */
  assume?: readonly string[];
  /** In place of the version that the base gives or shows. */
  kubernetes?: string;
}

/** A kustomization or a chart goes by the name of its folder. */
const RECIPE_FILE = /[\\/](?:kustomization\.ya?ml|Chart\.yaml)$/;

function layerOf(fields: JsonMap, reader: Reader, file?: string): Layer {
  return readLayer(
    new Section({ value: fields, origin: new Origin({ file }) }, variantSchema, reader.findings),
    reader,
  );
}

function manifestsIn(paths: readonly string[], reader: Reader): KubeObject[] {
  const contents = reader.contentsOfAll(paths);
  for (const { origin } of contents.flatMap(({ scenarios }) => scenarios)) {
    reader.findings.add(
      origin.problem(
        "this is a scenario, where manifests are expected",
        "Give only Kubernetes objects here. If you named its folder, move the scenario out or name a subfolder.",
      ),
    );
  }
  const objects = contents.flatMap((content) => content.objects);
  if (objects.length === 0 && paths.length > 0 && reader.findings.problemCount === 0) {
    reader.findings.add({
      message: `${listed(paths)}: this is empty: it has no scenario and no Kubernetes objects`,
      mend: "Did the command that wrote it fail? For a starter scenario, run simsched init.",
    });
  }
  return objects;
}

function scenarioIn(paths: readonly string[], reader: Reader): ScenarioFile & { file?: string } {
  const [file = ""] = paths;
  const { scenarios = [], objects = [] } = (paths.length === 1 && reader.scenarioContentsOf(file)) || {};
  const [document, second] = scenarios;
  if (second)
    reader.findings.add(
      second.origin.problem("this is a second scenario", "Give it a file of its own, or make it a variant."),
    );
  if (document) {
    const scenario = reader.scenario(document);
    const base = scenario.stacks.get(BASE_VARIANT)!.at(-1)!;
    base.include = [...base.include, ...objects];
    return { ...scenario, file };
  }
  const recipe = paths.find((path) => RECIPE_FILE.test(path))?.replace(RECIPE_FILE, "");
  const name = /([^\\/]+?)(?:\.(?:ya?ml|json))?$/i.exec(recipe ?? file)?.[1] ?? "cluster";
  return {
    name,
    definitions: new Map(),
    stacks: new Map([[BASE_VARIANT, [{ ...layerOf({}, reader), include: manifestsIn(paths, reader) }]]]),
  };
}

/** One scenario file, or any number of files of manifests that make up one cluster. Throws `InputError`. */
export function loadScenario(
  paths: readonly string[],
  files: Files,
  { apply = [], namespace, assume = [], kubernetes, ...asker }: LoadOptions = {},
): ScenarioSource {
  const reader = new Reader(files, { namespace });
  const scenario = scenarioIn(paths, reader);
  const { name, file, stacks, definitions } = scenario;
  const common = {
    name,
    baseDepth: stacks.get(BASE_VARIANT)!.length,
    applied: manifestsIn(apply, reader),
    assume,
    kubernetes: checkedVersion(kubernetes),
    user: userOf(asker),
    serverVersion: reader.serverVersion,
  };
  if (reader.findings.problemCount > 0) {
    for (const [variant, stack] of stacks) resolveRecipe({ ...common, variant, stack }, reader.findings);
    reader.findings.throwIfAny();
  }
  const { notices } = reader.findings;
  const sourceWith = (change?: PlannedChange): ScenarioSource => ({
    name,
    file,
    files: reader.filesRead,
    variants: [...stacks.keys()],
    definitions,
    inferredGroups: reader.inferredGroups,
    manifests: file === undefined ? { objects: stacks.get(BASE_VARIANT)![0]!.include, notices } : undefined,
    withChange: sourceWith,
    resolve(variant, extra) {
      const extraReader = new Reader(files, { namespace });
      const { findings } = extraReader;
      findings.notices.push(...notices, ...(change?.notices ?? []));
      const stack = [
        ...stackNamed(scenario, variant),
        ...(change ? [{ ...layerOf({ replace: ["timeline", "expect"] }, extraReader), synced: change.synced }] : []),
        ...(extra ? stackOf(layerOf(extra, extraReader, file)) : []),
      ];
      const applied = [...common.applied, ...(change?.applied ?? [])];
      const resolved = resolveRecipe(
        { ...common, applied, variant: typeof extra?.name === "string" ? extra.name : variant, stack },
        findings,
      );
      if (!resolved) throw new InputError(findings.problems);
      return resolved;
    },
  });
  return sourceWith();
}

const TEXT_FILE = "scenario.yaml";

/** `files` has the text of each file that it includes, by path. */
export const scenarioFromText = (text: string, files: Readonly<Record<string, string>> = {}, options?: LoadOptions) =>
  loadScenario([TEXT_FILE], filesInMemory({ ...files, [TEXT_FILE]: text }), options);

export const emptyCluster = (options?: LoadOptions): ScenarioSource =>
  scenarioFromText("{ apiVersion: simsched/v1, kind: Scenario, name: cluster }", {}, options);

/** Every object of the files, in order: unknown kinds and hooks too, and with their shape unchecked. */
export function loadManifests(
  paths: readonly string[],
  files: Files,
  options: ManifestOptions = {},
): { objects: KubeObject[]; notices: Notice[]; serverVersion?: string; locate: Locate } {
  const reader = new Reader(files, options);
  const objects = manifestsIn(paths, reader);
  // What is only held against policies need not be a manifest that kubectl would take.
  for (const object of options.anyVersion ? objects.filter(isPolicy) : objects) {
    for (const stray of strayFields(object)) reader.findings.add(problemIn(object, stray, "key"));
  }
  reader.findings.throwIfAny();
  return {
    objects,
    notices: reader.findings.notices,
    serverVersion: reader.serverVersion,
    locate(ref, path) {
      const object = objects.findLast((other) => refOf(other) === ref);
      return object && originOf(object, path).location();
    },
  };
}
