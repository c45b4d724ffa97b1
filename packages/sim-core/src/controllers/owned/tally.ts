// Running counts of each controller's pods, so that a reconcile does not have to list them.

import { isReady } from "../../api/conditions.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Index } from "../../engine/component.ts";
import { childrenKey } from "../../engine/state/footprint.ts";
import type { World } from "../../engine/world.ts";
import { copyOf } from "../../support/collections.ts";
import { memoOfLast } from "../../support/memo.ts";

export interface Tally {
  readonly active: number;
  /** Of the active ones. */
  readonly ready: number;
  /** On their way out and not yet finished. */
  readonly terminating: number;
}

const NONE: Tally = { active: 0, ready: 0, terminating: 0 };

type Standing = "absent" | "finished" | "terminating" | "ready" | "unready";

export function standingOf(pod: Pod | undefined): Standing {
  if (!pod) return "absent";
  if (isFinished(pod)) return "finished";
  if (isTerminating(pod)) return "terminating";
  return isReady(pod) ? "ready" : "unready";
}

/** Several watchers ask in turn. */
export const changesStanding = memoOfLast(
  (before: Pod | undefined, after: Pod | undefined) => standingOf(before) !== standingOf(after),
);

const keepsOwner = ({ before, after }: Change<Pod>) =>
  before?.metadata.ownerReferences === after?.metadata.ownerReferences;

function count(tallies: Map<Ref, Tally>, pod: Pod | undefined, sign: 1 | -1): void {
  const standing = standingOf(pod);
  const owner = pod && standing !== "finished" && controllerRefOf(pod);
  if (!owner) return;
  const { active, ready, terminating } = tallies.get(owner) ?? NONE;
  const tally =
    standing === "terminating"
      ? { active, ready, terminating: terminating + sign }
      : { active: active + sign, ready: standing === "ready" ? ready + sign : ready, terminating };
  if (tally.active + tally.terminating === 0) tallies.delete(owner);
  else tallies.set(owner, tally);
}

const tallies: Index<Map<Ref, Tally>> = {
  declaresReads: true,
  build({ store }) {
    const built = new Map<Ref, Tally>();
    for (const pod of store.list<Pod>("Pod")) count(built, pod, 1);
    return built;
  },
  watches: {
    Pod(change: Change<Pod>, current) {
      if (keepsOwner(change) && !changesStanding(change.before, change.after)) return;
      count(current, change.after, 1);
      count(current, change.before, -1);
    },
  },
  fork: copyOf,
};

export function tallyOf(world: World, owner: Ref): Tally {
  world.footprint?.reads.add(childrenKey(owner));
  return world.index(tallies).get(owner) ?? NONE;
}
