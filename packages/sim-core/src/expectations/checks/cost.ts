import * as z from "zod";
import { costSoFar } from "../../autoscaling/cost.ts";
import { defineCheck, held, inconclusive, violatedForGood } from "../check.ts";

/** Sums of prices carry floating-point dust, which must not decide a verdict. */
const roundCost = (amount: number): number => Number(amount.toFixed(6));

export const cost = defineCheck({
  schema: z.strictObject({ atMost: z.number().min(0) }),
  monitor({ atMost }, window) {
    const atOpening = window.table<number>("cost-at-opening");
    return {
      judgedAtClose: true,
      accrues: true,
      open: (world) => atOpening.set(world, "", roundCost(costSoFar(world).cost)),
      judge(world) {
        const total = costSoFar(world).cost;
        const spent = roundCost(roundCost(total) - atOpening.get(world, "")!);
        if (spent > atMost) return violatedForGood(`the window cost ${spent}, at most ${atMost} allowed`);
        if (total === 0 && atMost > 0)
          return inconclusive("nothing with a price ran: give costPerHour, and an `until`");
        return held(`the window cost ${spent}`);
      },
    };
  },
});
