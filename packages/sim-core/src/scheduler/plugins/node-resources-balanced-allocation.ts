import { sumOf } from "../../objects/collections.ts";
import { ROW } from "../cluster/rows.ts";
import { MAX_SCORE, type Plugin } from "../plugin.ts";
import { CPU_AND_MEMORY, type Usage, usageOf } from "./resource-usage.ts";

const isOffered = ({ rows, allocatableAt }: Usage, slot: number) => rows[slot * ROW + allocatableAt] !== 0;

const fractionOf = ({ rows, allocatableAt, usedAt, asked }: Usage, slot: number) =>
  Math.min((rows[slot * ROW + usedAt]! + asked) / rows[slot * ROW + allocatableAt]!, 1);

const deviationOfTwo = (a: number, b: number) => Math.abs((a - b) / 2);

function deviationOf(usages: readonly Usage[], slot: number): number {
  const fractions = usages.filter((usage) => isOffered(usage, slot)).map((usage) => fractionOf(usage, slot));
  if (fractions.length < 2) return 0;
  if (fractions.length === 2) return deviationOfTwo(fractions[0]!, fractions[1]!);
  const mean = sumOf(fractions, (fraction) => fraction) / fractions.length;
  return Math.sqrt(sumOf(fractions, (fraction) => (fraction - mean) * (fraction - mean)) / fractions.length);
}

/** The usual case, in a loop that allocates nothing. */
function scoreByTwo(first: Usage, second: Usage, slots: Int32Array, scores: Int32Array): Int32Array {
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at]!;
    if (!isOffered(first, slot) || !isOffered(second, slot)) scores[at] = MAX_SCORE;
    else scores[at] = (1 - deviationOfTwo(fractionOf(first, slot), fractionOf(second, slot))) * MAX_SCORE;
  }
  return scores;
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
    if (usages.length === 2) return scoreByTwo(usages[0]!, usages[1]!, slots, scores);
    for (let at = 0; at < slots.length; at++) scores[at] = (1 - deviationOf(usages, slots[at]!)) * MAX_SCORE;
    return scores;
  },
};
