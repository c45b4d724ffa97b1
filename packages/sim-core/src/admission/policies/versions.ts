import type { StoreReader } from "../../engine/state/store.ts";

/** The state of some kinds at one moment, by which a cache knows whether it still holds. */
export class KindVersions {
  readonly #kinds: readonly string[];
  readonly #tokens: readonly (number | undefined)[];

  constructor(kinds: readonly string[], store: StoreReader) {
    this.#kinds = kinds;
    this.#tokens = kinds.map((kind) => store.versionOf(kind));
  }

  areCurrentIn(store: StoreReader): boolean {
    for (let index = 0; index < this.#kinds.length; index++) {
      if (store.versionOf(this.#kinds[index]!) !== this.#tokens[index]) return false;
    }
    return true;
  }
}
