import { nameOfRef } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { messageOf } from "../../engine/event-log.ts";
import { whyNodeStays } from "../../provisioning/provisioners.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { formatDuration } from "../../support/duration.ts";
import type { NodeExplanation } from "./explanation.ts";
import { objectLives } from "./object-history.ts";
import { asRunEvents, headingOf, type ReplayableRun } from "./replayable-run.ts";

const NO_AUTOSCALER = "Nothing removes it: it is in no node group and no NodePool.";

export async function explainNode(run: ReplayableRun): Promise<NodeExplanation> {
  const { subject, atMs, finished } = run;
  const { world } = atMs === undefined ? finished : (await run.replay()).runUntil(Math.min(atMs, finished.limitMs));
  const node = world.store.get<Node>(subject);
  const stay = node && whyNodeStays(world, node);
  const goneAtMs = objectLives.get(world, subject)?.goneAtMs;
  const absence =
    goneAtMs === undefined ? "It has not joined the cluster yet." : `It was removed at ${formatDuration(goneAtMs)}.`;
  return {
    ...headingOf(run),
    summary: node ? (stay?.summary ?? NO_AUTOSCALER) : absence,
    node: nameOfRef(subject),
    at: secondsOf(world.nowMs),
    exists: node !== undefined,
    bought:
      world.log
        .all()
        .filter(({ object, reason }) => object === subject && reason === "Launched")
        .map(messageOf)
        .at(-1) ?? null,
    reasons: stay?.reasons ?? [],
    events: asRunEvents(world.log.all().filter(({ object }) => object === subject)),
  };
}
