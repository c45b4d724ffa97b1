// Writes each finding as a scenario file.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import {
  type DrillRunner,
  type Finding,
  hashText,
  inputWords,
  isUneditedExport,
  nameOfRef,
  nameOfTrial,
  type Played,
  type ReadOptions,
  readText,
  reproductionOf,
  type ScenarioSource,
  withExportHeader,
} from "@simsched/core/internal";
import { Document } from "yaml";
import { commandLine } from "../command-line.ts";
import { API_VERSION } from "../output.ts";
import { identityOf } from "../real-path.ts";
import { safeText } from "../safe-text.ts";
import { writeWhole } from "../write-whole.ts";

interface Drilled {
  source: ScenarioSource;
  runner: DrillRunner;
  finished: readonly Played[];
  paths: readonly string[];
  options: ReadOptions;
}

interface Kept {
  file: string;
  why: string;
}

const LONGEST_NAME = 100;

/** The suffix keeps apart findings whose short names are equal, also when shards write to one folder. */
function nameOf({ workload, problem, trial }: Finding): string {
  const words = `${nameOfRef(workload)} ${problem.replace(/[A-Z]/, " $&")} on ${trial.replace(/\S+\//g, "")}`;
  const slug = words
    .toLowerCase()
    .match(/[a-z\d]+/g)!
    .join("-")
    .slice(0, LONGEST_NAME);
  return `${slug}-${hashText(`${workload} ${problem} ${trial}`).toString(36)}`;
}

/** The drill's own input, as fields of a scenario in the folder. */
function inputFields(folder: string, { source, runner, paths, options: { apply, assume, kubernetes, as } }: Drilled) {
  const from = (path: string) => relative(folder, path).replaceAll("\\", "/") || ".";
  const { variant } = runner.scenario;
  const suffix = variant === "base" ? "" : `#${variant}`;
  return {
    include: source.file === undefined ? paths.map(from) : [from(source.file) + suffix],
    apply: apply?.map(from),
    assume,
    settings: (kubernetes || as) && { kubernetes, admission: as && { user: runner.scenario.settings.admission.user } },
  };
}

function whyKept(file: string, inputs: ReadonlySet<string | undefined>): string | undefined {
  if (!existsSync(file)) return undefined;
  if (inputs.has(identityOf(file))) return "is an input of this drill";
  return isUneditedExport(readText(file)) ? undefined : "has been edited, or has no checksum to show that it has not";
}

/** Returns the files that were in the way, and that it left as they are. */
export async function exportFindings(folder: string, findings: readonly Finding[], drilled: Drilled): Promise<Kept[]> {
  const { source, runner, finished, options } = drilled;
  const played = new Map(finished.map((outcome) => [nameOfTrial(runner.plan, outcome.item), outcome]));
  const inputs = new Set(source.files.map(identityOf));
  const kept: Kept[] = [];

  for (const finding of findings) {
    const name = nameOf(finding);
    const file = join(folder, `${name}.yaml`);
    const why = whyKept(file, inputs);
    if (why) {
      kept.push({ file, why });
      continue;
    }
    const document = new Document(
      {
        apiVersion: API_VERSION,
        kind: "Scenario",
        name,
        description: `${finding.workload}, on ${finding.trial}: ${finding.detail}`,
        ...inputFields(folder, drilled),
        ...(await reproductionOf(source, runner, played.get(finding.trial)!, finding)),
      },
      { aliasDuplicateObjects: false },
    );
    const command = safeText(`simsched run ${commandLine(inputWords([file], { namespace: options.namespace }))}`);
    await writeWhole(file, withExportHeader(document.toString(), command));
  }
  return kept;
}
