// What each node says to one kind of pod, asked again only of the nodes that have changed since.
import type { SchedulerCache } from "../cache/scheduler-cache.ts";
import type { Rejection } from "./filter.ts";
import type { RejectionCounts } from "./rejection-counts.ts";

export const isRejection = (answer: object): answer is Rejection => "reasons" in answer;

export type Question<Other> = (slot: number) => Rejection | Other | undefined;

/** An answer is a rejection, or else whatever the caller keeps of a node that gives none. */
export class NodeAnswers<Other extends object = never> {
  /** Of the rejections. */
  readonly tally: RejectionCounts = new Map();
  /** By slot. */
  readonly answers: (Rejection | Other | undefined)[] = [];
  #stamps = new Float64Array(0);

  /** `ask` must give what it gave before for a node with the same stamp. */
  refresh({ stamps, nodes }: SchedulerCache, ask: Question<Other>): this {
    const length = Math.max(nodes.length, this.answers.length);
    if (this.#stamps.length < length) {
      const shorter = this.#stamps;
      this.#stamps = new Float64Array(length);
      this.#stamps.set(shorter);
    }
    const seen = this.#stamps;
    while (this.answers.length < length) this.answers.push(undefined);
    for (let slot = 0; slot < length; slot++) {
      const stamp = slot < stamps.length ? stamps[slot]! : 0;
      if (seen[slot] === stamp) continue;
      this.#count(this.answers[slot], -1);
      this.answers[slot] = nodes[slot] && ask(slot);
      this.#count(this.answers[slot], 1);
      seen[slot] = stamp;
    }
    return this;
  }

  /** For a pod that can go only on those nodes. It is not to be refreshed. */
  static among<Other extends object>(slots: Int32Array, ask: Question<Other>): NodeAnswers<Other> {
    const few = new NodeAnswers<Other>();
    for (const slot of slots) {
      few.answers[slot] = ask(slot);
      few.#count(few.answers[slot], 1);
    }
    return few;
  }

  #count(answer: Rejection | Other | undefined, sign: 1 | -1): void {
    if (!answer || !isRejection(answer)) return;
    const count = (this.tally.get(answer) ?? 0) + sign;
    if (count > 0) this.tally.set(answer, count);
    else this.tally.delete(answer);
  }
}
