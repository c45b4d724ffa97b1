// How many pods of one kind each topology domain holds, kept current so that the next replica need not count again.

import type { MapView } from "../../engine/state/forkable-map.ts";
import { entryOf } from "../../support/collections.ts";
import type { Column } from "./column.ts";

export interface Presence {
  slot: number;
  count: number;
}

export interface DomainCounts {
  /** By slot, as the column had them when counting began. */
  readonly domains: Int32Array;
  /** By domain. The nodes outside every domain are left out, so the first is 0. */
  readonly counts: Int32Array;
  total: number;
}

const MOST_CELLS = 4_000_000;

export function addTo(counted: DomainCounts, slot: number, count: number): void {
  const domain = counted.domains[slot];
  if (!domain) return;
  counted.counts[domain]! += count;
  counted.total += count;
}

export class DomainCounter<What> {
  readonly #known = new Map<What, Map<Column, DomainCounts>>();
  #cells = 0;

  countsOf(what: What, column: Column, presences: MapView<string, Presence>): DomainCounts {
    const known = this.#known.get(what)?.get(column);
    if (known?.domains === column.values) return known;
    if (this.#cells > MOST_CELLS) {
      this.#known.clear();
      this.#cells = 0;
    }
    const counted = { domains: column.values, counts: new Int32Array(column.largest + 1), total: 0 };
    for (const { slot, count } of presences.values()) addTo(counted, slot, count);
    entryOf(this.#known, what, () => new Map()).set(column, counted);
    this.#cells += counted.counts.length;
    return counted;
  }

  add(what: What, slot: number, count: number): void {
    const byColumn = this.#known.get(what);
    if (byColumn) for (const counted of byColumn.values()) addTo(counted, slot, count);
  }
}
