import { canonicalJson, deepEqual, isMap, own } from "../../support/json.ts";

/** Nothing depends on the order of these lists, so it is no reason to tell two outcomes apart. */
const UNORDERED = new Set(["tolerations", "volumes", "volumeMounts", "imagePullSecrets"]);

const isNested = (value: unknown) => typeof value === "object" && value !== null;
const isEmpty = (value: unknown) => isNested(value) && Object.keys(value as object).length === 0;

function collect(before: unknown, after: unknown, path: string, key: string, edits: string[]): void {
  if (before === after) return;
  const [kindBefore, kindAfter] = [before ?? after, after ?? before];
  if (Array.isArray(kindBefore) && Array.isArray(kindAfter)) {
    const [from, to] = [(before ?? []) as unknown[], (after ?? []) as unknown[]];
    if (!UNORDERED.has(key)) {
      for (let at = 0; at < Math.max(from.length, to.length); at++)
        collect(from[at], to[at], `${path}/${at}`, "", edits);
      return;
    }
    const left = from.map(canonicalJson);
    for (const item of to.map(canonicalJson)) {
      if (left.includes(item)) left.splice(left.indexOf(item), 1);
      else edits.push(`${path} +${item}`);
    }
    for (const item of left) edits.push(`${path} -${item}`);
  } else if (isMap(kindBefore) && isMap(kindAfter)) {
    if (isEmpty(kindBefore) && (before === undefined || after === undefined)) edits.push(`${path} {}`);
    const field = (map: unknown, name: string) => (isMap(map) ? own(map, name) : undefined);
    for (const name of new Set([...Object.keys(kindBefore), ...Object.keys(kindAfter)])) {
      collect(field(before, name), field(after, name), `${path}/${name}`, name, edits);
    }
  } else edits.push(`${path} ${JSON.stringify(before)} ${JSON.stringify(after)}`);
}

/** What was done, leaf by leaf, as a text that is equal when the same was done to different objects. */
export function editBetween(before: unknown, after: unknown): string {
  const edits: string[] = [];
  collect(before, after, "", "", edits);
  return edits.sort().join("\n");
}

export const isSameOutcome = (a: unknown, b: unknown): boolean => deepEqual(a, b) || editBetween(a, b) === "";
