import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import type { Change, Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";

export interface Member {
  workload: Ref;
  controller: Ref | undefined;
  goneAtMs?: number;
}

/** Every pod, workload and node that a run ever had. */
export const members = new Table<Member>("roll-call", { fingerprint: false });

export const rollCall: Component = {
  name: "roll-call",
  watches: Object.fromEntries(
    ["Pod", "Node", ...WORKLOAD_KINDS].map((kind) => [
      kind,
      ({ ref, before, after }: Change<KubeObject>, world) => {
        if (!after) members.set(world, ref, { ...members.get(world, ref)!, goneAtMs: world.nowMs });
        else if (!before) {
          members.set(world, ref, { workload: workloadOf(world.store, after), controller: controllerRefOf(after) });
        }
      },
    ]),
  ),
};
