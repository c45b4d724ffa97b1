// What a timeline can do to a node group.
import * as z from "zod";
import { countField } from "../../api/field-schemas.ts";
import { type Action, defineAction } from "../../engine/action.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import { listed } from "../../support/phrases.ts";
import { endStockOut, nodeGroupsOf, notifyProvisioners, setLimits, startStockOut, withCurrentLimits } from "./cloud.ts";
import type { NodeGroup } from "./node-group.ts";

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
  resizeGroup: defineAction({
    schema: z.strictObject({ group: z.string(), min: countField.optional(), max: countField.optional() }),
    describe: ({ group, min = "its minimum", max = "its maximum" }) =>
      `let node group ${group} go from ${min} to ${max}`,
    perform(args, world) {
      const group = withCurrentLimits(world, groupNamed(world, args.group));
      const { min = group.min, max = group.max } = args;
      if (max < min) throw new InputError({ message: `${max} is below min (${min})`, mend: "Raise max or lower min." });
      setLimits(world, group, { min, max });
      notifyProvisioners(world);
    },
  }),
  restock: defineAction({
    schema: z.string(),
    describe: (group) => `node group ${group} has machines again`,
    perform(group, world) {
      endStockOut(world, groupNamed(world, group));
      notifyProvisioners(world);
    },
  }),
};
