// Tries a request again after a failure that may pass: exponential backoff with full jitter.
import { setTimeout as delay } from "node:timers/promises";

export class RequestFailure extends Error {
  readonly isTransient: boolean;
  /** The HTTP status, if the server answered. */
  readonly status: number | undefined;

  constructor(message: string, { isTransient = false, status }: { isTransient?: boolean; status?: number } = {}) {
    super(message);
    this.isTransient = isTransient;
    this.status = status;
  }
}

export interface Backoff {
  attempts: number;
  signal: AbortSignal;
  onWait?: (failure: RequestFailure, waitMs: number) => void;
  sleep?: (waitMs: number, signal: AbortSignal) => Promise<void>;
  random?: () => number;
}

const FIRST_CEILING_MS = 1000;
const LAST_CEILING_MS = 8000;

const sleepFor = (waitMs: number, signal: AbortSignal) => delay(waitMs, undefined, { signal });

export async function withRetries<Value>(request: () => Promise<Value>, backoff: Backoff): Promise<Value> {
  const { attempts, signal, onWait, sleep = sleepFor, random = Math.random } = backoff;
  for (let attempt = 1; ; attempt++) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof RequestFailure && error.isTransient) || attempt >= attempts) throw error;
      const waitMs = Math.floor(random() * Math.min(LAST_CEILING_MS, FIRST_CEILING_MS * 2 ** (attempt - 1)));
      onWait?.(error, waitMs);
      await sleep(waitMs, signal);
    }
  }
}
