// Looks for the best count that works. One that works says nothing of its neighbours, so counts are tried in turn.

export interface Span {
  /** The best count that no bound rules out. */
  from: number;
  /** The worst that is worth trying, above or below `from`. */
  to: number;
  /** How many are tried one by one before the search takes strides. */
  mostInTurn: number;
  /** How many times longer each stride is than the last. */
  pace?: number;
  /** How far a count that failed is from working, by a rough estimate. No stride is shorter. */
  shortBy?(count: number): number | undefined;
}

/** `hopeless`: it fails, and so does every worse count. `upcoming` may well be asked next. */
export type Probe = (count: number, upcoming: number[]) => Promise<"works" | "fails" | "hopeless">;

const FORESEEN = 4;

/** The count found always works, and the next better one does not. Only strides can pass over a better one. */
export async function firstThatWorks({ from, to, mostInTurn, pace = 2, shortBy }: Span, probe: Probe) {
  const at = (offset: number) => from + Math.sign(to - from) * offset;
  const last = Math.abs(to - from);
  const strideAfter = (offset: number, stride: number) => (offset + 1 >= mostInTurn ? stride * pace : stride);
  function ifItFails(offset: number, stride: number, count = FORESEEN): number[] {
    const longer = strideAfter(offset, stride);
    const next = Math.min(last, offset + longer);
    return count > 0 && offset < last ? [next, ...ifItFails(next, longer, count - 1)] : [];
  }
  let exhaustive = true;
  for (let failed = -1, stride = 1; failed < last; ) {
    const estimate = stride > 1 ? (shortBy?.(at(failed)) ?? 0) : 0;
    let offset = Math.min(last, failed + Math.max(stride, estimate));
    exhaustive &&= offset === failed + 1;
    const outcome = await probe(at(offset), ifItFails(offset, stride).map(at));
    if (outcome === "hopeless") break;
    if (outcome === "works") {
      while (offset - failed > 1) {
        const middle = (offset + failed) >> 1;
        const halves = [(offset + middle) >> 1, (middle + failed) >> 1].filter(
          (next) => next !== middle && next !== failed,
        );
        if ((await probe(at(middle), halves.map(at))) === "works") offset = middle;
        else failed = middle;
      }
      return { count: at(offset), exhaustive };
    }
    failed = offset;
    stride = strideAfter(offset, stride);
  }
  return { count: null, exhaustive };
}
