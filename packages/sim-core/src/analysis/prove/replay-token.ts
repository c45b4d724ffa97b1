// A run's choices as a word that can be pasted: `2.0.1-k7wq`. `0x12` is twelve zeros, a first `d` says that it tries
// delays, and the part after the dash stands for the variant.
import { WITH_DELAYS } from "../../engine/choices/chooser.ts";
import { hashText } from "../../support/hash.ts";
import { InputError } from "../../support/input-error.ts";

const SHORTEST_FOLDED_RUN = 3;
const PART = /^(\d{1,13})(?:x(\d{1,6}))?$/;
const TOKEN = /^(d?)([\dx.]+)-([\da-z]{4})$/;

const tagOf = (variant: string) => (hashText(variant) >>> 0).toString(36).padStart(4, "0").slice(-4);

function formatOptions(options: readonly number[]): string {
  if (options[0] === WITH_DELAYS) return `d${formatOptions(options.slice(1))}`;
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

export const formatReplayToken = (options: readonly number[], variant: string): string =>
  `${formatOptions(options)}-${tagOf(variant)}`;

export function parseReplayToken(token: string): number[] {
  const [, delays, parts = ""] = TOKEN.exec(token) ?? [];
  const options = parts.split(".").flatMap((part) => {
    const [, option, times = "1"] = PART.exec(part) ?? [];
    if (option !== undefined) return Array<number>(Number(times)).fill(Number(option));
    throw new InputError({
      message: `${JSON.stringify(token)} is not a replay token`,
      mend: "Paste the whole token that this version of `simsched prove` printed, such as 2.0.1-k7wq.",
    });
  });
  return delays ? [WITH_DELAYS, ...options] : options;
}

/** The token's choices, if it is of that variant. `variants` are all that the scenario has. */
export function choicesOfToken(token: string, variant: string, variants: readonly string[]): number[] {
  const options = parseReplayToken(token);
  const isOwner = (name: string) => token.endsWith(`-${tagOf(name)}`);
  if (isOwner(variant)) return options;
  const owner = variants.find(isOwner);
  throw new InputError(
    owner === undefined
      ? {
          message: "this replay token is of no variant of this scenario",
          mend: "Use the scenario that it was printed for, or prove again for a new token.",
        }
      : { message: `this replay token is of the variant ${owner}, not ${variant}`, mend: `Use --variant ${owner}.` },
  );
}
