import {
  formatPath,
  InputError,
  type Problem,
  type ReadOptions,
  readEachScenario,
  type Validation,
  validate,
} from "@simsched/core/internal";
import { Command } from "commander";
import { printJson, printText } from "../output.ts";
import { validationText } from "../reports/text/validation.ts";
import {
  applyOption,
  assumeOption,
  chartsOption,
  kubernetesOption,
  namespaceOption,
  networkOption,
  type OutputFormat,
  outputOption,
  withExamples,
} from "./options.ts";

const flattened = <Entry extends Problem>({ location, path, ...rest }: Entry) => ({
  ...location,
  field: path && formatPath(path),
  ...rest,
});

async function validateAll(paths: string[], options: ReadOptions & { output: OutputFormat }): Promise<void> {
  const { sources, problems: unreadable } = await readEachScenario(paths, options);
  const validations: Validation[] = [];
  for (const source of sources) validations.push(await validate(source));
  const problems = [...unreadable, ...validations.flatMap((validation) => validation.problems)];
  if (options.output === "json") {
    printJson("Validation", {
      ok: problems.length === 0,
      scenarios: validations.map(({ name, variants }) => ({ name, variants })),
      errors: problems.map(flattened),
      warnings: validations.flatMap(({ warnings }) => warnings.map(flattened)),
    });
  } else if (validations.length > 0) printText(validations, validationText);
  if (problems.length > 0) throw new InputError(problems);
}

export function validateCommand(): Command {
  const command = new Command("validate")
    .summary("list every mistake in scenarios or manifests")
    .description("Lists every mistake in every variant, and warns about what is valid but probably a mistake.")
    .argument("<scenario...>", "scenario files, plain manifests, folders, or - for standard input")
    .addOption(applyOption())
    .addOption(assumeOption())
    .addOption(kubernetesOption())
    .addOption(namespaceOption())
    .addOption(chartsOption())
    .addOption(networkOption())
    .addOption(outputOption())
    .action(validateAll);
  return withExamples(command, {
    "Check a folder of scenarios": "simsched validate scenarios/",
    "Check a chart against the cluster's nodes": "helm template web ./chart | simsched validate dump.yaml --apply -",
  });
}
