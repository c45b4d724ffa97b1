// What the pages of `run` and `prove` share.
import { counted, countOf, type RunResult, worstStatus } from "@simsched/core/internal";
import { htmlDocument } from "./document.tsx";
import type { ScenarioPart } from "./page-data.ts";

export function batchPage(
  command: "run" | "prove",
  scenarios: ScenarioPart[],
  results: readonly Pick<RunResult, "status" | "unmodelled">[],
  interrupted: boolean,
): string {
  const asDeclared = countOf(results, ({ status }) => status === "ok");
  return htmlDocument(
    {
      command,
      title: scenarios.length === 1 ? scenarios[0]!.table.scenario : counted(scenarios.length, "scenario"),
      status: worstStatus(results, interrupted),
      closing: `${asDeclared} of ${counted(results.length, command === "run" ? "run" : "proof")} as declared`,
      interrupted,
      scenarios,
    },
    results,
  );
}
