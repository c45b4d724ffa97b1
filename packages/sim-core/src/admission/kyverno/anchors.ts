import { memoByText } from "./values.ts";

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
}

/** Reads a key of a pattern or patch, such as `+(affinity)`. */
export const parseAnchor = memoByText((text): Anchor => {
  const [, sign, key] = /^([<+=^X]?)\((.+)\)$/.exec(text.trim()) ?? [];
  return key === undefined ? { type: undefined, key: text } : { type: TYPES[sign as keyof typeof TYPES], key };
});
