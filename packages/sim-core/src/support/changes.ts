// Which fields differ between two versions of an object. Shared parts are skipped by identity.
import type { FieldPath } from "./input-error.ts";
import { deepEqual, isMap, own } from "./json.ts";

export interface FieldChange {
  /** Indexes are those of the later version; of the earlier one for an item that was removed. */
  path: FieldPath;
  before: unknown;
  after: unknown;
}

const nameOf = (item: unknown) => (isMap(item) ? item.name : undefined);

/** Where another version of the list has this item: under the same name, or else with the same content. */
function counterpartIn(list: readonly unknown[], item: unknown): number {
  const name = nameOf(item);
  const equal = list.findIndex((other) => deepEqual(other, item));
  return equal >= 0 || name === undefined ? equal : list.findIndex((other) => nameOf(other) === name);
}

function listChanges(before: readonly unknown[], after: readonly unknown[], path: FieldPath): FieldChange[] {
  const unmatched: unknown[] = [...before];
  const origins = after.map((item) => {
    const origin = counterpartIn(unmatched, item);
    if (origin >= 0) unmatched[origin] = undefined;
    return origin;
  });
  const changes = after.flatMap((item, index) => {
    let origin = origins[index]!;
    const isEditedInPlace = origin < 0 && nameOf(item) === undefined && unmatched[index] !== undefined;
    if (isEditedInPlace) [origin, unmatched[index]] = [index, undefined];
    return changesBetween(before[origin], item, [...path, index]);
  });
  const removed = unmatched.flatMap((item, index) => changesBetween(item, undefined, [...path, index]));
  const isOnlyReordered = changes.length + removed.length === 0 && !deepEqual(before, after);
  return isOnlyReordered ? [{ path, before, after }] : [...removed, ...changes];
}

export function changesBetween(before: unknown, after: unknown, path: FieldPath = []): FieldChange[] {
  if (before === after) return [];
  if (Array.isArray(before) && Array.isArray(after)) return listChanges(before, after, path);
  if (!isMap(before) || !isMap(after)) return [{ path, before, after }];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) => changesBetween(own(before, key), own(after, key), [...path, key]));
}

/** What `version` has where `object` has this path, following list items that have moved. */
export function correspondingValue(version: unknown, object: unknown, path: FieldPath): unknown {
  let [there, here] = [version, object];
  for (const key of path) {
    if (Array.isArray(here)) {
      here = here[Number(key)];
      there = Array.isArray(there) ? there[counterpartIn(there, here)] : undefined;
    } else {
      here = isMap(here) ? own(here, String(key)) : undefined;
      there = isMap(there) ? own(there, String(key)) : undefined;
    }
  }
  return there;
}
