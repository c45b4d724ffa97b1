// The digests of a store's objects, at a cost that follows what has changed since the last store that it was shown.

import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Digest, Digester } from "./digest.ts";
import { type StoreReader, storeOf } from "./store.ts";

export class StoreDigest {
  readonly #digester: Digester;
  #last = storeOf([]);
  /** A fingerprint is a sum, so all objects that have no open name can stand in it as one. */
  #high = 0;
  #low = 0;
  readonly #named = new Map<Ref, Digest>();

  constructor(digester: Digester) {
    this.#digester = digester;
  }

  /** `meet` is shown each new or changed object before any is digested. */
  of(store: StoreReader, meet: (object: KubeObject) => void): Digest[] {
    const last = this.#last;
    const kinds = [...new Set([...last.kinds(), ...store.kinds()])].filter(
      (kind) => last.versionOf(kind) !== store.versionOf(kind),
    );
    const gone = kinds.flatMap((kind) => store.changedSince(last, kind));
    const come = kinds.flatMap((kind) => last.changedSince(store, kind));
    for (const object of come) meet(object);
    for (const object of gone) if (!this.#named.delete(refOf(object))) this.#add(this.#digester.of(object), -1);
    for (const object of come) {
      const digest = this.#digester.of(object);
      if (digest.names.length > 0) this.#named.set(refOf(object), digest);
      else this.#add(digest, 1);
    }
    this.#last = store.copy();
    return [{ high: this.#high, low: this.#low, names: [] }, ...this.#named.values()];
  }

  #add({ high, low }: Digest, sign: 1 | -1): void {
    this.#high = (this.#high + sign * high) >>> 0;
    this.#low = (this.#low + sign * low) >>> 0;
  }
}
