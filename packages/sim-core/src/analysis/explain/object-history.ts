import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import type { Change, Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";

export interface ObjectLife {
  workload: Ref;
  controller: Ref | undefined;
  goneAtMs?: number;
}

/** Every pod, workload and node that a run ever had. */
export const objectLives = new Table<ObjectLife>("roll-call", { fingerprint: false });

export const objectHistory: Component = {
  name: "roll-call",
  watches: Object.fromEntries(
    ["Pod", "Node", ...WORKLOAD_KINDS].map((kind) => [
      kind,
      ({ ref, before, after }: Change<KubeObject>, world) => {
        if (!after) objectLives.set(world, ref, { ...objectLives.get(world, ref)!, goneAtMs: world.nowMs });
        else if (!before) {
          objectLives.set(world, ref, { workload: workloadOf(world.store, after), controller: controllerRefOf(after) });
        }
      },
    ]),
  ),
};
