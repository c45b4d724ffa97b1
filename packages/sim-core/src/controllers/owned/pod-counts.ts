// Running counts of each controller's pods, so that a reconcile does not have to list them.

import { isReady } from "../../api/conditions.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Index } from "../../engine/component.ts";
import { childrenKey } from "../../engine/state/footprint.ts";
import { ForkableMap } from "../../engine/state/forkable-map.ts";
import type { World } from "../../engine/world.ts";
import { memoOfLast } from "../../support/memo.ts";

export interface PodCounts {
  readonly active: number;
  /** Of the active ones. */
  readonly ready: number;
  /** On their way out and not yet finished. */
  readonly terminating: number;
}

const NONE: PodCounts = { active: 0, ready: 0, terminating: 0 };

type PodState = "absent" | "finished" | "terminating" | "ready" | "unready";

export function podStateOf(pod: Pod | undefined): PodState {
  if (!pod) return "absent";
  if (isFinished(pod)) return "finished";
  if (isTerminating(pod)) return "terminating";
  return isReady(pod) ? "ready" : "unready";
}

/** Several watchers ask in turn. */
export const changesPodState = memoOfLast(
  (before: Pod | undefined, after: Pod | undefined) => podStateOf(before) !== podStateOf(after),
);

const keepsOwner = ({ before, after }: Change<Pod>) =>
  before?.metadata.ownerReferences === after?.metadata.ownerReferences;

function count(podCounts: ForkableMap<Ref, PodCounts>, pod: Pod | undefined, sign: 1 | -1): void {
  const standing = podStateOf(pod);
  const owner = pod && standing !== "finished" && controllerRefOf(pod);
  if (!owner) return;
  const { active, ready, terminating } = podCounts.get(owner) ?? NONE;
  const tally =
    standing === "terminating"
      ? { active, ready, terminating: terminating + sign }
      : { active: active + sign, ready: standing === "ready" ? ready + sign : ready, terminating };
  if (tally.active + tally.terminating === 0) podCounts.delete(owner);
  else podCounts.set(owner, tally);
}

const podCounts: Index<ForkableMap<Ref, PodCounts>> = {
  declaresReads: true,
  build({ store }) {
    const built = new ForkableMap<Ref, PodCounts>();
    for (const pod of store.list<Pod>("Pod")) count(built, pod, 1);
    return built;
  },
  watches: {
    Pod(change: Change<Pod>, current) {
      if (keepsOwner(change) && !changesPodState(change.before, change.after)) return;
      count(current, change.after, 1);
      count(current, change.before, -1);
    },
  },
  fork: (podCounts) => podCounts.fork(),
};

export function podCountsOf(world: World, owner: Ref): PodCounts {
  world.footprint?.reads.add(childrenKey(owner));
  return world.index(podCounts).get(owner) ?? NONE;
}
