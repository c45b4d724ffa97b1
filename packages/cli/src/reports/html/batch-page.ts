// What the pages of `run` and `prove` share.
import { counted, countOf, listed, PLAYBACK_LIMITS, type RunResult, worstStatus } from "@simsched/core/internal";
import type { ResultTable } from "../result-table.ts";
import { htmlDocument } from "./document.tsx";
import type { NamedPlayback, ScenarioPart } from "./page-data.ts";

const MOST_PLAYBACKS = 100;
const MOST_PODS_IN_ALL = 30_000;

/** Of the first items, as many as a page has room for. They share its pods. */
export async function playbacksOf<Item>(
  items: readonly Item[],
  record: (item: Item, limits: { pods: number }) => Promise<NamedPlayback>,
): Promise<Map<Item, NamedPlayback>> {
  const chosen = items.slice(0, MOST_PLAYBACKS);
  let podsLeft = MOST_PODS_IN_ALL;
  const playbacks = new Map<Item, NamedPlayback>();
  for (const item of chosen) {
    const pods = Math.min(PLAYBACK_LIMITS.pods, Math.floor(podsLeft / (chosen.length - playbacks.size)));
    const playback = await record(item, { pods });
    playbacks.set(item, playback);
    podsLeft -= playback.pods.length;
  }
  return playbacks;
}

export function headlineOf({ decision, rows }: ResultTable): string {
  if (decision) return decision.headline;
  const cells = rows.flatMap((row) => row.cells).filter(({ isMet }) => !isMet);
  const violated = cells.filter(({ verdict }) => verdict.startsWith("violated"));
  const namesOf = (some: typeof cells) => listed([...new Set(some.map(({ name }) => name))]);
  const subject = rows.length > 1 ? "Some variant" : rows[0]!.variant === "base" ? "The base" : rows[0]!.variant;
  if (violated.length > 0)
    return `${subject} violates ${namesOf(violated)}${worstStatus(rows) === "ok" ? ", as the scenario declares" : ""}.`;
  if (cells.length > 0) return `${subject} leaves ${namesOf(cells)} inconclusive.`;
  return worstStatus(rows) === "ok" ? "Every expectation holds." : "The declared violation does not happen.";
}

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
