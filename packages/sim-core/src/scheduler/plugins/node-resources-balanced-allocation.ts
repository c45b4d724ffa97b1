import { sumOf } from "../../objects/collections.ts";
import { ROW } from "../cluster/rows.ts";
import { MAX_SCORE, type Plugin } from "../plugin.ts";
import { CPU_AND_MEMORY, type Usage, usageOf } from "./resource-usage.ts";

const ABSENT = -1;

function fractionOf({ rows, allocatableAt, usedAt, asked }: Usage, slot: number): number {
  const allocatable = rows[slot * ROW + allocatableAt]!;
  if (allocatable === 0) return ABSENT;
  return Math.min((rows[slot * ROW + usedAt]! + asked) / allocatable, 1);
}

const deviationOfTwo = (a: number, b: number) => (a === ABSENT || b === ABSENT ? 0 : Math.abs((a - b) / 2));

function deviationOf(usages: readonly Usage[], slot: number): number {
  const fractions = usages.map((usage) => fractionOf(usage, slot)).filter((fraction) => fraction !== ABSENT);
  if (fractions.length <= 2) return deviationOfTwo(fractions[0] ?? ABSENT, fractions[1] ?? ABSENT);
  const mean = sumOf(fractions, (fraction) => fraction) / fractions.length;
  return Math.sqrt(sumOf(fractions, (fraction) => (fraction - mean) * (fraction - mean)) / fractions.length);
}

export const nodeResourcesBalancedAllocation: Plugin = {
  name: "NodeResourcesBalancedAllocation",
  scoresByLoad: true,
  score(subject, slots, scores) {
    const listed = subject.args.NodeResourcesBalancedAllocation?.resources;
    const usages = (listed?.length ? listed : CPU_AND_MEMORY)
      .map(({ name }) => usageOf(subject, name, slots, "as requested"))
      .filter((usage) => usage !== undefined);
    if (usages.every(({ asked }) => asked === 0)) return undefined;
    const [first, second] = usages as [Usage, Usage];
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      const deviation =
        usages.length === 2
          ? deviationOfTwo(fractionOf(first, slot), fractionOf(second, slot))
          : deviationOf(usages, slot);
      scores[at] = (1 - deviation) * MAX_SCORE;
    }
    return scores;
  },
};
