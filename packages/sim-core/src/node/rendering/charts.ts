// Finds a chart on this machine, and copies it with its dependencies for helm to read.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { compare, satisfies, valid } from "semver";
import type { Written } from "../../scenario/text/origin.ts";
import { InputError } from "../../support/input-error.ts";
import { CannotRender, itemsAt, textAt } from "./documents.ts";
import { CHART_FILE, filesUnder, isChart, isFolder, type Repository } from "./repository.ts";

export interface ChartName {
  name: string;
  /** Or a range. Default: the newest. */
  version?: string;
  /** Of a Helm repository or a registry. */
  url?: string;
}

const DEEPEST_DEPENDENCIES = 10;
const ARCHIVE = /^(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz$/;

export const descriptionOf = (repository: Repository, chart: string): Written | undefined =>
  isChart(chart) ? repository.documents(join(chart, CHART_FILE))[0] : undefined;

/** Each is a folder or an archive, as `helm pull` leaves them. */
function chartsIn(repository: Repository, folder: string) {
  return (isFolder(folder) ? readdirSync(folder) : []).map((entry) => {
    const path = resolve(folder, entry);
    const { value } = descriptionOf(repository, path) ?? {};
    const [, name = textAt(value, "name"), version = textAt(value, "version") ?? ""] = ARCHIVE.exec(entry) ?? [];
    return { path, name, version };
  });
}

export function findChart(repository: Repository, wanted: ChartName, home?: string): string | undefined {
  const range = wanted.version ?? "*";
  const fitting = [...(home ? [home] : []), ...(repository.options.charts ?? [])]
    .flatMap((folder) => chartsIn(repository, folder))
    .filter(({ name, version }) => name === wanted.name && valid(version) && satisfies(version, range));
  return fitting.sort((a, b) => compare(b.version, a.version))[0]?.path;
}

export const missingChart = ({ name, version }: ChartName): CannotRender =>
  new CannotRender({
    message: `the chart ${[name, version].filter(Boolean).join(" ")} is not in the repository or in --charts`,
    mend: "Put it in a folder with helm pull and pass --charts FOLDER, or pass --allow-network.",
  });

/** Gives the dependencies that are nowhere on this machine. */
export function copyChart(repository: Repository, chart: string, copy: string, depth = 0): ChartName[] {
  if (depth > DEEPEST_DEPENDENCIES) throw new InputError({ message: `${repository.shown(chart)} depends on itself` });
  for (const file of isFolder(chart) ? filesUnder(chart, "**", true) : [chart]) {
    const target = join(copy, relative(chart, file));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, repository.bytes(file));
  }
  const requirements = join(chart, "requirements.yaml");
  const description = existsSync(requirements)
    ? repository.documents(requirements)[0]
    : descriptionOf(repository, chart);
  const held = chartsIn(repository, join(chart, "charts"));
  return (description ? itemsAt(description, "dependencies") : []).flatMap(({ value, origin }) => {
    const wanted = { name: textAt(value, "name") ?? "", version: textAt(value, "version") };
    if (held.some(({ name }) => name === wanted.name)) return [];
    const [, path] = /^file:\/\/(.*)/.exec(textAt(value, "repository") ?? "") ?? [];
    const found = path ? repository.confined(resolve(chart, path), origin) : findChart(repository, wanted);
    return found ? copyChart(repository, found, join(copy, "charts", basename(found)), depth + 1) : [wanted];
  });
}
