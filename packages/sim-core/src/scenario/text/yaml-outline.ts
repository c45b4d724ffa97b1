import { EVENT_ID, getScalarValue, parseEvents } from "js-yaml";
import { DEEPEST_NESTING } from "../limits.ts";
import { type Outline, type Passage, textOf } from "./source-text.ts";

const nothing = () => undefined;

/** Parses the passage again, this time for its places. Aliases and merge keys lead to what they stand for. */
export function outlineOfYaml(passage: Passage): Outline {
  const text = textOf(passage);
  const events = parseEvents(text, { maxDepth: DEEPEST_NESTING });
  const anchors = new Map<string, Outline["part"]>();
  let next = 1;

  function readParts(isMap: boolean): Outline["part"] {
    const parts = new Map<string | number, Outline>();
    while (events[next]!.type !== EVENT_ID.POP) {
      const key = events[next]!;
      const name = isMap && key.type === EVENT_ID.SCALAR ? getScalarValue(text, key) : parts.size;
      parts.set(name, read(isMap ? read().offset : undefined));
    }
    next++;
    return (key) => parts.get(key) ?? parts.get("<<")?.part(key);
  }

  function read(keyOffset?: number): Outline {
    const event = events[next++];
    if (!event || !("anchorStart" in event)) return { keyOffset: passage.start, offset: passage.start, part: nothing };
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.SCALAR) {
      const isQuoted = /["']/.test(text[event.valueStart - 1] ?? "");
      const offset = passage.start + event.valueStart - (isQuoted ? 1 : 0);
      const written = event.valueStart < 0 ? (keyOffset ?? passage.start) : offset;
      return { keyOffset: keyOffset ?? written, offset: written, part: nothing };
    }
    const isAlias = event.type === EVENT_ID.ALIAS;
    const offset = keyOffset ?? passage.start + (isAlias ? event.anchorStart - 1 : event.start);
    const part = isAlias ? (anchors.get(anchor) ?? nothing) : readParts(event.type === EVENT_ID.MAPPING);
    if (event.anchorStart >= 0) anchors.set(anchor, part);
    return { keyOffset: offset, offset, part };
  }

  return read();
}
