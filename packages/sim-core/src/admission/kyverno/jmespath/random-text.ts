import { hashText, mixHash } from "../../../support/hash.ts";
import { regexMatches } from "../../../support/regex.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import type { Environment } from "./signature.ts";

/** A class, an escape or a plain character, and how often it repeats. */
const PIECE = /(\[(?:\\.|[^\]\\])+\]|\\.|[^[\]\\(){}|*+?^$])(?:\{(\d{1,3})(?:,\d*)?\}|[*+?])?/gy;
const PRINTABLE = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));

/** A text that fits the pattern. It is derived from the request, so that a run can be replayed. */
export function randomText(pattern: string, { seed, budget }: Environment): string {
  let [text, state, readLength] = ["", mixHash(hashText(seed()), budget.spent), 0];
  const bare = pattern.replace(/^\^|(?<!\\)\$$/g, "");
  for (const [piece, atom, count = 1] of bare.matchAll(PIECE)) {
    budget.spend(PRINTABLE.length * 10 + Number(count));
    const alphabet = PRINTABLE.filter((character) => regexMatches(`^${atom}$`, character));
    if (alphabet.length === 0) break;
    for (let made = 0; made < Number(count); made++) {
      state = mixHash(state, made);
      text += alphabet[state % alphabet.length];
    }
    readLength += piece.length;
  }
  if (readLength < bare.length) throw new Unmodelled("random() is simulated for characters, classes and counts only");
  return text;
}
