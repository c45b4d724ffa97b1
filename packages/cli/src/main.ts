import { InputError } from "@simsched/core/internal";
import { Command } from "commander";
import { admitCommand } from "./commands/admit.ts";
import { capacityCommand } from "./commands/capacity.ts";
import { diffCommand } from "./commands/diff.ts";
import { drillCommand } from "./commands/drill.ts";
import { examplesCommand } from "./commands/examples.ts";
import { explainCommand } from "./commands/explain.ts";
import { initCommand } from "./commands/init.ts";
import { mergeCommand } from "./commands/merge.ts";
import { withExamples } from "./commands/options.ts";
import { proveCommand } from "./commands/prove.ts";
import { runCommand } from "./commands/run.ts";
import { schemaCommand } from "./commands/schema.ts";
import { snapshotCommand } from "./commands/snapshot.ts";
import { suggestCommand } from "./commands/suggest.ts";
import { validateCommand } from "./commands/validate.ts";
import { reportFailure } from "./failure.ts";
import { VERSION } from "./version.ts";

const COMMANDS = [
  diffCommand,
  runCommand,
  explainCommand,
  proveCommand,
  drillCommand,
  capacityCommand,
  suggestCommand,
  admitCommand,
  snapshotCommand,
  validateCommand,
  initCommand,
  examplesCommand,
  schemaCommand,
  mergeCommand,
];

const program = new Command("simsched")
  .description(
    "Simulates a Kubernetes cluster, to check a change before you merge it, replay an incident, or prove a fix.",
  )
  .version(VERSION)
  .showHelpAfterError("(add --help for usage)")
  .exitOverride();
withExamples(program, {
  "Will this branch break the cluster?": "simsched diff --base main clusters/prod --cluster snapshot.json",
  "Replay an incident and compare its candidate fixes": "simsched run scenarios/coroot.yaml",
  "What happens if I deploy this?": "simsched run dump.yaml --apply rendered.yaml",
});

// A reader that has seen enough, such as `head`, is no failure, and files that were asked for are still written.
process.stdout.on("error", ({ code }: NodeJS.ErrnoException) => {
  if (code === "EPIPE") return;
  process.exit(reportFailure(new InputError({ message: `cannot write to standard output (${code})` })));
});

try {
  for (const command of COMMANDS) program.addCommand(command().copyInheritedSettings(program));
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
