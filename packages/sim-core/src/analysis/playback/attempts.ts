// The scheduler's reasons. Seeing an attempt in full is costly, so the run is played again for the chosen ones.
import { refOf } from "../../api/ref.ts";
import { isFailedAttempt } from "../../engine/event-log.ts";
import type { Attempt } from "../../scheduler/explain/attempt.ts";
import { groupRejections } from "../../scheduler/explain/near-misses.ts";
import type { SchedulerObserver } from "../../scheduler/extensions.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { attemptFields, totalOf } from "../explain/attempt-fields.ts";
import type { AttemptSummary } from "./playback.ts";
import type { PodHistory } from "./tracker.ts";

const MOST_SCORED_NODES = 3;

function summarize(attempt: Attempt, atMs: number): AttemptSummary {
  const { summary, node, details, preemption } = attemptFields(attempt, groupRejections(attempt.rejected));
  const ranked = [...attempt.scores].sort(
    ([aName, a], [bName, b]) => totalOf(b) - totalOf(a) || Number(bName === node) - Number(aName === node),
  );
  return { atMs, summary, node, rejections: details, scores: ranked.slice(0, MOST_SCORED_NODES), preemption };
}

/** By the id of their events. */
function notableAttempts({ events }: PodHistory): number[] {
  const failures = events.filter(isFailedAttempt);
  const success = events.find(({ reason }) => reason === "Scheduled");
  return [...new Set([failures[0], failures.at(-1), success])].flatMap((event) => event?.id ?? []);
}

/** Serves the pods in their order, and leaves out those for which `mostAttempts` has no room. */
export async function attemptsOf(
  lives: readonly PodHistory[],
  mostAttempts: number,
  replay: (observer: SchedulerObserver) => Promise<Simulation>,
): Promise<Map<PodHistory, AttemptSummary[]>> {
  const attempts = new Map<PodHistory, AttemptSummary[]>();
  const awaited = new Map<number, PodHistory>();
  for (const life of lives) {
    const ids = notableAttempts(life);
    if (awaited.size + ids.length > mostAttempts) continue;
    attempts.set(life, []);
    for (const id of ids) awaited.set(id, life);
  }
  if (awaited.size === 0) return attempts;

  const simulation = await replay({
    wants: (_pod, { log }) => awaited.has(log.length),
    sees(attempt, { log, nowMs }) {
      const life = awaited.get(log.length)!;
      if (life.ref !== refOf(attempt.pod)) return;
      attempts.get(life)!.push(summarize(attempt, nowMs));
      awaited.delete(log.length);
    },
  });
  while (awaited.size > 0 && simulation.step());
  if (awaited.size > 0) throw new Error("a run did not repeat itself");
  return attempts;
}
