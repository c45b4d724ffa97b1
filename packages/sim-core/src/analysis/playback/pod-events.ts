// What happened to one pod, from its creation to its deletion.

import { nameOfRef } from "../../api/ref.ts";
import { detailOf, type EventLog, type LoggedEvent, messageOf } from "../../engine/event-log.ts";
import { changeIn } from "../../simulation/result/change-recorder.ts";
import type { PodEvent, PodTrack } from "./playback.ts";
import type { PodHistory } from "./tracker.ts";

const EVENTS_AT_EACH_END = 8;
/** Their text names fields that `policies.ts` keeps private, or is only data. */
const UNTOLD = new Set(["Mutated", "AdmissionLatency"]);

function textOf(event: LoggedEvent): string {
  const preemption = detailOf(event, "Preempted");
  // Kubernetes names the preemptor by its uid.
  return preemption ? `Preempted by ${nameOfRef(preemption.preemptor)} on ${preemption.node}` : messageOf(event);
}

export function podEventsOf(
  { ref, events, birth, deletion }: PodHistory,
  log: EventLog,
): Pick<PodTrack, "events" | "untoldEvents"> {
  function told(event: LoggedEvent): PodEvent {
    const { atMs, reason, type } = event;
    if (!changeIn(event)) return { atMs, reason, message: textOf(event), isWarning: type === "Warning" };
    const cause = event.cause === undefined ? undefined : log.get(event.cause);
    const isNews = cause && !UNTOLD.has(cause.reason) && (cause.object !== ref || cause.reason === "Action");
    const message = isNews ? `After: ${textOf(cause)}` : "";
    return { atMs, reason: event === birth ? "Created" : "Deleted", message, isWarning: false };
  }

  const all = [birth, deletion, ...events]
    .flatMap((event) => (event && !UNTOLD.has(event.reason) ? [event] : []))
    .sort((a, b) => a.id - b.id)
    .map(told)
    .filter(({ reason, message }, at, list) => reason !== list[at - 1]?.reason || message !== list[at - 1]?.message);
  const untoldEvents = Math.max(0, all.length - 2 * EVENTS_AT_EACH_END);
  return { events: all.toSpliced(EVENTS_AT_EACH_END, untoldEvents), untoldEvents };
}
