import { Command } from "commander";
import { admitCommand } from "./commands/admit.ts";
import { capacityCommand } from "./commands/capacity.ts";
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
  .description("Replays a Kubernetes incident in virtual time, and tells whether a fix meets its acceptance criteria.")
  .version(VERSION)
  .showHelpAfterError("(add --help for usage)")
  .exitOverride();
for (const command of COMMANDS) program.addCommand(command().copyInheritedSettings(program));
withExamples(program, {
  "Replay an incident and compare its candidate fixes": "simsched run scenarios/coroot.yaml",
  "What happens if I deploy this?": "simsched run dump.yaml --apply rendered.yaml",
});

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exitCode = reportFailure(error);
  process.exit();
});

program.parseAsync().catch((error) => {
  process.exitCode = reportFailure(error);
});
