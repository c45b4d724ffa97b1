import { deepFreeze } from "../../support/json.ts";
import type { World } from "../world.ts";
import { rowKey, tableKey } from "./footprint.ts";

export interface TableOptions<Row> {
  /** Keys are references, and a row goes when its object does (after watchers have seen that). */
  followsObject?: boolean;
  /**
   * What of it decides the future, if not every row as it stands: `false` for a mere record, or a function that
   * gives plain data, such as a queue's order without its sequence numbers.
   */
  fingerprint?: false | ((rows: [string, Row][]) => unknown);
}

/**
 * A component's private state: frozen rows of plain data, kept in the world so that they fork and hash with it.
 * A field that holds an instant is named `...AtMs`; fields named `cause` and `message` are not hashed.
 */
export class Table<Row> {
  readonly name: string;
  readonly options: TableOptions<Row>;

  constructor(name: string, options: TableOptions<Row> = {}) {
    this.name = name;
    this.options = options;
  }

  get(world: World, key: string): Row | undefined {
    this.#footprintIn(world)?.reads.add(rowKey(this.name, key));
    return world.tables.get(this, key) as Row | undefined;
  }

  set(world: World, key: string, row: Row): void {
    this.#noteWrite(world, key);
    world.tables.set(this, key, deepFreeze(row));
  }

  delete(world: World, key: string): void {
    if (this.get(world, key) === undefined) return;
    this.#noteWrite(world, key);
    world.tables.delete(this, key);
  }

  size(world: World): number {
    this.#footprintIn(world)?.reads.add(tableKey(this.name));
    return world.tables.of(this).size;
  }

  /** A fresh array; nothing may depend on its order. */
  rows(world: World): [key: string, row: Row][] {
    this.#footprintIn(world)?.reads.add(tableKey(this.name));
    return [...world.tables.of(this).entries()] as [string, Row][];
  }

  #noteWrite(world: World, key: string): void {
    const footprint = this.#footprintIn(world);
    footprint?.overwrite(rowKey(this.name, key));
    footprint?.writes.add(tableKey(this.name));
  }

  #footprintIn({ footprint }: World) {
    return this.options.fingerprint === false ? undefined : footprint;
  }
}
