import type * as z from "zod";
import type { World } from "./world.ts";

/** Something that a timeline can do. Its name is its key in the timeline entry. */
export interface Action<Args = unknown> {
  readonly schema: z.ZodType<Args>;
  /** For the story of a run: `drain Node/worker-1`. */
  describe(args: Args): string;
  /** Throws `InputError` when the action makes no sense, as with a target that does not exist. */
  perform(args: Args, world: World): void;
}

export const defineAction = <Args>(action: Action<Args>): Action<Args> => action;
