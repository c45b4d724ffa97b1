import type { Ref } from "../../api/ref.ts";

/**
 * The keys that a step read and wrote. Two steps commute unless one writes a key that the other reads.
 * A key is a reference, a kind (the list of it), or one of the forms below. Writes to a list do not conflict
 * with each other; a write to a single object or row counts as a read of it too.
 */
export class Footprint {
  readonly reads = new Set<string>();
  readonly writes = new Set<string>();

  overwrite(key: string): void {
    this.reads.add(key);
    this.writes.add(key);
  }
}

export const childrenKey = (owner: Ref): string => `children ${owner}`;
/** Written by every change to a pod that is bound to the node. */
export const podsOnKey = (nodeName: string): string => `pods-on ${nodeName}`;
export const tableKey = (table: string): string => `table:${table}`;
export const rowKey = (table: string, key: string): string => `row:${table} ${key}`;
export const taskKey = (kind: string, key: string): string => `task:${kind} ${key}`;
