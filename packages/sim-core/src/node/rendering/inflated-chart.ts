// An entry of a kustomization's `helmCharts`. It is rendered here, since kustomize would fetch the chart.
import { resolve } from "node:path";
import type { Written } from "../../scenario/text/origin.ts";
import { findChart } from "./charts.ts";
import { CannotRender, itemsAt, mapAt, partOf, textAt } from "./documents.ts";
import { helm } from "./helm.ts";
import type { Repository } from "./repository.ts";

export function inflatedChart(
  repository: Repository,
  folder: string,
  kustomization: Written,
  entry: Written,
): Written[] {
  const field = (name: string) => textAt(entry.value, name);
  const wanted = { name: field("name") ?? field("chartName") ?? "", version: field("version"), url: field("repo") };
  const home = resolve(folder, textAt(kustomization.value, "helmGlobals", "chartHome") ?? "charts");
  const valuesIn = ({ value, origin }: Written): Written[] => {
    if (String(value).includes("://")) throw new CannotRender(origin.problem("remote values are never fetched"));
    return value ? repository.documents(repository.confined(resolve(folder, String(value)), origin)) : [];
  };
  const [file, inline] = [valuesIn(partOf(entry, "valuesFile")), [partOf(entry, "valuesInline")]];
  const own = { merge: [...inline, ...file], replace: inline }[field("valuesMerge") ?? ""] ?? [...file, ...inline];
  return helm(repository, {
    name: field("releaseName") ?? "release-name",
    namespace: field("namespace"),
    chart: findChart(repository, wanted, home) ?? wanted,
    values: [...own, ...itemsAt(entry, "additionalValuesFiles").flatMap(valuesIn)],
    origin: entry.origin,
    skipsCrds: mapAt(entry.value).includeCRDs !== true,
  });
}
