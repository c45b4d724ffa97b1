import type { Ref } from "../../api/ref.ts";
import { deleteOrRetry, every } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { failNode } from "./health.ts";
import { heldByKarpenter } from "./liveness.ts";

const MONITOR_PERIOD_MS = 5 * SECOND_MS;

/** The cloud's node controller then deletes the Node. If it may not, that stays behind and goes NotReady. */
export function removeMachine(world: World, node: Ref): void {
  if (heldByKarpenter.get(world, node)) heldByKarpenter.set(world, node, false);
  const options = { requester: "node-controller" };
  if (deleteOrRetry(world, node, "The node controller", options, every(MONITOR_PERIOD_MS))) failNode(world, node);
}
