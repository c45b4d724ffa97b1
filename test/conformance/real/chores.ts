// The stand-ins' delayed requests. While one is outstanding, the cluster is not at rest.
import { ApiError } from "../api-client.ts";

/** The object has gone, or another has taken its name. */
const isOutdated = (error: unknown) =>
  error instanceof ApiError && ([404, 409].includes(error.status) || error.message.includes("metadata.uid"));

export class Chores {
  readonly #begun = new Set<string>();
  readonly #outstanding = new Map<string, NodeJS.Timeout>();
  #failure: unknown;

  /** Does nothing if that key has been used before. */
  once(key: string, delayMs: number, act: () => Promise<unknown>): void {
    if (this.#begun.has(key)) return;
    this.#begun.add(key);
    const run = () =>
      act()
        .catch((error) => {
          if (!isOutdated(error)) this.#failure = error;
        })
        .finally(() => this.#outstanding.delete(key));
    this.#outstanding.set(key, setTimeout(run, delayMs));
  }

  cancel(key: string): void {
    clearTimeout(this.#outstanding.get(key));
    this.#outstanding.delete(key);
  }

  cancelAll(): void {
    for (const key of this.#outstanding.keys()) this.cancel(key);
  }

  /** Throws what a chore threw. */
  areDone(): boolean {
    if (this.#failure) throw this.#failure;
    return this.#outstanding.size === 0;
  }
}
