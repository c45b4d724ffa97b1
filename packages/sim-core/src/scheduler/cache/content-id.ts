import { canonicalJson } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";

const MOST_REMEMBERED = 50_000;
const idsByText = new Map<string, number>();
let lastId = 0;

const idOfObject = memoByIdentity((value: object) => {
  const text = canonicalJson(value);
  if (!idsByText.has(text)) {
    if (idsByText.size >= MOST_REMEMBERED) idsByText.clear();
    idsByText.set(text, ++lastId);
  }
  return idsByText.get(text)!;
});

/** A short cache key for data that never changes. Equal ids mean equal data; equal data nearly always shares an id. */
export const contentId = (value: object | undefined): number => (value ? idOfObject(value) : 0);
