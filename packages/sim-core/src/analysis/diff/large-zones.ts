// To lose a large zone moves thousands of pods. A small change cannot matter to those that have many nodes to go to,
// so they are left where they are.

import { holdsNode } from "../../api/pod/state.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import { nameOfRef, type Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { UNREACHABLE_TAINT } from "../../api/well-known.ts";
import type { Notice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { ACTIONS } from "../../scenario/timeline/actions.ts";
import { sumOf } from "../../support/collections.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import { isWithin, type Reach } from "./reach.ts";
import type { Sample } from "./samples.ts";
import { podsMovedFrom, type SpareRoom } from "./spare-room.ts";

const FEWEST_PODS = 200;
/** Of what the zone's pods request. Chance wastes more room than this when they are placed. */
const SMALL_SHARE = 0.01;
/** Nodes to choose from, for each pod that the change places. */
const CHOICES_PER_POD = 4;
const FEWEST_CHOICES = 15;

export const ON_LARGE_ZONES: Notice = {
  kind: "assumption",
  id: "diff/large-zones",
  message:
    "To save time, the loss of a large zone moved only the pods that this change could displace. --full moves them all.",
};

const requested = (pods: readonly Pod[], resource: string) =>
  sumOf(pods, ({ spec }) => requestsOf(spec)[resource] ?? 0);

/** The workloads that need not move when the zone is lost. */
export function bystandersOf(
  { actions, nodes }: PlannedDisruption,
  { base, head }: Sample,
  reach: Reach,
  room: () => SpareRoom,
): Set<Ref> {
  const { store } = head.world;
  const moved = podsMovedFrom(store, nodes);
  if (moved.length < FEWEST_PODS) return new Set();
  const [before = [], after = []] = [base, head].map(({ world }) =>
    [...reach.changed].flatMap((workload) => world.store.podsOf(workload).filter(holdsNode)),
  );
  const isSmall = (resource: string) =>
    requested(after, resource) - requested(before, resource) <= SMALL_SHARE * requested(moved, resource);
  if (
    !after.flatMap(({ spec }) => Object.keys(requestsOf(spec))).every(isSmall) ||
    after.length - before.length > SMALL_SHARE * moved.length
  )
    return new Set();

  const zone = nameOfRef(String(actions[0]!.fail));
  const enough = Math.max(FEWEST_CHOICES, CHOICES_PER_POD * after.length);
  const bystanders = new Set(
    moved.map((pod) => workloadOf(store, pod)).filter((workload) => !isWithin(reach, workload)),
  );
  for (const pod of moved) {
    const workload = workloadOf(store, pod);
    if (bystanders.has(workload) && room().choicesOf(pod, zone) < enough) bystanders.delete(workload);
  }
  return bystanders;
}

/** Their pods stay bound to the dead nodes, so nothing replaces them. */
export function leavingInPlace(move: PlannedDisruption, bystanders: ReadonlySet<Ref>): PlannedDisruption {
  const perform = (world: World) => {
    for (const pod of podsMovedFrom(world.store, move.nodes)) {
      if (!bystanders.has(workloadOf(world.store, pod))) continue;
      const others = pod.spec.tolerations?.filter(({ key }) => key !== UNREACHABLE_TAINT) ?? [];
      const tolerations = [{ key: UNREACHABLE_TAINT, operator: "Exists" as const }, ...others];
      world.write({ ...pod, spec: { ...pod.spec, tolerations } });
    }
    ACTIONS.fail!.perform(move.actions[0]!.fail, world);
  };
  return { ...move, perform };
}
