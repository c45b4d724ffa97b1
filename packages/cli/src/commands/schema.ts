import { scenarioJsonSchema } from "@simsched/core/internal";
import { Command } from "commander";
import { safeJson } from "../safe-text.ts";
import { outputOption, withExamples } from "./options.ts";

export function schemaCommand(): Command {
  const command = new Command("schema")
    .summary("print the JSON Schema of scenario files")
    .description(
      "Prints the JSON Schema of scenario files, for completion and checks in an editor. It is JSON in either format.",
    )
    .addOption(outputOption())
    .action(() => void process.stdout.write(`${safeJson(scenarioJsonSchema())}\n`));
  return withExamples(command, {
    "Then start a scenario with: # yaml-language-server: $schema=simsched.schema.json":
      "simsched schema > simsched.schema.json",
  });
}
