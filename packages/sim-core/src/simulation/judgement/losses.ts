// What goes wrong for good and leaves nothing waiting: a refused request, a failed Job, a lost bare pod.

import { conditionOf, hasCondition } from "../../api/conditions.ts";
import { disruptionOf, isActive } from "../../api/pod/state.ts";
import { controllerOf, type Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Job } from "../../api/shapes/workloads.ts";
import type { LossCause } from "../../engine/causes.ts";
import type { Change, Component } from "../../engine/component.ts";
import { messageOf } from "../../engine/event-log.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { oneLine } from "../../support/phrases.ts";

/** By workload, or by the object of a request. */
const losses = new Table<{ kind: LossCause; message: string }>("losses");

export const lossesIn = (world: World): { workload: Ref; kind: LossCause; summary: string }[] =>
  losses.rows(world).map(([workload, { kind, message }]) => ({ workload, kind, summary: message }));

const timeIn = ({ nowMs }: World) => formatDuration(nowMs);

function onJobChange({ before, after }: Change<Job>, world: World): void {
  if (!before || !after || !hasCondition(after, "Failed") || hasCondition(before, "Failed")) return;
  const message = `The Job failed at ${timeIn(world)}: ${conditionOf(after, "Failed")!.message}.`;
  losses.set(world, workloadOf(world.store, after), { kind: "JobFailed", message });
}

/** A pod that the user deletes, or that completes, is not lost. Nor is one that the user creates again. */
function onPodChange({ ref, before, after, object }: Change<Pod>, world: World): void {
  if (controllerOf(object)) return;
  if (!before) losses.delete(world, ref);
  if (!before || !after || !isActive(before) || isActive(after)) return;
  const { phase, reason = "its containers failed" } = after.status;
  const cause = disruptionOf(after) ?? (phase === "Failed" ? reason : undefined);
  if (!cause) return;
  const message = `The pod was lost at ${timeIn(world)} (${cause}). No controller owns it, so nothing replaces it.`;
  losses.set(world, ref, { kind: "BarePodLost", message });
}

export const lossRecorder: Component = {
  name: "losses",
  watches: { Job: onJobChange, Pod: onPodChange },
  onEvent(event, world) {
    if (event.reason !== "Refused") return;
    losses.set(world, event.object, {
      kind: "RequestRefused",
      message: `A request was refused at ${timeIn(world)}: ${oneLine(messageOf(event))}`,
    });
  },
};
