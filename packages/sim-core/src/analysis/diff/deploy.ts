// Makes the change as a GitOps controller does, and finds what that breaks.

import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { noticesOnReleaseInput } from "../../scenario/manifests/gitops.ts";
import { haveSameValues } from "../../scenario/manifests/secret-digests.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { ACTIONS } from "../../scenario/timeline/actions.ts";
import { applyObjects } from "../../scenario/timeline/apply.ts";
import { applyRelease } from "../../scenario/timeline/release.ts";
import { withDoubts } from "../../scenario/timeline/request-doubts.ts";
import { reloadOnChange } from "../../scenario/timeline/restart.ts";
import { refusedRequests, requestDeletion, wasRefused } from "../../scenario/timeline/user-request.ts";
import { sumOf } from "../../support/collections.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import type { SettledCluster, TrialEnd } from "../drill/settled-cluster.ts";
import { type Edit, identityOf } from "./edits.ts";
import { isForced, isKept, releasesAmong } from "./releases.ts";

export interface Deploy extends PlannedDisruption {
  pruned: Ref[];
}

export const DEPLOY = "apply";

/** The controller finds out by a dry run which of them cannot be updated. */
function deleteForced(world: World, forced: readonly KubeObject[]): void {
  const present = forced.filter((object) => world.store.get(refOf(object)));
  if (present.length === 0) return;
  const dryRun = world.fork(world.chooser);
  applyObjects(dryRun, present);
  const refs = new Set(present.map(refOf));
  for (const { workload, rules } of refusedRequests(dryRun)) {
    if (!refs.has(workload) || !rules.includes("validation")) continue;
    for (const ref of [workload, ...world.store.podsOf(workload).map(refOf)]) requestDeletion(world, ref, {});
  }
}

/** The store holds no values, so it cannot tell a Secret's readers that one has changed. */
function announce(world: World, secret: KubeObject): void {
  const others = () => world.store.kinds().flatMap((kind) => world.store.list(kind));
  for (const notice of noticesOnReleaseInput(secret, others)) giveNotice(world, notice);
  reloadOnChange(world, undefined, secret);
}

/** The scenario has the objects to apply, and the removed ones under the references that the store knows. */
export function deployOf(
  edits: readonly Edit[],
  { applied, existing, created }: Scenario,
  base: readonly KubeObject[],
  head: readonly KubeObject[],
): Deploy {
  const [former, later] = [releasesAmong(base), releasesAmong(head)];
  const current = (release: KubeObject) => (edits.find(({ before }) => before === release) ?? { after: release }).after;
  const gone = edits.flatMap(({ before, after }) =>
    after || isKept(before!, former, current) ? [] : identityOf(before!),
  );
  const forced = applied.filter((object) => isForced(object, later));
  const removed = new Set(gone);
  const given = removed.size > 0 ? [...existing, ...created] : [];
  const pruned = [...new Set(given.filter((object) => removed.has(identityOf(object))).map(refOf))].reverse();
  return {
    name: "make the change",
    kind: DEPLOY,
    actions: [],
    rollouts: [...applied.map(refOf), ...pruned],
    nodes: [],
    pruned,
    perform(world) {
      const unsynced = created.filter((object) => wasRefused(world, refOf(object)));
      const sent = new Set([...applied.map(refOf), ...pruned]);
      deleteForced(world, forced);
      applyRelease(world, [...applied, ...unsynced.filter((object) => !sent.has(refOf(object)))]);
      for (const { before, after } of edits)
        if (before && after && !haveSameValues(before, after)) announce(world, after);
      for (const ref of pruned) {
        if (world.store.get(ref) || wasRefused(world, ref))
          withDoubts(world, ref, () => ACTIONS.delete!.perform(ref, world));
      }
    },
  };
}

/** The object, its controller, and so on up. */
export function lineageOf(store: StoreReader, ref: Ref): Ref[] {
  const lineage = new Set([ref]);
  for (const member of lineage) {
    const object = store.get(member);
    const owner = object && controllerRefOf(object);
    if (owner) lineage.add(owner);
  }
  return [...lineage];
}

/** It is gone because its manifest is, or because that of its owner no longer asks for it. */
export function isRetired(workload: Ref, { rollouts, pruned }: Deploy, before: World, after: World): boolean {
  if (after.store.get(workload)) return false;
  const [, ...owners] = lineageOf(before.store, workload);
  // An owner that went with its namespace was not asked to go.
  const wasAsked = (owner: Ref) => pruned.includes(owner) || (rollouts.includes(owner) && after.store.get(owner));
  return pruned.includes(workload) || owners.some(wasAsked);
}

/** BASE without the blocks that the change adds to: they have a new cause, hold up more pods, or refuse its request. */
export function withoutWorsened(base: SettledCluster, head: TrialEnd, edited: ReadonlySet<Ref>): SettledCluster {
  const like = (blocker: Blocker, { blockers }: SettledCluster) =>
    blockers.filter(({ workload, problem }) => workload === blocker.workload && problem === blocker.problem);
  const podsIn = (blockers: readonly Blocker[]) => sumOf(blockers, ({ pods }) => pods?.length ?? 0);
  const isWorsened = (blocker: Blocker) => {
    const [was, is] = [like(blocker, base), like(blocker, head)];
    const known = was.flatMap(({ rules }) => rules);
    return (
      podsIn(is) > podsIn(was) ||
      is.some(({ rules }) => rules.some((rule) => !known.includes(rule))) ||
      (edited.has(blocker.workload) && wasRefused(head.simulation.world, blocker.workload))
    );
  };
  return { ...base, blockers: base.blockers.filter((blocker) => !isWorsened(blocker)) };
}
