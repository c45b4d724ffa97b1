// Renders a chart with `helm template`, and traces each object to its template and to the values behind it.
import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { documentsIn } from "../../scenario/text/documents.ts";
import type { Origin, Written } from "../../scenario/text/origin.ts";
import { entryOf } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import { nested } from "../../support/json.ts";
import { textsIn } from "../../support/walk.ts";
import { type ChartName, copyChart, findChart, missingChart } from "./charts.ts";
import { CannotRender, digestOf, withDefaultNamespace } from "./documents.ts";
import { fixedAt, leavesOf, startOf, traced } from "./origins.ts";
import { inScratchFolder, outputOf } from "./programs.ts";
import { digestOfFiles, filesUnder, type Repository } from "./repository.ts";

export interface Release {
  name: string;
  namespace?: string;
  /** A path, or a chart to look for. */
  chart: string | ChartName;
  /** The strongest last. */
  values: readonly Written[];
  /** What asks for the release. */
  origin: Origin;
  skipsCrds?: boolean;
}

const DEFAULT_KUBERNETES = "1.34";

/** Charts make up passwords and checksums of them. The same input must give the same objects on both sides of a diff. */
const outputs = new Map<string, string>();

/** The values that `--set PATH=VALUE` gives. */
export function settingOf(path: string, { value, origin }: Written, isText = false): Written {
  if (path.includes("[")) throw new CannotRender({ message: `${path} sets an item of a list` });
  const keys = path.split(/(?<!\\)\./).map((key) => key.replaceAll("\\.", "."));
  const text = String(value ?? "");
  const typed: unknown = !isText && /^(?:true|false|null|0|[1-9]\d*)$/.test(text) ? JSON.parse(text) : text;
  return { value: nested(keys.slice(0, -1), { [keys.at(-1)!]: typed }), origin: fixedAt(origin) };
}

function remoteChart({ name, version, url = "" }: ChartName): string[] {
  const where = url.startsWith("oci://") ? ["--", `${url.replace(/\/$/, "")}/${name}`] : [`--repo=${url}`, "--", name];
  return [...(version ? [`--version=${version}`] : []), ...where];
}

function chartArguments(repository: Repository, chart: string | ChartName, scratch: string): string[] {
  const { allowNetwork } = repository.options;
  if (typeof chart !== "string") {
    if (allowNetwork && chart.url) return remoteChart(chart);
    throw missingChart(chart);
  }
  const copy = join(scratch, "chart", basename(chart).endsWith(".tgz") ? basename(chart) : "");
  const [missing] = copyChart(repository, chart, copy);
  if (missing && !allowNetwork) throw missingChart(missing);
  return [...(missing ? ["--dependency-update"] : []), "--", copy];
}

function template(repository: Repository, release: Release, chart: string | ChartName): string {
  const {
    allowNetwork,
    destination,
    kubernetes = destination?.().kubernetes ?? DEFAULT_KUBERNETES,
  } = repository.options;
  if (!/^[a-z\d]/i.test(release.name)) throw new InputError(release.origin.problem("this release has no valid name"));
  return inScratchFolder((scratch) => {
    const values = release.values.map(({ value }, at) => {
      const file = join(scratch, `values-${at}.json`);
      writeFileSync(file, JSON.stringify(value ?? {}));
      return `--values=${file}`;
    });
    const args = [
      ...["template", release.name, `--namespace=${release.namespace ?? "default"}`, `--kube-version=${kubernetes}`],
      "--skip-tests",
      ...(release.skipsCrds ? [] : ["--include-crds"]),
      // A chart's schema may refer to others by their addresses, which helm would fetch.
      ...(allowNetwork ? [] : ["--skip-schema-validation"]),
      ...[...repository.apiVersions].sort().map((version) => `--api-versions=${version}`),
      ...values,
      ...chartArguments(repository, chart, scratch),
    ];
    const inScratch = (text: string) => text.replace(scratch, "");
    const key = digestOf([args.map(inScratch), digestOfFiles(filesUnder(scratch, "**", true), inScratch)]);
    // Any value may have come from a Secret.
    const secrets = () => [...textsIn(release.values.map(({ value }) => value))];
    try {
      return entryOf(outputs, key, () => outputOf([["helm", ...args]], scratch, secrets, allowNetwork));
    } catch (error) {
      // It may have failed only for want of a cluster to look things up in.
      throw error instanceof InputError ? new CannotRender(error.problems) : error;
    }
  });
}

export function helm(repository: Repository, release: Release): Written[] {
  const chart =
    typeof release.chart === "string" ? release.chart : (findChart(repository, release.chart) ?? release.chart);
  const inChart = (path: string) => [join(String(chart), path)].find(existsSync);
  const defaults = () => [inChart("values.yaml") ?? []].flat().flatMap((file) => repository.documents(file));
  return template(repository, release, chart)
    .split(/^(?=# Source: )/m)
    .flatMap((text) => {
      const file = inChart(/^# Source: [^/]*\/(.*)/.exec(text)?.[1] ?? "?");
      const base = file ? startOf(repository.shown(file)) : fixedAt(release.origin);
      const name = file ? `${repository.shown(file)} (rendered)` : `the release ${release.name}`;
      return Array.from(documentsIn(name, text, repository.findings), ({ value }) =>
        traced(value, base, () => [...defaults(), ...release.values].flatMap((values) => leavesOf(values)), true),
      );
    })
    .map((document) => withDefaultNamespace(document, release.namespace));
}
