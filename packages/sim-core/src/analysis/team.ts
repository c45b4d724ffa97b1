// Other threads that play what a search is likely to ask for next. The search still asks in its own order, and what it
// never asks for is thrown away, so its answer is the same with any number of them.

export type HelperJob = "count" | "sample";

export interface Team {
  /** Takes in what the other threads have finished, and gives the number that are idle. */
  idle(): Promise<number>;
  /** To an idle thread. The setup and the result are plain data. Undefined if the item threw there. */
  give(job: HelperJob, setup: object, item: number): Promise<unknown>;
  /** Says what the search is at. */
  tell(progress: string): void;
}

export class Lookahead<Result> {
  readonly #team: Team | undefined;
  readonly #give: (item: number) => Promise<Result | undefined>;
  readonly #play: (item: number) => Promise<Result>;
  readonly #begun = new Map<number, Promise<Result | undefined>>();
  readonly #underWay = new Set<number>();

  /** `play` gives what the job gives on another thread, and changes nothing else. */
  constructor(team: Team | undefined, job: HelperJob, setup: object, play: (item: number) => Promise<Result>) {
    this.#team = team;
    this.#give = (item) => team!.give(job, setup, item) as Promise<Result | undefined>;
    this.#play = play;
  }

  /** What threw elsewhere or ahead of time is played again here, and throws in its turn. */
  async resultOf(item: number, upcoming: readonly number[]): Promise<Result> {
    while (this.#team) {
      const idle = await this.#team.idle();
      const open = upcoming.filter((next) => !this.#begun.has(next));
      for (const next of open.splice(0, idle)) {
        this.#underWay.add(next);
        this.#begun.set(
          next,
          this.#give(next).finally(() => this.#underWay.delete(next)),
        );
      }
      if (!this.#underWay.has(item) || open.length === 0) break;
      const meanwhile = this.#play(open[0]!).catch(() => undefined);
      this.#begun.set(open[0]!, meanwhile);
      await meanwhile;
    }
    return (await this.#begun.get(item)) ?? this.#play(item);
  }
}
