// NodeResourcesFit's three scoring strategies.
import { CPU, MEMORY, ROW, SCORED_CPU, SCORED_MEMORY } from "../../cache/rows.ts";
import { MAX_SCORE, type SchedulingContext } from "../../framework/plugin.ts";
import { CPU_AND_MEMORY, type Usage, usageOf } from "./resource-usage.ts";

type Shape = readonly { utilization: number; score: number }[];

const SHAPE_SCALE = MAX_SCORE / 10;

function pointOn(shape: Shape, utilization: number): number {
  const next = shape.findIndex((point) => utilization <= point.utilization);
  if (next <= 0) return shape.at(next)!.score * SHAPE_SCALE;
  const [from, to] = [shape[next - 1]!, shape[next]!];
  const rise = (to.score - from.score) * SHAPE_SCALE * (utilization - from.utilization);
  return from.score * SHAPE_SCALE + Math.trunc(rise / (to.utilization - from.utilization));
}

const percentOf = (part: number, whole: number) => ((part * MAX_SCORE) / whole) | 0;

const freePercent = (allocatable: number, wanted: number) =>
  wanted < allocatable ? percentOf(allocatable - wanted, allocatable) : 0;

/** The default: the mean share of CPU and of memory that would be left. */
function leastAllocated(
  { cache: { rows }, requests }: SchedulingContext,
  slots: Int32Array,
  scores: Int32Array,
): Int32Array {
  const { arrivingCpuMilli, arrivingMemoryBytes } = requests;
  for (let at = 0, end = slots.length; at < end; at++) {
    const row = slots[at]! * ROW;
    const cpu = rows[row + CPU]!;
    const memory = rows[row + MEMORY]!;
    const sum =
      freePercent(cpu, rows[row + SCORED_CPU]! + arrivingCpuMilli) +
      freePercent(memory, rows[row + SCORED_MEMORY]! + arrivingMemoryBytes);
    scores[at] = cpu === 0 || memory === 0 ? sum : sum >> 1;
  }
  return scores;
}

export function allocationScore(context: SchedulingContext, slots: Int32Array, scores: Int32Array): Int32Array {
  const strategy = context.args.NodeResourcesFit?.scoringStrategy;
  if (!strategy) return leastAllocated(context, slots, scores);
  const shape = strategy.type === "RequestedToCapacityRatio" ? strategy.requestedToCapacityRatio!.shape : undefined;
  const prefersFull = strategy.type === "MostAllocated";
  const usages: Usage[] = [];
  const weights: number[] = [];
  for (const { name, weight } of strategy.resources?.length ? strategy.resources : CPU_AND_MEMORY) {
    const usage = usageOf(context, name, slots, "with defaults");
    if (!usage) continue;
    usages.push(usage);
    weights.push(weight || 1);
  }
  for (let at = 0; at < slots.length; at++) {
    const row = slots[at]! * ROW;
    let total = 0;
    let totalWeight = 0;
    for (let position = 0; position < usages.length; position++) {
      const { rows, allocatableAt, usedAt, asked } = usages[position]!;
      const allocatable = rows[row + allocatableAt]!;
      if (allocatable === 0) continue;
      const wanted = rows[row + usedAt]! + asked;
      const used = Math.min(wanted, allocatable);
      let score = percentOf(shape || prefersFull ? used : allocatable - used, allocatable);
      if (shape) score = pointOn(shape, score);
      if (shape && score === 0) continue;
      total += score * weights[position]!;
      totalWeight += weights[position]!;
    }
    scores[at] = totalWeight === 0 ? 0 : total / totalWeight + (shape ? 0.5 : 0);
  }
  return scores;
}
