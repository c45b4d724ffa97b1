// Which of Flux's sources are the repository at hand.
import { join } from "node:path";
import type { Written } from "../../../scenario/text/origin.ts";
import { CannotRender, mapAt, namespaceOf, textAt } from "../documents.ts";
import { type Repository, repositoryName } from "../repository.ts";
import { partsOfArtifact } from "./artifacts.ts";
import type { Known } from "./known.ts";

/** What `flux bootstrap` and the Flux Operator call the source of the cluster's own repository. */
const OWN_SOURCE = "flux-system";
const PINS = ["tag", "semver", "commit", "digest"];

/** Without git remotes to go by, a source is taken for this repository if the path is in it. */
export function isOwnAddress(repository: Repository, url: string, path: string): boolean {
  const remotes = repository.remoteNames();
  return remotes.length > 0 ? remotes.includes(repositoryName(url)) : !/^[./]*$/.test(path);
}

function isOwn(reference: unknown, source: Written | undefined, path: string, known: Known, repository: Repository) {
  const [isGit, isBootstrap] = [
    textAt(reference, "kind") === "GitRepository",
    textAt(reference, "name") === OWN_SOURCE,
  ];
  if (!source || !isGit) return isBootstrap || (isGit && !/^[./]*$/.test(path));
  const { url, ref } = mapAt(source.value, "spec");
  if (!isBootstrap && PINS.some((pin) => textAt(ref, pin))) return false;
  const own = known.find({ kind: "GitRepository", name: OWN_SOURCE }, OWN_SOURCE);
  const ownUrl = repository.remoteNames().length === 0 && textAt((isBootstrap ? source : own)?.value, "spec", "url");
  return ownUrl ? repositoryName(ownUrl) === repositoryName(String(url)) : isOwnAddress(repository, String(url), path);
}

export function folderInSource(
  release: Written,
  reference: unknown,
  path: string,
  known: Known,
  repository: Repository,
): { from: string; folder: string } {
  if (textAt(reference, "kind") === "ExternalArtifact") {
    const [first, ...others] = partsOfArtifact(reference, known);
    const isFolderOfSource =
      first?.top !== undefined && others.every(({ source, top }) => source === first.source && top === first.top);
    if (!isFolderOfSource || textAt(first.source, "kind") === "ExternalArtifact")
      throw new CannotRender({ message: "its ExternalArtifact is not a plain copy of folders of this repository" });
    return folderInSource(release, first.source, join(first.top!, path), known, repository);
  }
  const source = known.find(reference, namespaceOf(release));
  const from = `${textAt(reference, "kind")} ${textAt(reference, "name")}`;
  if (!isOwn(reference, source, path, known, repository))
    throw new CannotRender({
      message: `its source, ${from}, is a fixed revision, or no git remote of this repository`,
    });
  const folder = repository.folderAt(path);
  if (!folder) throw new CannotRender({ message: `its path, ${path}, is not in this repository` });
  const address = [textAt(source?.value, "spec", "url") ?? []].flat().map(repositoryName);
  return { from: [from, ...address, ...Object.values(mapAt(source?.value, "spec", "ref"))].join(" "), folder };
}

/** The folders that an ExternalArtifact is made of, or else those that `others` gives. */
export function foldersBehind(
  reference: unknown,
  known: Known,
  repository: Repository,
  others: () => string[],
): string[] {
  const parts = partsOfArtifact(reference, known);
  return parts.length > 0 ? parts.flatMap(({ folder }) => repository.folderAt(folder) ?? []) : others();
}

/** Flux acts as the release's own service account, if it names one. */
export function fluxRequester(release: Written, controller: string): string {
  const account = textAt(release.value, "spec", "serviceAccountName");
  return `system:serviceaccount:${account ? `${namespaceOf(release)}:${account}` : `flux-system:${controller}`}`;
}

export function refuseOtherCluster({ value }: Written): void {
  if (mapAt(value, "spec").kubeConfig) throw new CannotRender({ message: "it is applied to another cluster" });
}
