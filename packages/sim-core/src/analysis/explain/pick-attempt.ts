// Which of a run's scheduling attempts answers the question.

import { isUnscheduled } from "../../api/pod/state.ts";
import { kindOfRef, type Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { LoggedEvent } from "../../engine/event-log.ts";
import { isFailedAttempt } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { objectLives } from "./object-history.ts";

export function isPartOf(world: World, object: Ref, subject: Ref): boolean {
  const member = objectLives.get(world, object);
  return object === subject || member?.workload === subject || member?.controller === subject;
}

/** Of a controller's request, or of the user's. */
export const isRefusal = (reason: string): boolean => reason === "FailedCreate" || reason === "Refused";

/** A pod's first attempt from that time on, or else its last. For a workload, a pod in trouble comes first. */
export function pickAttempt(world: World, subject: Ref, fromMs: number): LoggedEvent | undefined {
  const attempts = world.log
    .all()
    .filter(
      (event) => (isFailedAttempt(event) || event.reason === "Scheduled") && isPartOf(world, event.object, subject),
    );
  const later = attempts.filter(({ atMs }) => atMs >= fromMs);
  if (kindOfRef(subject) === "Pod") return later[0] ?? attempts.at(-1);

  const lastOfEach = (events: LoggedEvent[]) => [...new Map(events.map((event) => [event.object, event])).values()];
  const pendingThen = lastOfEach(attempts.filter(({ atMs }) => atMs < fromMs)).find(
    (event) =>
      isFailedAttempt(event) && (objectLives.get(world, event.object)!.goneAtMs ?? Number.POSITIVE_INFINITY) > fromMs,
  );
  const pendingAtEnd = lastOfEach(later).find(({ object }) => {
    const pod = world.store.get<Pod>(object);
    return pod && isUnscheduled(pod);
  });
  return pendingThen ?? pendingAtEnd ?? later.find(isFailedAttempt) ?? later[0] ?? attempts.at(-1);
}
