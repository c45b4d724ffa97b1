import * as z from "zod";
import { durationField, refField } from "../../api/field-schemas.ts";
import { awaitsUpgrade } from "../../controllers/nodes/upgrade.ts";
import { InputError } from "../../support/input-error.ts";
import { defineCheck, inconclusive, violatedForGood } from "../check.ts";
import { Deadlines } from "../deadlines.ts";

const nodeField = z
  .string()
  .transform((text) => (text.includes("/") ? text : `node/${text}`))
  .pipe(refField);

export const drained = defineCheck({
  schema: z.strictObject({ node: nodeField, within: durationField }),
  monitor({ node, within }, window) {
    const deadlines = new Deadlines(window, { withinMs: within, goal: "finish" });
    const key = `the drain of ${node}`;
    return {
      onEvent({ reason, object }, world) {
        if (object !== node) return;
        if (reason === "DrainStarted") deadlines.begin(world, key, node);
        if (reason === "DrainFinished") deadlines.end(world, key, true);
        if (reason === "DrainAbandoned") deadlines.fail(world, key, `${key} was given up before it finished`);
      },
      judge(world, end) {
        if (deadlines.sawAny(world)) return deadlines.judge(world, end, "");
        if (awaitsUpgrade(world, node)) {
          const blocker = end.stuck.find(({ problem }) => problem === "drainBlocked");
          if (blocker) return violatedForGood(`the upgrade will never reach ${node}. ${blocker.summary}`);
          return inconclusive(`the run ended before the upgrade reached ${node}`);
        }
        throw new InputError({
          message: `${node} is not drained ${window.describe() ?? "in this run"}, so drained has nothing to check`,
          mend: "Add a drain or upgrade of that node to the timeline, or move `from` to before it.",
        });
      },
    };
  },
});
