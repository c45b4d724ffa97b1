// Looks for the best count that works. One that works says nothing of its neighbours, so counts are tried in turn.

export interface Span {
  /** The best count that no bound rules out. */
  from: number;
  /** The worst that is worth trying, above or below `from`. */
  to: number;
  /** How many are tried one by one before the search takes strides. */
  mostInTurn: number;
}

/** `hopeless`: it fails, and so does every worse count. */
export type Probe = (count: number) => Promise<"works" | "fails" | "hopeless">;

/** The count found always works, and the next better one does not. Only strides can pass over a better one. */
export async function firstThatWorks({ from, to, mostInTurn }: Span, probe: Probe) {
  const at = (offset: number) => from + Math.sign(to - from) * offset;
  const last = Math.abs(to - from);
  let exhaustive = true;
  for (let failed = -1, stride = 1; failed < last; ) {
    let offset = Math.min(last, failed + stride);
    exhaustive &&= offset === failed + 1;
    const outcome = await probe(at(offset));
    if (outcome === "hopeless") break;
    if (outcome === "works") {
      while (offset - failed > 1) {
        const middle = (offset + failed) >> 1;
        if ((await probe(at(middle))) === "works") offset = middle;
        else failed = middle;
      }
      return { count: at(offset), exhaustive };
    }
    failed = offset;
    if (offset + 1 >= mostInTurn) stride *= 2;
  }
  return { count: null, exhaustive };
}
