// Which workloads an expectation is about.

import { kindOfRef, type Ref, refOf } from "../../api/ref.ts";
import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import type { Expectation } from "../../expectations/expectation.ts";
import { covers, type Target } from "../../expectations/target.ts";
import type { Question } from "./impact.ts";
import type { Run } from "./run.ts";

const RUNS_PODS = new Set<string>(["Pod", ...WORKLOAD_KINDS]);

export function isTargeted(target: Target, workload: Ref, { world, prepared }: Run): boolean {
  if (target.by === "ref" && target.ref === workload) return true;
  const { store } = world;
  // What was lost or refused is no longer in the store.
  const object = store.get(workload) ?? prepared.given.findLast((given) => refOf(given) === workload);
  return [...(object ? [object] : []), ...store.podsOf(workload)].some((part) => covers(target, part, world));
}

export function questionOf({ check, args, untilMs }: Expectation, simulation: Run): Question {
  const { target, within = 0 } = args;
  // Any workload's pods may come to be evicted, or be behind an event about a node or an autoscaler.
  const isNarrow = target && target.by !== "evicted" && (target.by !== "ref" || RUNS_PODS.has(kindOfRef(target.ref)));
  return {
    check,
    isAbout: isNarrow ? (workload) => isTargeted(target, workload, simulation) : undefined,
    untilMs: untilMs === undefined ? undefined : untilMs + within,
  };
}
