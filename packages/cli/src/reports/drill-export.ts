// Writes each cause that a drill found as a scenario file, with its fix as a variant.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import {
  type DrillGroup,
  inputWords,
  isUneditedExport,
  type ReadOptions,
  readText,
  reproductionOf,
  type Scenario,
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
  scenario: Scenario;
  paths: readonly string[];
  options: ReadOptions;
}

interface Kept {
  file: string;
  why: string;
}

/** The drill's own input, as fields of a scenario in the folder. */
function inputFields(folder: string, { source, scenario, paths, options: { apply, assume, kubernetes, as } }: Drilled) {
  const from = (path: string) => relative(folder, path).replaceAll("\\", "/") || ".";
  const { variant } = scenario;
  const suffix = variant === "base" ? "" : `#${variant}`;
  return {
    include: source.file === undefined ? paths.map(from) : [from(source.file) + suffix],
    apply: apply?.map(from),
    assume,
    settings: (kubernetes || as) && { kubernetes, admission: as && { user: scenario.settings.admission.user } },
  };
}

function whyKept(file: string, inputs: ReadonlySet<string | undefined>): string | undefined {
  if (!existsSync(file)) return undefined;
  if (inputs.has(identityOf(file))) return "is an input of this drill";
  return isUneditedExport(readText(file)) ? undefined : "has been edited, or has no checksum to show that it has not";
}

/** Returns the files that were in the way, and that it left as they are. */
export async function exportGroups(folder: string, groups: readonly DrillGroup[], drilled: Drilled): Promise<Kept[]> {
  const { source, scenario, options } = drilled;
  const inputs = new Set(source.files.map(identityOf));
  const kept: Kept[] = [];

  for (const group of groups) {
    const { name, title, worst } = group;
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
        description: `${title}. ${worst.workload}, on ${worst.trial}: ${worst.detail}`,
        ...inputFields(folder, drilled),
        ...(await reproductionOf(source, scenario.variant, group)),
      },
      { aliasDuplicateObjects: false },
    );
    const command = safeText(`simsched run ${commandLine(inputWords([file], { namespace: options.namespace }))}`);
    await writeWhole(file, withExportHeader(document.toString(), command));
  }
  return kept;
}
