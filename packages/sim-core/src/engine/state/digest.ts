// Hashes of plain data in which certain names are left open, to be filled in by `fingerprint.ts`.
import { entryOf } from "../../support/collections.ts";
import { hashText, mixHash } from "../../support/hash.ts";
import type { JsonMap } from "../../support/json.ts";

/** 64 bits, and the open names in the order in which they occur. */
export interface Digest {
  high: number;
  low: number;
  names: readonly string[];
}

/** Bookkeeping that no decision depends on. */
const UNHASHED_FIELDS = new Set(["uid", "resourceVersion", "generation", "observedGeneration", "cause", "message"]);
/** Under these the keys are the user's, and mean nothing to us. */
const USER_MAPS = new Set(["labels", "annotations", "matchLabels", "nodeSelector", "data"]);
const INSTANT_FIELD = /(?:Timestamp|Time|AtMs|^timeAdded)$/;
const NO_NAMES: readonly string[] = [];

const leaf = (text: string, names = NO_NAMES): Digest => ({
  high: hashText(text),
  low: mixHash(hashText(text, 0x2545f491), text.length),
  names,
});

const [LIST, MAP, OPEN_NAME, SOME_INSTANT] = ["\0list", "\0map", "\0name", "\0instant"].map((tag) => leaf(tag)) as [
  Digest,
  Digest,
  Digest,
  Digest,
];

export function join(parts: readonly Digest[]): Digest {
  let [high, low, names] = [1, 2, NO_NAMES];
  for (const part of parts) {
    high = mixHash(high, part.high);
    low = mixHash(low, part.low);
    if (part.names.length > 0) names = names.length > 0 ? names.concat(part.names) : part.names;
  }
  return { high, low, names };
}

export class Digester {
  readonly #openNames = new Set<string>();
  readonly #timeless: boolean;
  readonly #ofFrozen = new WeakMap<object, Digest>();
  readonly #ofText = new Map<string, Digest>();
  readonly #ofScalar = new Map<unknown, Digest>();

  /** A timeless digest tells that an instant is set, but not which. */
  constructor(timeless: boolean) {
    this.#timeless = timeless;
  }

  /** Call it before digesting anything that mentions the name. */
  leaveOpen(name: string): void {
    this.#openNames.add(name);
  }

  of(value: unknown): Digest {
    if (typeof value === "string") return this.#text(value);
    if (typeof value !== "object" || value === null) return this.#scalar(value);
    let digest = this.#ofFrozen.get(value);
    if (!digest) {
      digest = Array.isArray(value) ? join([LIST, ...value.map((item) => this.of(item))]) : this.#map(value as JsonMap);
      if (Object.isFrozen(value)) this.#ofFrozen.set(value, digest);
    }
    return digest;
  }

  #map(map: JsonMap, keysAreOurs = true): Digest {
    const parts = [MAP];
    for (const key of Object.keys(map).sort()) {
      const value = map[key];
      if (value === undefined || (keysAreOurs && UNHASHED_FIELDS.has(key))) continue;
      parts.push(this.#text(key), keysAreOurs ? this.#field(key, value) : this.of(value));
    }
    return join(parts);
  }

  #field(key: string, value: unknown): Digest {
    if (this.#timeless && INSTANT_FIELD.test(key)) return SOME_INSTANT;
    return USER_MAPS.has(key) && typeof value === "object" && value
      ? this.#map(value as JsonMap, false)
      : this.of(value);
  }

  #scalar(value: unknown): Digest {
    return this.#ofScalar.get(value) ?? entryOf(this.#ofScalar, value, () => leaf(`\0${value}`));
  }

  /** A name counts on its own or as a part of a reference. */
  #text(text: string): Digest {
    const known = this.#ofText.get(text);
    if (known) return known;
    const part = (word: string) => (this.#openNames.has(word) ? { ...OPEN_NAME, names: [word] } : leaf(word));
    return entryOf(this.#ofText, text, () => join(text.split("/").map(part)));
  }
}
