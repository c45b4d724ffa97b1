import { InputError, own } from "@simsched/core/internal";
import { Command } from "commander";
import { withExamples } from "./commands/options.ts";
import { reportFailure } from "./failure.ts";
import { VERSION } from "./version.ts";

const COMMANDS: Record<string, () => Promise<Command>> = {
  run: async () => (await import("./commands/run.ts")).runCommand(),
  explain: async () => (await import("./commands/explain.ts")).explainCommand(),
  prove: async () => (await import("./commands/prove.ts")).proveCommand(),
  drill: async () => (await import("./commands/drill.ts")).drillCommand(),
  capacity: async () => (await import("./commands/capacity.ts")).capacityCommand(),
  suggest: async () => (await import("./commands/suggest.ts")).suggestCommand(),
  admit: async () => (await import("./commands/admit.ts")).admitCommand(),
  snapshot: async () => (await import("./commands/snapshot.ts")).snapshotCommand(),
  validate: async () => (await import("./commands/validate.ts")).validateCommand(),
  init: async () => (await import("./commands/init.ts")).initCommand(),
  examples: async () => (await import("./commands/examples.ts")).examplesCommand(),
  schema: async () => (await import("./commands/schema.ts")).schemaCommand(),
  merge: async () => (await import("./commands/merge.ts")).mergeCommand(),
};

const program = new Command("simsched")
  .description("Replays a Kubernetes incident in virtual time, and tells whether a fix meets its acceptance criteria.")
  .version(VERSION)
  .showHelpAfterError("(add --help for usage)")
  .exitOverride();
withExamples(program, {
  "Replay an incident and compare its candidate fixes": "simsched run scenarios/coroot.yaml",
  "What happens if I deploy this?": "simsched run dump.yaml --apply rendered.yaml",
});

// A reader that has seen enough, such as `head`, is no failure, and files that were asked for are still written.
process.stdout.on("error", ({ code }: NodeJS.ErrnoException) => {
  if (code === "EPIPE") return;
  process.exit(reportFailure(new InputError({ message: `cannot write to standard output (${code})` })));
});

// By then all output is written, and Node would go on to free the heap page by page.
process.once("beforeExit", () => process.exit());

async function main(): Promise<void> {
  // Only help and a mistyped name need every command to be loaded.
  const named = own(COMMANDS, process.argv[2] ?? "");
  for (const load of named ? [named] : Object.values(COMMANDS)) {
    program.addCommand((await load()).copyInheritedSettings(program));
  }
  await program.parseAsync();
}

main().catch((error) => {
  process.exitCode = reportFailure(error);
});
