// Names and messages come from users' files. Whatever could move a cursor or reorder a line is shown as an escape.
import { isMap } from "@simsched/core/internal";

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const UNPRINTABLE = /[\u0000-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
/** JSON.stringify has escaped the others already. */
const UNPRINTABLE_IN_JSON = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const safeText = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => (character === "\n" ? "\\n" : escaped(character)));

export const safeJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(UNPRINTABLE_IN_JSON, escaped);

/** A copy of plain data with every string, and every key, made safe. */
export function safeData<Data>(data: Data): Data {
  if (typeof data === "string") return safeText(data) as Data;
  if (Array.isArray(data)) return data.map(safeData) as Data;
  if (!isMap(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [safeText(key), safeData(value)])) as Data;
}
