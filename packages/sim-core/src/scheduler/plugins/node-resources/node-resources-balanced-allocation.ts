import { sumOf } from "../../../support/collections.ts";
import { CPU, MEMORY, ROW, USED_CPU, USED_MEMORY } from "../../cache/rows.ts";
import { MAX_SCORE, type Plugin, type SchedulingContext } from "../../framework/plugin.ts";
import { podsOnOpenNodes } from "../../framework/read-keys.ts";
import { type Usage, usageOf } from "./resource-usage.ts";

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

/** The default, in a loop that allocates nothing. */
function byCpuAndMemory({ cache: { rows }, requests }: SchedulingContext, slots: Int32Array, scores: Int32Array) {
  const { cpuMilli, memoryBytes } = requests;
  if (cpuMilli === 0 && memoryBytes === 0) return undefined;
  for (let at = 0, end = slots.length; at < end; at++) {
    const row = slots[at]! * ROW;
    const cpu = rows[row + CPU]!;
    const memory = rows[row + MEMORY]!;
    const cpuFraction = Math.min((rows[row + USED_CPU]! + cpuMilli) / cpu, 1);
    const memoryFraction = Math.min((rows[row + USED_MEMORY]! + memoryBytes) / memory, 1);
    const deviation = cpu === 0 || memory === 0 ? 0 : deviationOfTwo(cpuFraction, memoryFraction);
    scores[at] = (1 - deviation) * MAX_SCORE;
  }
  return scores;
}

export const nodeResourcesBalancedAllocation: Plugin = {
  name: "NodeResourcesBalancedAllocation",
  scoresByLoad: true,
  score(context, slots, scores) {
    const listed = context.args.NodeResourcesBalancedAllocation?.resources;
    if (!listed?.length) return byCpuAndMemory(context, slots, scores);
    const usages = listed
      .map(({ name }) => usageOf(context, name, slots, "as requested"))
      .filter((usage) => usage !== undefined);
    if (usages.every(({ asked }) => asked === 0)) return undefined;
    for (let at = 0; at < slots.length; at++) scores[at] = (1 - deviationOf(usages, slots[at]!)) * MAX_SCORE;
    return scores;
  },
  reads: (scope) => (scope.isScored ? podsOnOpenNodes(scope) : []),
};
