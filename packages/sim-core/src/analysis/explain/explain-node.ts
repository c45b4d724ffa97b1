import { nameOfRef } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { whyNodeStays } from "../../provisioning/provisioners.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { formatDuration } from "../../support/duration.ts";
import type { NodeExplanation } from "./explanation.ts";
import { asRunEvents, headingOf, type Inquiry } from "./inquiry.ts";
import { members } from "./roll-call.ts";

const NO_AUTOSCALER = "Nothing removes it: the scenario has no node groups, and so no cluster autoscaler.";

export async function explainNode(inquiry: Inquiry): Promise<NodeExplanation> {
  const { subject, atMs, finished } = inquiry;
  const { world } = atMs === undefined ? finished : (await inquiry.replay()).runUntil(Math.min(atMs, finished.limitMs));
  const node = world.store.get<Node>(subject);
  const stay = node && whyNodeStays(world, node);
  const goneAtMs = members.get(world, subject)?.goneAtMs;
  const absence =
    goneAtMs === undefined ? "It has not joined the cluster yet." : `It was removed at ${formatDuration(goneAtMs)}.`;
  return {
    ...headingOf(inquiry),
    summary: node ? (stay?.summary ?? NO_AUTOSCALER) : absence,
    node: nameOfRef(subject),
    at: secondsOf(world.nowMs),
    exists: node !== undefined,
    reasons: stay?.reasons ?? [],
    events: asRunEvents(world.log.all().filter(({ object }) => object === subject)),
  };
}
