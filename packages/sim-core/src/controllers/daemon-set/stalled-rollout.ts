// Why a DaemonSet's rollout does not move on.

import { nodeRef } from "../../api/ref.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import type { World } from "../../engine/world.ts";
import { counted, foldedNames } from "../../support/phrases.ts";
import { unresponsiveNodes } from "../nodes/liveness.ts";
import { historyOf, revisionFor, revisionHashOf } from "../owned/revisions.ts";
import type { Stall } from "../owned/stall.ts";
import { allowanceOf, rollsItself } from "./bounds.ts";
import { nodeStatesOf } from "./node-states.ts";

export function stallOf(world: World, set: DaemonSet): Stall | undefined {
  const revision = revisionFor(historyOf(world.store, set), set);
  if (!revision || !rollsItself(set)) return undefined;
  const states = nodeStatesOf(world, set, revisionHashOf(revision));
  const desired = states.count("desired");
  const { field, given, nodes } = allowanceOf(set, desired);
  const waiting = states.count("outdated");
  if (waiting === 0 || states.count("inFlight") < nodes) return undefined;
  const allowance = typeof given === "string" ? `${given} of ${desired} rounds up to ${nodes}, and` : `${given}`;
  const downNodes = states.nodes("inFlight").filter((name) => unresponsiveNodes.get(world, nodeRef(name)));
  const busy = foldedNames(states.nodes("inFlight"));
  return {
    summary: `${counted(waiting, "old pod")} may not be replaced: ${field} ${allowance} is used up by ${busy}, where no new pod is available.`,
    path: ["updateStrategy", "rollingUpdate", field],
    details:
      downNodes.length > 0
        ? [
            [
              `${foldedNames(downNodes)} ${downNodes.length > 1 ? "are" : "is"} down, so no pod there can become available.`,
            ],
          ]
        : [],
    downNodes,
  };
}
