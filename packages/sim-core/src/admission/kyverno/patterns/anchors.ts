import { memoByValue } from "../../../support/memo.ts";

const TYPES = {
  "": "condition",
  "<": "global",
  "+": "addIfAbsent",
  "=": "ifPresent",
  "^": "existence",
  X: "negation",
} as const;

export interface Anchor {
  /** Undefined for a plain key. */
  type: (typeof TYPES)[keyof typeof TYPES] | undefined;
  key: string;
  written: string;
}

/** Reads a key of a pattern or patch, such as `+(affinity)`. */
export const parseAnchor = memoByValue((text): Anchor => {
  const [, sign, key] = /^([<+=^X]?)\((.+)\)$/.exec(text.trim()) ?? [];
  return { type: key === undefined ? undefined : TYPES[sign as keyof typeof TYPES], key: key ?? text, written: text };
});
