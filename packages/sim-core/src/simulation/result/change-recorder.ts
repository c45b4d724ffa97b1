// Logs what Kubernetes has no event for, so that a report can draw the whole run from the log alone.

import type { EventDetails } from "../../api/events.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { forKinds, WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { LoggedEvent } from "../../engine/event-log.ts";
import { detailOf } from "../../engine/event-log.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";

export type RecordedChange = EventDetails["Changed"];

function note({ ref, before, after, object }: Change<KubeObject>, world: World): void {
  const detail = { ref, before, after, object, workload: workloadOf(world.store, object) };
  world.report({ type: "Note", reason: "Changed", object: ref, message: "", detail });
}

export const changeRecorder: Component = {
  name: "change-recorder",
  watches: forKinds(["Pod", "Node", ...WORKLOAD_KINDS], note),
};

export const changeIn = (event: LoggedEvent): RecordedChange | undefined => detailOf(event, "Changed");
