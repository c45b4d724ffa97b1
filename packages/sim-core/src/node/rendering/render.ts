// From the files that the user names to the objects that a cluster would get.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Findings } from "../../scenario/findings.ts";
import { originOf } from "../../scenario/manifests/provenance.ts";
import { documentsIn } from "../../scenario/text/documents.ts";
import type { Written } from "../../scenario/text/origin.ts";
import { InputError } from "../../support/input-error.ts";
import { descriptionOf } from "./charts.ts";
import { identityOf, isFromCluster, kindOf, standIn, textAt } from "./documents.ts";
import { follow } from "./gitops/follow.ts";
import { Known } from "./gitops/known.ts";
import { helm } from "./helm.ts";
import { kustomize } from "./kustomize.ts";
import { startOf } from "./origins.ts";
import { CHART_FILE, isFolder, isWithin, KUSTOMIZATION_FILES, type RenderOptions, Repository } from "./repository.ts";
import { passOverEncrypted, unknownPlacingField } from "./unknown-values.ts";

type Read = (file: string) => string;

const MAY_NEED_RENDERING = /(?:kustomize|helm)\.toolkit\.fluxcd\.io\/v|argoproj\.io\/v1alpha1|ENC\[AES256_GCM,/;
const FLUX_OBJECT = /^apiVersion: *["']?kustomize\.toolkit\.fluxcd\.io/m;

/** A kustomization or a chart's description, which stands for its whole folder. */
const isRecipe = (file: string, read: Read): boolean =>
  basename(file) === CHART_FILE || (KUSTOMIZATION_FILES.includes(basename(file)) && !FLUX_OBJECT.test(read(file)));

export const needsRendering = (files: readonly string[], read: Read): boolean =>
  files.some((file) => isRecipe(file, read) || MAY_NEED_RENDERING.test(read(file)));

/** What lies in the folder of a kustomization or a chart is an ingredient of it. */
function withoutIngredients(files: readonly string[], read: Read): string[] {
  const recipes = files.filter((file) => isRecipe(file, read));
  const outranks = (recipe: string, file: string) =>
    dirname(recipe) === dirname(file)
      ? !recipes.includes(file) || (basename(file) === CHART_FILE && recipe !== file)
      : isWithin(dirname(recipe), file);
  const isComponent = (file: string) => recipes.includes(file) && /^kind: *["']?Component\b/m.test(read(file));
  return files.filter((file) => !isComponent(file) && !recipes.some((recipe) => outranks(recipe, file)));
}

function fromRecipe(file: string, repository: Repository): Written[] {
  const folder = realpathSync(dirname(file));
  if (basename(file) !== CHART_FILE) return kustomize(repository, { folder });
  const { value } = descriptionOf(repository, folder) ?? {};
  if (textAt(value, "type") === "library") return [];
  const name = textAt(value, "name") ?? basename(folder);
  return helm(repository, {
    name,
    namespace: repository.options.namespace,
    chart: folder,
    values: [],
    origin: startOf(file),
  });
}

/** An object whose placement hangs on an unknown value cannot be simulated. */
function trusted(document: Written): Written {
  const isData = isFromCluster(document) || /^(?:ConfigMap|Secret|HelmRelease)$/.test(kindOf(document));
  const field = isData ? undefined : unknownPlacingField(document.value);
  if (!field) return document;
  return standIn(
    identityOf(document),
    `its ${field} is encrypted or not in the input`,
    document.value,
    document.origin,
  );
}

/** `named` files count even in the folder of a kustomization, unless it reads them. */
export function render(
  files: readonly string[],
  named: ReadonlySet<string>,
  options: RenderOptions,
  read: Read,
  findings: Findings,
): { documents: Written[]; files: string[] } {
  for (const folder of options.charts ?? []) {
    if (!isFolder(folder)) throw new InputError({ message: `--charts ${folder}: there is no such folder` });
  }
  const given = [...new Set([...withoutIngredients(files, read), ...files.filter((file) => named.has(file))])];
  const entry = given.find((file) => isRecipe(file, read)) ?? given.findLast((file) => needsRendering([file], read));
  const repository = new Repository(dirname(entry ?? "."), options, read, findings);
  const realPathOf = (file: string) => (existsSync(file) ? realpathSync(file) : resolve(file));
  const known = new Known(() =>
    (options.destination?.().configMaps ?? []).map((value) => ({ value, origin: originOf(value) })),
  );
  const ingredients = new Set<string>();
  for (const file of given.filter((one) => isRecipe(one, read))) {
    if (ingredients.has(realPathOf(file))) continue;
    const built = repository.tracking(() => findings.attempt(() => fromRecipe(file, repository), startOf(file)) ?? []);
    for (const used of built.files) {
      known.drop(used);
      ingredients.add(used);
    }
    known.add(realPathOf(file), built.result.flatMap(passOverEncrypted));
  }
  for (const file of given.filter((one) => !isRecipe(one, read) && !ingredients.has(realPathOf(one))))
    known.addGiven(realPathOf(file), [...documentsIn(file, read(file), findings)].flatMap(passOverEncrypted));
  const documents = follow(known, repository).map(trusted);
  return { documents, files: [...new Set(repository.used)].map((file) => repository.shown(file)) };
}
