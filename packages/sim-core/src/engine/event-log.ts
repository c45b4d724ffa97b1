// The record of a run: what happened, when, and because of what. It is not state: nothing decides by it.

import type { EventDetails, EventKind } from "../api/events.ts";
import type { Ref } from "../api/ref.ts";

export type EventId = number;

export type Report = EventKind & {
  object: Ref;
  /** A function where the text is costly to make or to keep; it must not read anything that can change. */
  message: string | ((report: Report) => string);
  /** Read through `detailOf`. */
  detail?: unknown;
  /** Defaults to the cause of the current step. */
  cause?: EventId;
};

export type LoggedEvent = Report & { id: EventId; atMs: number };

export const messageOf = (report: Report): string =>
  typeof report.message === "string" ? report.message : report.message(report);

/** Undefined for an event of any other reason. */
export const detailOf = <Reason extends keyof EventDetails>(
  { reason, detail }: Report,
  ...reasons: Reason[]
): EventDetails[Reason] | undefined =>
  reasons.includes(reason as Reason) ? (detail as EventDetails[Reason]) : undefined;

/** Append-only, so a fork shares the past with its origin. */
export class EventLog {
  #origin: EventLog | undefined;
  #firstId = 0;
  #own: LoggedEvent[] = [];

  get length(): number {
    return this.#firstId + this.#own.length;
  }

  append({ type, reason, object, message, detail }: Report, atMs: number, cause: EventId | undefined): LoggedEvent {
    const event = { id: this.length, atMs, type, reason, object, message, detail, cause } as LoggedEvent;
    this.#own.push(event);
    return event;
  }

  get(id: EventId): LoggedEvent | undefined {
    let log: EventLog = this;
    while (id < log.#firstId && log.#origin) log = log.#origin;
    return log.#own[id - log.#firstId];
  }

  all(): LoggedEvent[] {
    const parts: LoggedEvent[][] = [];
    let end = this.length;
    for (let log: EventLog | undefined = this; log; log = log.#origin) {
      parts.push(log.#own.slice(0, end - log.#firstId));
      end = log.#firstId;
    }
    return parts.reverse().flat();
  }

  /** The event, its cause, the cause of that, and so on. */
  causesOf(id: EventId | undefined): LoggedEvent[] {
    const chain: LoggedEvent[] = [];
    for (let next = id; next !== undefined; next = chain.at(-1)!.cause) chain.push(this.get(next)!);
    return chain;
  }

  fork(): EventLog {
    const copy = new EventLog();
    copy.#origin = this.#own.length > 0 ? this : this.#origin;
    copy.#firstId = this.length;
    return copy;
  }
}

/** Of kube-scheduler. Karpenter gives the same reason when it has no node to buy. */
export const isFailedAttempt = (event: Report): boolean => detailOf(event, "FailedScheduling") !== undefined;
