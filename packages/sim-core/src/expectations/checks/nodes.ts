import * as z from "zod";
import { countField } from "../../api/field-schemas.ts";
import { refOf } from "../../api/ref.ts";
import { NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { unresponsiveNodes } from "../../controllers/nodes/liveness.ts";
import { countOf } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import { defineCheck, held, violated } from "../check.ts";

/** Without a group, it counts every node. One that is down still costs, so it counts towards `atMost` only. */
export const nodes = defineCheck({
  schema: z
    .strictObject({ group: z.string().optional(), atLeast: countField.optional(), atMost: countField.optional() })
    .refine(
      ({ atLeast, atMost }) => (atLeast ?? atMost) !== undefined,
      "this count has no bound\nGive atLeast, atMost or both.",
    ),
  monitor: ({ group, atLeast = 0, atMost = Number.POSITIVE_INFINITY }) => ({
    judgedAtClose: true,
    judge(world) {
      const members = world.store
        .list("Node")
        .filter(({ metadata }) => group === undefined || metadata.annotations?.[NODE_GROUP_ANNOTATION] === group);
      const count = members.length;
      const down = countOf(members, (node) => unresponsiveNodes.get(world, refOf(node)) === true);
      const fact = `${group === undefined ? "the cluster" : `group ${group}`} has ${counted(count, "node")}`;
      if (count - down < atLeast)
        return violated(`${fact}${down > 0 ? ` (${down} down)` : ""}, at least ${atLeast} expected`);
      return count > atMost ? violated(`${fact}, at most ${atMost} allowed`) : held(fact);
    },
  }),
});
