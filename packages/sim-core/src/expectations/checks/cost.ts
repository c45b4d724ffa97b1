import * as z from "zod";
import { refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { costSoFar } from "../../autoscaling/cost.ts";
import type { Change } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { defineCheck, held, inconclusive, violatedForGood } from "../check.ts";

/** Sums of prices carry floating-point dust, which must not decide a verdict. */
const roundCost = (amount: number): number => Number(amount.toFixed(6));

/** A group that was given no price marks its nodes with 0. */
function hasPrice({ metadata: { annotations = {} } }: Node): boolean {
  const price = annotations[NODE_COST_ANNOTATION];
  return NODE_GROUP_ANNOTATION in annotations ? Number(price) > 0 : price !== undefined;
}

export const cost = defineCheck({
  schema: z.strictObject({ atMost: z.number().min(0) }),
  monitor({ atMost }, window) {
    const atOpening = window.table<number>("cost-at-opening");
    const unpriced = window.table<{ message: string }>("unpriced");

    function noteIfUnpriced(node: Node, world: World): void {
      if (hasPrice(node)) return;
      world.withoutFootprint(() => {
        if (!unpriced.get(world, "")) unpriced.set(world, "", { message: `${refOf(node)} has no price` });
      });
    }

    return {
      judgedAtClose: true,
      accrues: true,
      watches: {
        Node({ after }: Change<Node>, world) {
          if (after && window.isOpen(world)) noteIfUnpriced(after, world);
        },
      },
      open(world) {
        atOpening.set(world, "", roundCost(costSoFar(world).cost));
        for (const node of world.store.list<Node>("Node")) noteIfUnpriced(node, world);
      },
      judge(world) {
        const { cost: total, cpuHours } = costSoFar(world);
        const spent = roundCost(roundCost(total) - atOpening.get(world, "")!);
        const fact = `the window cost ${spent}`;
        if (spent > atMost) return violatedForGood(`${fact}, at most ${atMost} allowed`);
        if (world.nowMs === window.fromMs) return inconclusive("no time passed in the window: give an `until`");
        // Autopilot bills pods, and not nodes.
        const gap = cpuHours > 0 ? undefined : unpriced.get(world, "");
        if (gap) return inconclusive(`${fact}, but ${gap.message}: give costPerHour`);
        return held(`${fact} in ${formatDuration(world.nowMs - window.fromMs)}`);
      },
    };
  },
});
