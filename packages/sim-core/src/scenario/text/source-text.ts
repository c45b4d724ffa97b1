import type { SourceLocation } from "../../support/input-error.ts";

/** A file's text. Lines are counted only when a place in it is asked for. */
export class SourceText {
  readonly file: string;
  readonly text: string;
  readonly #lineStarts = [0];

  constructor(file: string, text: string) {
    this.file = file;
    // Files that were joined with `cat` have a byte-order mark each.
    const unmarked = text.includes("\uFEFF") ? text.replace(/^\uFEFF/gm, "") : text;
    this.text = unmarked.replace(/\r(?!\n)/g, "\n");
  }

  locationAt(offset: number): SourceLocation {
    const starts = this.#lineStarts;
    while (starts.at(-1)! <= offset)
      starts.push(this.text.indexOf("\n", starts.at(-1)) + 1 || Number.POSITIVE_INFINITY);
    let [low, high] = [0, starts.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return { file: this.file, line: low + 1, column: offset - starts[low]! + 1 };
  }
}

/** A part of a file that parses by itself: a document, or one item of a long list. */
export interface Passage {
  source: SourceText;
  start: number;
  end: number;
}

export const textOf = ({ source, start, end }: Passage): string => source.text.slice(start, end);

/** Where a value is written, and on demand where its parts are. */
export interface Outline {
  /** Of its key; for a list item or a whole document, of the value. */
  keyOffset: number;
  /** Of a scalar itself; for a map or list, the same as `keyOffset`. */
  offset: number;
  part(key: string | number): Outline | undefined;
}
