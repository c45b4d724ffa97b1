import type { Ref } from "../../api/ref.ts";
import type { World } from "../../engine/world.ts";
import type { Disruption } from "./result.ts";
/** Things that are done to the cluster at one instant. */
export interface PlannedDisruption {
  name: string;
  /** Its name without the names of objects. */
  kind: string;
  actions: Disruption[];
  /** The workloads that it rolls out: one for each action, or none. For an apply, all its objects. */
  rollouts: Ref[];
  /** The nodes that it takes away. */
  nodes: Ref[];
  /** In place of the actions, where no user could do the same. */
  perform?(world: World): void;
}
