// Work that comes as many independent items, and so can be spread over threads and machines.

/** What an item may ask and tell while it runs. */
export interface Control {
  /** Lets the thread handle signals and messages if it has not for a while. True once the user has interrupted. */
  shouldStop(): boolean | Promise<boolean>;
  /** Counts progress within an item, such as the states of a search. */
  advance(steps: number): void;
}

/** Called once per thread. Setups, items and results cross threads, so they are plain data. */
export type Job<Setup, Item, Result> = (setup: Setup) => (item: Item, control: Control) => Promise<Result>;
