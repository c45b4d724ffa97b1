// A spot machine gets two minutes' notice, and is then taken away whatever still runs on it.

import type { Ref } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { removeMachine } from "../../controllers/nodes/removal.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { MINUTE_MS } from "../../support/duration.ts";

const NAME = "spot-interruption";
const NOTICE_MS = 2 * MINUTE_MS;

export function interrupt(world: World, node: Ref): void {
  if (world.timerOf(NAME, node) !== undefined) return;
  world.cause = world.report({
    type: "Note",
    reason: "SpotInterruption",
    object: node,
    message: "the machine will be taken away in 2m",
  });
  world.wakeAt(NAME, node, world.nowMs + NOTICE_MS);
}

export const interruptions: Component = {
  name: NAME,
  watches: {
    Node({ ref, after }: Change<Node>, world) {
      if (!after) world.cancelTimer(NAME, ref);
    },
  },
  step(node, world) {
    if (!world.store.get(node)) return;
    world.cause = world.report({
      type: "Note",
      reason: "MachineReclaimed",
      object: node,
      message: "the provider takes the spot machine away",
    });
    removeMachine(world, node);
  },
};
