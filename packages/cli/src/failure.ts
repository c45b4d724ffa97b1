// The last stop for anything thrown: bad input gets its mend, and a bug gets what is needed to replay it.

import { counted, describeProblem, InputError } from "@simsched/core/internal";
import { CommanderError } from "commander";
import { commandLine } from "./command-line.ts";
import { ExitCode } from "./exit-code.ts";
import { safeData, safeText } from "./safe-text.ts";
import { VERSION } from "./version.ts";

const MOST_PROBLEMS_SHOWN = 50;

function describeBug(error: unknown): string[] {
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return [
    "simsched hit a bug of its own; your input is not at fault. Please report it, with the input files and this:",
    `  simsched ${VERSION}, Node ${process.version}`,
    `  simsched ${commandLine(process.argv.slice(2))}`,
    ...trace.split("\n").map((line) => `  ${line}`),
  ].map(safeText);
}

export function reportFailure(error: unknown): ExitCode {
  // Commander has printed its help or its complaint already.
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.ok : ExitCode.badInput;
  if (!(error instanceof InputError)) {
    console.error(describeBug(error).join("\n"));
    return ExitCode.bug;
  }
  const { problems } = error;
  for (const problem of problems.slice(0, MOST_PROBLEMS_SHOWN))
    console.error(`error: ${describeProblem(safeData(problem))}`);
  if (problems.length > MOST_PROBLEMS_SHOWN)
    console.error(`and ${counted(problems.length - MOST_PROBLEMS_SHOWN, "more error")}`);
  return ExitCode.badInput;
}
