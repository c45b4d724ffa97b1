import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { NodeGroupState } from "../cluster-state.ts";
import type { Utilization } from "./utilization.ts";

export interface ScaleDownCandidate {
  node: Node;
  own: NodeGroupState;
  utilization: Utilization;
  /** Its own pods that would have to move, as the scan began. */
  podsToMove: Pod[];
  sinceAtMs: number | undefined;
}

export interface Unneeded extends ScaleDownCandidate {
  sinceAtMs: number;
  needsDrain: boolean;
  /** A disruption budget would let only some of its pods go at once. */
  isRisky: boolean;
}
