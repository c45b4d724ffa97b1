// The time axis. Incidents are seconds inside idle hours, so a long stretch is little wider than a short one.
import { formatDuration, INPUT_MS, SECOND_MS, type Series } from "@simsched/core/internal";

export interface Span<Value> {
  value: Value;
  /** In percent of the axis. */
  left: number;
  width: number;
}

/** The last moment has no next one, but its state must show. */
const TAIL_SHARE = 0.06;

const widthOf = (spanMs: number) => 1 + Math.min(2, Math.log10(1 + spanMs / SECOND_MS));

export const momentLabel = (atMs: number): string => (atMs === INPUT_MS ? "input" : formatDuration(atMs));

/** The position of the last moment that is not after that time; -1 if there is none. */
export function momentAt(momentsMs: readonly number[], atMs: number): number {
  let [low, high] = [0, momentsMs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (momentsMs[middle]! <= atMs) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class Axis {
  readonly momentsMs: readonly number[];
  readonly #percents = [0];

  constructor(momentsMs: readonly number[]) {
    this.momentsMs = momentsMs;
    let total = 0;
    const edges = momentsMs.slice(1).map((atMs, at) => (total += widthOf(atMs - momentsMs[at]!)));
    for (const edge of edges) this.#percents.push((100 * (1 - TAIL_SHARE) * edge) / total);
  }

  covers(atMs: number): boolean {
    return atMs >= this.momentsMs[0]! && atMs <= this.momentsMs.at(-1)!;
  }

  percentOf(atMs: number): number {
    return atMs > this.momentsMs.at(-1)! ? 100 : (this.#percents[momentAt(this.momentsMs, atMs)] ?? 0);
  }

  momentAtPercent(percent: number): number {
    return this.momentsMs[Math.max(0, momentAt(this.#percents, percent))]!;
  }

  /** The parts of the series that show. Its last value lasts to the right edge. */
  spansOf<Value>(series: Series<Value>): Span<Value>[] {
    return series.flatMap(([atMs, value], at) => {
      const left = this.percentOf(atMs);
      const width = this.percentOf(series[at + 1]?.[0] ?? Number.POSITIVE_INFINITY) - left;
      return width > 0 ? [{ value, left, width }] : [];
    });
  }

  /** Moments to label, at least that far apart. The preferred ones are placed first. */
  ticks(preferredMs: readonly number[], gapPercent: number): number[] {
    const chosen: number[] = [];
    for (const atMs of [this.momentsMs.at(-1)!, ...preferredMs, ...this.momentsMs]) {
      const isClear = chosen.every((other) => Math.abs(this.percentOf(other) - this.percentOf(atMs)) >= gapPercent);
      if (this.covers(atMs) && isClear) chosen.push(atMs);
    }
    return chosen;
  }
}

export const placed = ({ left, width }: Omit<Span<unknown>, "value">) => ({ left: `${left}%`, width: `${width}%` });
