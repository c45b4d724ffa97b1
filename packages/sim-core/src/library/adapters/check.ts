import type { World } from "../../engine/world.ts";
import { type Check, defineCheck, held, violated, violatedForGood } from "../../expectations/check.ts";
import { custom } from "../../expectations/checks/custom.ts";
import { formatDuration } from "../../support/duration.ts";
import { deepFreeze } from "../../support/json.ts";
import { clusterOf } from "../cluster.ts";
import type { CustomCheck } from "../extensions.ts";
import { refusalMessageOf } from "./refusal-message.ts";

export const engineCheck = (check: CustomCheck): Check =>
  defineCheck({
    schema: custom.schema,
    monitor({ check: name, with: args }, window) {
      const firstFault = window.table<{ message: string }>("first-fault");
      const ask = (when: keyof CustomCheck, world: World) =>
        refusalMessageOf(check[when]?.(clusterOf(world), deepFreeze(args)), `the ${when} of ${name}`);

      function review(_key: string, world: World): void {
        const fault = firstFault.get(world, "") ? undefined : ask("always", world);
        if (fault) firstFault.set(world, "", { message: `at ${formatDuration(world.nowMs)}: ${fault}` });
      }

      const changed = (_change: unknown, world: World) => window.isOpen(world) && window.review(world, "");
      return {
        watches: check.always && { "*": changed },
        open: (world) => review("", world),
        review,
        judgedAtClose: true,
        judge(world) {
          const earlier = firstFault.get(world, "");
          if (earlier) return violatedForGood(earlier.message);
          const fault = ask("atEnd", world);
          return fault ? violated(fault) : held(`${name} holds ${check.always ? "throughout" : "at the end"}`);
        },
      };
    },
  });
