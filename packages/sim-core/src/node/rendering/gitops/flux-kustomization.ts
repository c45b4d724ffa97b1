// What kustomize-controller applies for a Kustomization.
import { join } from "node:path";
import type { Written } from "../../../scenario/text/origin.ts";
import { itemsAt, mapAt, nameOf, namespaceOf, partOf, textAt, withEntries } from "../documents.ts";
import { kustomize } from "../kustomize.ts";
import { isFolder, type Repository } from "../repository.ts";
import { passOverEncrypted } from "../unknown-values.ts";
import { fluxRequester, folderInSource, foldersBehind, refuseOtherCluster } from "./flux-sources.ts";
import type { Follower } from "./follower.ts";
import type { Known } from "./known.ts";
import { substituted, variablesOf } from "./variables.ts";

const GROUP = "kustomize.toolkit.fluxcd.io";

function placeOf(release: Written, known: Known, repository: Repository) {
  const spec = mapAt(release.value, "spec");
  return folderInSource(release, spec.sourceRef, textAt(spec, "path") ?? ".", known, repository);
}

/** Flux marks what it applies with the release's name, and adds its `commonMetadata`. */
export function withFluxMetadata(object: Written, release: Written, group: string): Written {
  const common = mapAt(release.value, "spec", "commonMetadata");
  const owner = { [`${group}/name`]: nameOf(release), [`${group}/namespace`]: namespaceOf(release) ?? "default" };
  const labelled = withEntries(object, "labels", { ...mapAt(common, "labels"), ...owner });
  return withEntries(labelled, "annotations", mapAt(common, "annotations"));
}

export const fluxKustomization: Follower = {
  group: GROUP,
  kind: "Kustomization",
  isReady: (release, known) =>
    itemsAt(release, "spec", "postBuild", "substituteFrom").every(({ value }) =>
      known.find(value, namespaceOf(release)),
    ),
  folders: (release, known, repository) =>
    foldersBehind(mapAt(release.value, "spec").sourceRef, known, repository, () => [
      placeOf(release, known, repository).folder,
    ]),
  requester: (release) => fluxRequester(release, "kustomize-controller"),
  render(release, known, repository) {
    refuseOtherCluster(release);
    const { from, folder } = placeOf(release, known, repository);
    const spec = partOf(release, "spec");
    const { targetNamespace, namePrefix, nameSuffix, patches, images, ignoreMissingComponents } = mapAt(spec.value);
    const components = itemsAt(spec, "components")
      .map(({ value }) => String(value))
      .filter((path) => !ignoreMissingComponents || isFolder(join(folder, path)));
    const fields = { namespace: targetNamespace, namePrefix, nameSuffix, patches, images, components };
    const variables = variablesOf(release, known);
    const objects = kustomize(repository, { folder, overlay: { value: fields, origin: spec.origin } })
      .flatMap(passOverEncrypted)
      .map((object) => withFluxMetadata(substituted(object, variables), release, GROUP));
    return { from, objects };
  },
};
