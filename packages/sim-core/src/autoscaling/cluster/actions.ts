// What a timeline can do to a node group.
import * as z from "zod";
import { type Action, defineAction } from "../../engine/action.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../objects/input-error.ts";
import { listed } from "../../objects/phrases.ts";
import { endStockOut, nodeGroupsOf, startStockOut } from "./cloud.ts";
import type { NodeGroup } from "./node-group.ts";
import { noteChange } from "./pacing.ts";

function groupNamed(world: World, name: string): NodeGroup {
  const groups = nodeGroupsOf(world);
  const group = groups.find((candidate) => candidate.name === name);
  if (group) return group;
  const names = groups.map((other) => other.name);
  throw new InputError({
    message: `there is no node group named ${JSON.stringify(name)}`,
    mend: names.length > 0 ? `The scenario has ${listed(names)}.` : "Declare it under nodeGroups.",
  });
}

export const nodeGroupActions: Record<string, Action> = {
  stockOut: defineAction({
    schema: z.preprocess(
      (input) => (typeof input === "string" ? { group: input } : input),
      z.strictObject({ group: z.string(), failure: z.enum(["error", "timeout"]).default("error") }),
    ),
    describe: ({ group }) => `node group ${group} runs out of machines`,
    perform: ({ group, failure }, world) => startStockOut(world, groupNamed(world, group), failure),
  }),
  restock: defineAction({
    schema: z.string(),
    describe: (group) => `node group ${group} has machines again`,
    perform(group, world) {
      endStockOut(world, groupNamed(world, group));
      noteChange(world);
    },
  }),
};
