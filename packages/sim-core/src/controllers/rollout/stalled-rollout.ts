// Why a Rollout does not move on.

import type { Rollout } from "../../api/shapes/rollout.ts";
import type { World } from "../../engine/world.ts";
import { counted } from "../../support/phrases.ts";
import { availableIn, sizeOf } from "../deployment/replica-sets.ts";
import type { Stall } from "../owned/stall.ts";
import { setsOf } from "./replica-sets.ts";
import { boundsOf, sharesReplicas } from "./sizing.ts";
import { missingFor } from "./sync.ts";

export function stallOf(world: World, rollout: Rollout): Stall | undefined {
  const { paused, replicas, strategy } = rollout.spec;
  const missing = missingFor(world, rollout);
  if (missing) {
    const path = [missing.startsWith("Service/") ? "strategy" : "workloadRef"];
    return { summary: `It needs ${missing}, which is not there.`, path, kind: "MissingObject" };
  }
  const { current, stable } = setsOf(world.store, rollout);
  if (replicas === 0 || (current && !stable)) return undefined;
  if (paused)
    return {
      summary: "The rollout is paused, and goes on when it is resumed.",
      path: ["paused"],
      kind: "RolloutPaused",
    };
  if (!current || !stable) return undefined;
  const path = ["strategy", strategy.blueGreen ? "blueGreen" : "canary"];
  if (rollout.status?.abort)
    return { summary: "The rollout was aborted, and waits for a new revision.", path, kind: "RolloutPaused" };
  if (availableIn(current) >= sizeOf(current)) {
    const isHeld = rollout.status?.pauseConditions?.length;
    return isHeld
      ? { summary: "The rollout is at a pause, and has not been promoted.", path, kind: "RolloutPaused" }
      : undefined;
  }
  const progress = `${availableIn(current)} of ${counted(sizeOf(current), "new pod")} available`;
  const summary = sharesReplicas(rollout)
    ? `The canary cannot go on with ${progress}: ${boundsOf(rollout).fewestAvailable} of ${replicas} pods must stay available.`
    : `The ${counted(sizeOf(stable), "old pod")} must keep running until the new ones can take over, with ${progress}.`;
  return { summary, path };
}
