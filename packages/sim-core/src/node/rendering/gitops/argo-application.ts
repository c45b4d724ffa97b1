// What Argo CD applies for an Application.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { mergePatch } from "../../../api/patches/merge-patch.ts";
import type { Written } from "../../../scenario/text/origin.ts";
import { isMap } from "../../../support/json.ts";
import { mapsIn, textsIn, valuesOfField } from "../../../support/walk.ts";
import {
  CannotRender,
  itemsAt,
  mapAt,
  nameOf,
  namespaceOf,
  partOf,
  textAt,
  withDefaultNamespace,
} from "../documents.ts";
import { helm, settingOf } from "../helm.ts";
import { kustomize } from "../kustomize.ts";
import { documentsWithin } from "../origins.ts";
import { filesUnder, isChart, kustomizationIn, type Repository, repositoryName } from "../repository.ts";
import { passOverEncrypted } from "../unknown-values.ts";
import { isOwnAddress } from "./flux-sources.ts";
import type { Follower } from "./follower.ts";

/** A commit or a version, where the work tree is not what gets deployed. */
const FIXED_REVISION = /^(?:[\da-f]{7,40}$|v?\d+\.|refs\/tags\/)/;
/** A leading `$ref/`, and all from a wildcard, a parameter or a file's name on. */
const VARYING_PARTS = /^\$[^/]*\/|[^/]*(?:[*{].*|\.(?:ya?ml|json))$/g;

function sourcesOf(application: Written): Written[] {
  const several = itemsAt(application, "spec", "sources");
  return several.length > 0 ? several : [partOf(application, "spec", "source")];
}

function folderOf(source: unknown, repository: Repository, path = textAt(source, "path") ?? "."): string {
  const [url = "", revision = ""] = [textAt(source, "repoURL"), textAt(source, "targetRevision")];
  if (!isOwnAddress(repository, url, path) || FIXED_REVISION.test(revision))
    throw new CannotRender({
      message: `its source, ${repositoryName(url)}, is a fixed revision, or no git remote of this repository`,
    });
  const folder = repository.folderAt(path);
  if (!folder) throw new CannotRender({ message: `its path, ${path}, is not in this repository` });
  return folder;
}

/** `$NAME/PATH` is a file of the source with that `ref`, and `/PATH` one from the top of the repository. */
function valuesFile(path: string, source: Written, application: Written, repository: Repository): string {
  const [, ref, rest] = /^(?:\$([^/]+))?\/(.*)/.exec(path) ?? [];
  if (path.includes("://") || (!ref && textAt(source.value, "chart")))
    throw new CannotRender({ message: "one of its valueFiles is not in this repository" });
  if (rest === undefined) return resolve(folderOf(source.value, repository), path);
  const holder = ref ? sourcesOf(application).find(({ value }) => textAt(value, "ref") === ref) : source;
  return join(folderOf(holder?.value, repository, dirname(rest)), basename(rest));
}

function fromChart(source: Written, application: Written, repository: Repository): Written[] {
  const options = partOf(source, "helm");
  const { ignoreMissingValueFiles, valuesObject, skipCrds, fileParameters } = mapAt(options.value);
  if (fileParameters) throw new CannotRender({ message: "its fileParameters are not read" });
  const files = itemsAt(options, "valueFiles")
    .map(({ value }) => valuesFile(String(value), source, application, repository))
    .filter((file) => !ignoreMissingValueFiles || existsSync(file));
  const inline = valuesObject ? [partOf(options, "valuesObject")] : documentsWithin(partOf(options, "values"));
  const parameters = itemsAt(options, "parameters").map((entry) =>
    settingOf(textAt(entry.value, "name") ?? "", partOf(entry, "value"), mapAt(entry.value).forceString === true),
  );
  const [name, url = ""] = [textAt(source.value, "chart"), textAt(source.value, "repoURL")];
  const remote = { version: textAt(source.value, "targetRevision"), url: url.includes("://") ? url : `oci://${url}` };
  return helm(repository, {
    name: textAt(options.value, "releaseName") ?? nameOf(application),
    namespace: textAt(application.value, "spec", "destination", "namespace"),
    chart: name ? { name, ...remote } : folderOf(source.value, repository),
    values: [...files.flatMap((file) => repository.documents(file)), ...inline, ...parameters],
    origin: source.origin,
    skipsCrds: skipCrds === true,
  });
}

/** `OLD=NEW:TAG`, as `kustomize edit set image` takes it. */
function imageOf(text: string) {
  const [, old, name, newTag, digest] = /^(?:([^=]*)=)?(.*?)(?::([^:/@]+))?(?:@(.*))?$/.exec(text)!;
  return { name: old ?? name, newName: name, newTag, digest };
}

function fromKustomization(folder: string, source: Written, repository: Repository): Written[] {
  const options = partOf(source, "kustomize");
  const { namespace, namePrefix, nameSuffix, commonLabels, commonAnnotations, patches, components } = mapAt(
    options.value,
  );
  const value = {
    ...{ namespace, namePrefix, nameSuffix, commonAnnotations, patches, components },
    labels: commonLabels ? [{ pairs: commonLabels, includeSelectors: !mapAt(options.value).labelWithoutSelector }] : [],
    images: itemsAt(options, "images").map((image) => imageOf(String(image.value))),
    replicas: itemsAt(options, "replicas").map((entry) => ({
      ...mapAt(entry.value),
      count: Number(mapAt(entry.value).count),
    })),
  };
  return kustomize(repository, { folder, overlay: { value, origin: options.origin } });
}

function fromDirectory(folder: string, source: Written, repository: Repository): Written[] {
  const { recurse, include, exclude } = mapAt(source.value, "directory");
  const depth = recurse ? "**/" : "";
  if (filesUnder(folder, `${depth}*.jsonnet`).length > 0) throw new CannotRender({ message: "Jsonnet is never run" });
  // To Argo CD a star also matches a slash.
  const matching = (glob: unknown) => [`${glob}`, `**/${glob}`, `${glob}/**`].flatMap((one) => filesUnder(folder, one));
  const [included, excluded] = [include ? matching(include) : undefined, exclude ? matching(exclude) : []];
  return filesUnder(folder, `${depth}*.{yaml,yml,json}`)
    .filter((file) => (included?.includes(file) ?? true) && !excluded.includes(file))
    .flatMap((file) => repository.documents(file))
    .filter(({ value }) => isMap(value) && (value.kind || value.apiVersion));
}

function objectsOf(source: Written, application: Written, repository: Repository): Written[] {
  const { plugin, chart, path, ref } = mapAt(source.value);
  if (plugin) throw new CannotRender({ message: "its plugin is never run" });
  if (chart) return fromChart(source, application, repository);
  if (ref && !path) return [];
  const folder = folderOf(source.value, repository);
  const overrides = [".argocd-source.yaml", `.argocd-source-${nameOf(application)}.yaml`]
    .map((name) => join(folder, name))
    .filter(existsSync)
    .flatMap((file) => repository.documents(file));
  const own = overrides.reduce((all, one) => ({ ...one, value: mergePatch(all.value, one.value) }), source);
  if (kustomizationIn(folder)) return fromKustomization(folder, own, repository);
  return isChart(folder) ? fromChart(own, application, repository) : fromDirectory(folder, own, repository);
}

/** Every folder that a path in the object leads into, up to its first wildcard or parameter. */
function foldersNamedIn({ value }: Written, repository: Repository): string[] {
  const isOwn = (url: string) => url.includes("{{") || isOwnAddress(repository, url, "path");
  const sources = [...mapsIn(mapAt(value, "spec"))].filter(({ repoURL }) => repoURL && isOwn(String(repoURL)));
  const valueFiles = [...textsIn(valuesOfField(value, "valueFiles"))].filter((path) => /^[$/]/.test(path));
  // A generator's `{{path}}` is one of the paths that it lists.
  const paths = [...textsIn(valuesOfField(sources, "path"))].filter((path) => !/^\{\{\s*\.?path\b/.test(path));
  return [...paths, ...valueFiles].flatMap((path) => repository.folderAt(path.replace(VARYING_PARTS, "")) ?? []);
}

export const argoApplication: Follower = {
  group: "argoproj.io",
  kind: "Application",
  isReady: () => true,
  folders: (application, _, repository) => foldersNamedIn(application, repository),
  requester: (application) =>
    `system:serviceaccount:${namespaceOf(application) ?? "argocd"}:argocd-application-controller`,
  render(application, _, repository) {
    const sources = sourcesOf(application);
    const destination = mapAt(application.value, "spec", "destination");
    const objects = sources
      .flatMap((source) => objectsOf(source, application, repository))
      .flatMap(passOverEncrypted)
      .map((object) => withDefaultNamespace(object, textAt(destination, "namespace")));
    const revisions = sources
      .filter(({ value }) => !textAt(value, "chart"))
      .map(
        ({ value }) => `${repositoryName(textAt(value, "repoURL") ?? "")}@${textAt(value, "targetRevision") ?? "HEAD"}`,
      );
    return { from: `${revisions.join(", ") || "chart"} to ${destination.name ?? destination.server}`, objects };
  },
};

export const argoApplicationSet: Follower = {
  ...argoApplication,
  kind: "ApplicationSet",
  render() {
    throw new CannotRender({ message: "its generators are not run" });
  },
};
