import { refOf } from "../../api/ref.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { CauseKind } from "../../engine/causes.ts";
import type { World } from "../../engine/world.ts";

/** The rule of a workload's own that keeps its rollout from moving on. */
export interface Stall extends Pick<Blocker, "summary" | "details" | "pods" | "downNodes"> {
  /** The field behind it, from `spec` down. */
  path: string[];
  /** Defaults to the field's name. */
  rule?: string;
  /** Defaults to `RolloutStrategy`. */
  kind?: CauseKind;
}

export function stalledRollouts<T extends Workload>(
  kind: T["kind"],
  stallOf: (world: World, workload: T) => Stall | undefined,
  candidates = (world: World) => world.store.list<T>(kind),
) {
  return (world: World): Blocker[] =>
    candidates(world).flatMap((object) => {
      const stall = stallOf(world, object);
      if (!stall) return [];
      const { path, rule = path.at(-1)!, kind: cause = "RolloutStrategy", ...explanation } = stall;
      const workload = refOf(object);
      const fields = [{ object: workload, path: ["spec", ...path] }];
      return [{ workload, problem: "rolloutStalled", rules: [rule], kinds: [cause], fields, ...explanation }];
    });
}
