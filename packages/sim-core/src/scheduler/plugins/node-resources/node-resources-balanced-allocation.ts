import { sumOf } from "../../../support/collections.ts";
import { ROW } from "../../cache/rows.ts";
import { MAX_SCORE, type Plugin } from "../../framework/plugin.ts";
import { podsOnCandidateNodes } from "../../framework/read-keys.ts";
import { CPU_AND_MEMORY, type Usage, usageOf } from "./resource-usage.ts";

const isOffered = ({ rows, allocatableAt }: Usage, slot: number) => rows[slot * ROW + allocatableAt] !== 0;

const fractionOf = ({ rows, allocatableAt, usedAt, asked }: Usage, slot: number) =>
  Math.min((rows[slot * ROW + usedAt]! + asked) / rows[slot * ROW + allocatableAt]!, 1);

function deviationOf(usages: readonly Usage[], slot: number): number {
  if (usages.length === 2) {
    const [a, b] = [usages[0]!, usages[1]!];
    return isOffered(a, slot) && isOffered(b, slot) ? Math.abs((fractionOf(a, slot) - fractionOf(b, slot)) / 2) : 0;
  }
  const offered = usages.filter((usage) => isOffered(usage, slot));
  if (offered.length <= 2) return offered.length === 2 ? deviationOf(offered, slot) : 0;
  const fractions = offered.map((usage) => fractionOf(usage, slot));
  const mean = sumOf(fractions, (fraction) => fraction) / fractions.length;
  return Math.sqrt(sumOf(fractions, (fraction) => (fraction - mean) * (fraction - mean)) / fractions.length);
}

const balanceOf = (usages: readonly Usage[], slot: number) => Math.trunc((1 - deviationOf(usages, slot)) * MAX_SCORE);

const HALF = MAX_SCORE / 2;

export const nodeResourcesBalancedAllocation: Plugin = {
  name: "NodeResourcesBalancedAllocation",
  score(context, slots, scores) {
    const listed = context.args.NodeResourcesBalancedAllocation?.resources;
    const usages = (listed?.length ? listed : CPU_AND_MEMORY)
      .map(({ name }) => usageOf(context, name, slots, "as requested"))
      .filter((usage) => usage !== undefined);
    const { balanceSkipsBestEffort, balanceScoresChange } = context.features;
    if (balanceSkipsBestEffort && usages.every(({ asked }) => asked === 0)) return undefined;
    const withoutPod = usages.map((usage) => ({ ...usage, asked: 0 }));
    for (let at = 0; at < slots.length; at++) {
      const balance = balanceOf(usages, slots[at]!);
      scores[at] = balanceScoresChange ? HALF + (HALF + balance - balanceOf(withoutPod, slots[at]!)) / 2 : balance;
    }
    return scores;
  },
  reads: (scope) => (scope.isScored ? podsOnCandidateNodes(scope) : []),
};
