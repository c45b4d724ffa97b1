// A run's choices as a word that can be pasted: `2.0.1`, with `0x12` for twelve zeros, and `d` first if it tries delays.
import { WITH_DELAYS } from "../../engine/choices/chooser.ts";
import { InputError } from "../../support/input-error.ts";

const SHORTEST_FOLDED_RUN = 3;
const PART = /^(\d{1,13})(?:x(\d{1,6}))?$/;

export function formatReplayToken(options: readonly number[]): string {
  if (options[0] === WITH_DELAYS) return `d${formatReplayToken(options.slice(1))}`;
  // A replay takes the first option once its list runs out.
  const meaningful = options.slice(0, options.findLastIndex((option) => option !== 0) + 1);
  const parts: string[] = [];
  for (let start = 0, end = 0; start < meaningful.length; start = end) {
    while (meaningful[end] === meaningful[start]) end++;
    if (end - start >= SHORTEST_FOLDED_RUN) parts.push(`${meaningful[start]}x${end - start}`);
    else parts.push(...meaningful.slice(start, end).map(String));
  }
  return parts.join(".") || "0";
}

export function parseReplayToken(token: string): number[] {
  const hasDelays = token.startsWith("d");
  const options = token
    .slice(Number(hasDelays))
    .split(".")
    .flatMap((part) => {
      const [, option, times = "1"] = PART.exec(part) ?? [];
      if (option !== undefined) return Array<number>(Number(times)).fill(Number(option));
      throw new InputError({
        message: `${JSON.stringify(token)} is not a replay token`,
        mend: "Paste one that `simsched prove` printed, such as 2.0.1 or 0x12.1.",
      });
    });
  return hasDelays ? [WITH_DELAYS, ...options] : options;
}
