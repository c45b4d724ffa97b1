// A value over time, as the instants at which it changes.
import { deepEqual } from "../../support/json.ts";

export type Series<Value> = [atMs: number, value: Value][];

/** Stands for the cluster as the input gives it, before anything happens at time 0. */
export const INPUT_MS = -1;

/** Only the last value of an instant counts. */
export function record<Value>(series: Series<Value>, atMs: number, value: Value): void {
  if (series.at(-1)?.[0] === atMs) series.pop();
  if (!deepEqual(series.at(-1)?.[1], value)) series.push([atMs, value]);
}

export const latest = <Value>(series: Series<Value>): Value | undefined => series.at(-1)?.[1];

export const valueAtTime = <Value>(series: Series<Value>, atMs: number): Value | undefined =>
  series.findLast(([fromMs]) => fromMs <= atMs)?.[1];

/** Whether it is ever other than the input has it. */
export const varies = (series: Series<unknown>): boolean => series.some(([atMs]) => atMs !== INPUT_MS);
