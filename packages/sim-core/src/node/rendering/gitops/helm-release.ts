// What helm-controller installs for a HelmRelease.
import { resolve } from "node:path";
import type { Written } from "../../../scenario/text/origin.ts";
import type { ChartName } from "../charts.ts";
import { CannotRender, itemsAt, mapAt, nameOf, namespaceOf, partOf, textAt, withEntries } from "../documents.ts";
import { helm, settingOf } from "../helm.ts";
import { kustomize } from "../kustomize.ts";
import { documentsWithin } from "../origins.ts";
import type { Repository } from "../repository.ts";
import { entriesOf, isUnknown, unknownPlacingField, unknownValue } from "../unknown-values.ts";
import { withFluxMetadata } from "./flux-kustomization.ts";
import { fluxRequester, folderInSource, foldersBehind, refuseOtherCluster } from "./flux-sources.ts";
import type { Follower } from "./follower.ts";
import type { Known } from "./known.ts";

const GROUP = "helm.toolkit.fluxcd.io";

function chartOf(release: Written, known: Known, repository: Repository): string | ChartName {
  const { chart, chartRef } = mapAt(release.value, "spec");
  if (textAt(chartRef, "kind") === "ExternalArtifact")
    return folderInSource(release, chartRef, ".", known, repository).folder;
  const named = chartRef ? known.find(chartRef, namespaceOf(release)) : release;
  if (!named) throw new CannotRender({ message: `its source, ${textAt(chartRef, "name")}, is not in the input` });
  const spec = chartRef ? mapAt(named.value, "spec") : mapAt(chart, "spec");
  if (textAt(chartRef, "kind") === "OCIRepository") {
    const [, url, name = ""] = /^(.*)\/([^/]+)$/.exec(textAt(spec, "url") ?? "") ?? [];
    const version = textAt(spec, "ref", "semver") ?? textAt(spec, "ref", "tag");
    if (!version && textAt(spec, "ref", "digest")) throw new CannotRender({ message: "its chart has no version" });
    return { name, url, version };
  }
  const name = textAt(spec, "chart") ?? "";
  if (textAt(spec, "sourceRef", "kind") !== "HelmRepository")
    return folderInSource(named, spec.sourceRef, name, known, repository).folder;
  const url = textAt(known.find(spec.sourceRef, namespaceOf(named))?.value, "spec", "url");
  return { name, url, version: textAt(spec, "version") };
}

function valuesAt(reference: Written, release: Written, known: Known): Written[] {
  const holder = known.findAnywhere(reference.value, namespaceOf(release));
  const entry = holder && entriesOf(holder).get(textAt(reference.value, "valuesKey") ?? "values.yaml");
  if (!entry && mapAt(reference.value).optional) return [];
  const target = textAt(reference.value, "targetPath");
  if (target) return [settingOf(target, entry ?? { ...reference, value: unknownValue(reference.value) })];
  if (entry && !isUnknown(entry.value)) return documentsWithin(entry);
  const what = `${textAt(reference.value, "kind")} ${textAt(reference.value, "name")}`;
  throw new CannotRender({ message: `its values in ${what} are ${entry ? "encrypted" : "not in the input"}` });
}

/** A value with a `targetPath` overrides even the inline ones. */
function valuesOf(release: Written, chart: string | ChartName, known: Known, repository: Repository): Written[] {
  const references = itemsAt(release, "spec", "valuesFrom");
  const from = (hasTarget: boolean) =>
    references
      .filter(({ value }) => Boolean(textAt(value, "targetPath")) === hasTarget)
      .flatMap((reference) => valuesAt(reference, release, known));
  const files = itemsAt(release, "spec", "chart", "spec", "valuesFiles").flatMap(({ value, origin }) => {
    if (typeof chart !== "string") throw new CannotRender({ message: "its valuesFiles are inside a packaged chart" });
    const top = repository.folderAt(String(value).replace(/[^/]*$/, "")) ?? chart;
    return repository.documents(repository.confined(resolve(top, String(value).split("/").at(-1)!), origin));
  });
  return [...files, ...from(false), partOf(release, "spec", "values"), ...from(true)];
}

export const helmRelease: Follower = {
  group: GROUP,
  kind: "HelmRelease",
  isReady: () => false,
  folders: (release, known, repository) =>
    foldersBehind(mapAt(release.value, "spec").chartRef, known, repository, () =>
      [chartOf(release, known, repository)].filter((one) => typeof one === "string"),
    ),
  requester: (release) => fluxRequester(release, "helm-controller"),
  render(release, known, repository) {
    refuseOtherCluster(release);
    const chart = chartOf(release, known, repository);
    const values = valuesOf(release, chart, known, repository);
    const unknown = values.map(({ value }) => unknownPlacingField(value)).find(Boolean);
    if (unknown) throw new CannotRender({ message: `its value ${unknown} is encrypted or not in the input` });
    const target = textAt(release.value, "spec", "targetNamespace");
    const name = textAt(release.value, "spec", "releaseName") ?? [target, nameOf(release)].filter(Boolean).join("-");
    const namespace = target ?? namespaceOf(release) ?? "default";
    const installed = helm(repository, { name, namespace, chart, values, origin: release.origin });
    // Helm keeps hooks from its post-renderers.
    const isHook = ({ value }: Written) => textAt(value, "metadata", "annotations", "helm.sh/hook") !== undefined;
    const patched = itemsAt(release, "spec", "postRenderers").reduce(
      (objects, renderer) => {
        const { value, origin } = partOf(renderer, "kustomize");
        const { patches, images, patchesStrategicMerge, patchesJson6902 } = mapAt(value);
        if (patchesStrategicMerge || patchesJson6902)
          throw new CannotRender({ message: "its postRenderers have a removed form" });
        return kustomize(repository, {
          folder: resolve("release"),
          objects,
          overlay: { value: { patches, images }, origin },
        });
      },
      installed.filter((object) => !isHook(object)),
    );
    const marks = { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace };
    const objects = patched.map((object) =>
      withFluxMetadata(withEntries(object, "annotations", marks), release, GROUP),
    );
    return { from: "chart", objects: [...objects, ...installed.filter(isHook)] };
  },
};
