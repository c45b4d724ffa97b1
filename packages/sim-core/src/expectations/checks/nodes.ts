import * as z from "zod";
import { countField } from "../../api/field-schemas.ts";
import { refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { unresponsiveNodes } from "../../controllers/nodes/liveness.ts";
import type { World } from "../../engine/world.ts";
import { whyNodeStays } from "../../provisioning/provisioners.ts";
import { countOf } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import { defineCheck, held, violated } from "../check.ts";

const MOST_REASONS = 2;

/** Of the newest node that an autoscaler could remove, since the first ones are often those that must stay. */
function whyOneStays(world: World, members: readonly Node[]): string {
  const node = members.findLast(({ metadata }) => metadata.annotations?.[NODE_GROUP_ANNOTATION]);
  const reasons = node ? world.withoutFootprint(() => whyNodeStays(world, node)?.reasons) : [];
  if (!reasons?.length) return "";
  const texts = reasons.slice(0, MOST_REASONS).map(({ text }) => text);
  return `. ${node!.metadata.name} is not removed: ${texts.join("; ")}`;
}

/** Without a group, it counts every node. One that is down still costs, so it counts towards `atMost` only. */
export const nodes = defineCheck({
  schema: z
    .strictObject({ group: z.string().optional(), atLeast: countField.optional(), atMost: countField.optional() })
    .refine(
      ({ atLeast, atMost }) => (atLeast ?? atMost) !== undefined,
      "this check has no limits\nGive atLeast, atMost or both.",
    ),
  monitor: ({ group, atLeast = 0, atMost = Number.POSITIVE_INFINITY }) => ({
    judgedAtClose: true,
    seesOnlyClose: true,
    judge(world) {
      const members = world.store
        .list<Node>("Node")
        .filter(({ metadata }) => group === undefined || metadata.annotations?.[NODE_GROUP_ANNOTATION] === group);
      const count = members.length;
      const down = countOf(members, (node) => unresponsiveNodes.get(world, refOf(node)) === true);
      const fact = `${group === undefined ? "the cluster" : `group ${group}`} has ${counted(count, "node")}`;
      if (count - down < atLeast)
        return violated(`${fact}${down > 0 ? ` (${down} down)` : ""}, at least ${atLeast} expected`);
      return count > atMost ? violated(`${fact}, at most ${atMost} allowed${whyOneStays(world, members)}`) : held(fact);
    },
  }),
});
