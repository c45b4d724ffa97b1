// JSON goes to the native parser, which is a hundred times as fast as `yaml`. For the same reason, places in long JSON
// are found by skipping over the values in between.
import { InputError } from "../../support/input-error.ts";
import { DEEPEST_NESTING } from "../limits.ts";
import { originIn, type Written } from "./origin.ts";
import { type Outline, type Passage, textOf } from "./source-text.ts";
import { outlineOfYaml } from "./yaml-text.ts";

/** Longer JSON is written by programs, which do not repeat keys. */
const LONGEST_BY_HAND = 100_000;
const QUOTE_OR_BRACKET = /["[\]{}]/g;
const END_OF_SCALAR = /[\s,\]}]/g;
const NEXT_TOKEN = /[^\s,:]/g;

function search(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (text[quote - escapes - 1] === "\\") escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
  return text.length;
}

const opens = (character: string | undefined) => character === "{" || character === "[";

function endOfValue(text: string, start: number): number {
  if (text[start] === '"') return endOfString(text, start);
  if (!opens(text[start])) return search(END_OF_SCALAR, text, start + 1);
  let at = start + 1;
  for (let depth = 1; depth > 0 && at < text.length; ) {
    at = search(QUOTE_OR_BRACKET, text, at);
    if (text[at] === '"') at = endOfString(text, at);
    else depth += opens(text[at++]) ? 1 : -1;
  }
  return at;
}

/** The text is known to be valid JSON. */
function* partsAt(text: string, start: number): Generator<[key: string | number, keyOffset: number, offset: number]> {
  let index = 0;
  for (let at = search(NEXT_TOKEN, text, start + 1); text[at] !== "}" && text[at] !== "]"; index++) {
    const endOfKey = text[start] === "{" ? endOfString(text, at) : at;
    const offset = search(NEXT_TOKEN, text, endOfKey);
    yield [endOfKey > at ? JSON.parse(text.slice(at, endOfKey)) : index, at, offset];
    at = search(NEXT_TOKEN, text, endOfValue(text, offset));
  }
}

function outlineAt(text: string, keyOffset: number, start: number): Outline {
  if (!opens(text[start])) return { keyOffset, offset: start, part: () => undefined };
  let parts: Map<string | number, Outline> | undefined;
  const readParts = () => Array.from(partsAt(text, start), ([key, ...at]) => [key, outlineAt(text, ...at)] as const);
  function part(key: string | number) {
    parts ??= new Map(readParts());
    return parts.get(key);
  }
  return { keyOffset, offset: keyOffset, part };
}

function isTooDeep(value: unknown, room: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (room === 0) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (isTooDeep(item, room - 1)) return true;
  } else for (const key in value) if (isTooDeep(value[key as keyof object], room - 1)) return true;
  return false;
}

function parseOne(passage: Passage): Written | undefined {
  const { source, start, end } = passage;
  let value: unknown;
  try {
    value = JSON.parse(textOf(passage));
  } catch {
    return undefined;
  }
  if (isTooDeep(value, DEEPEST_NESTING)) {
    const message = `this is nested more than ${DEEPEST_NESTING} levels deep, which is the limit`;
    throw new InputError({ message, location: source.locationAt(start) });
  }
  const outline = () => (end - start > LONGEST_BY_HAND ? outlineAt(source.text, start, start) : outlineOfYaml(passage));
  return { value, origin: originIn(source, outline) };
}

/** One value, or several in a row as `jq` prints them. Undefined when the passage, which opens a bracket, is not JSON. */
export function parseJson(passage: Passage): Written[] | undefined {
  const whole = parseOne(passage);
  if (whole) return [whole];
  const { source } = passage;
  const values: Written[] = [];
  for (let start = passage.start; start < passage.end; ) {
    const end = endOfValue(source.text, start);
    const value = opens(source.text[start]) && end <= passage.end && parseOne({ source, start, end });
    if (!value) return undefined;
    values.push(value);
    start = search(/\S/g, source.text, end);
  }
  return values;
}

const END_OF_KEY = /"\s*:/g;

/** The native parser drops a repeated key in silence, which leaves the value with fewer keys than the text. */
export function mayRepeatKey(passage: Passage, value: unknown): boolean {
  const keysIn = (text: string) => text.match(END_OF_KEY)?.length ?? 0;
  return passage.end - passage.start <= LONGEST_BY_HAND && keysIn(textOf(passage)) > keysIn(JSON.stringify(value));
}
