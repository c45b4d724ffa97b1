// NodeResourcesFit's three scoring strategies.
import { ROW } from "../../cache/rows.ts";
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

export function allocationScore(context: SchedulingContext, slots: Int32Array, scores: Int32Array): Int32Array {
  const strategy = context.args.NodeResourcesFit?.scoringStrategy ?? { type: "LeastAllocated" };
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
