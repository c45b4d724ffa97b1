// Why bound pods wait for their volumes.

import { isTerminating } from "../../api/pod/state.ts";
import { nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { claimRefsOf, isBound } from "../../api/storage/claims.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";
import { hasKubelet } from "../nodes/liveness.ts";
import { otherNodesAttached, podsAwaitingVolumes, usersOn } from "./attachments.ts";

type Explanation = Pick<Blocker, "summary" | "details" | "rules" | "kinds" | "fields">;

function describeHolder(world: World, holder: Pod, workload: Ref): string[] {
  const nodeName = holder.spec.nodeName!;
  const row = [nodeName, `held by ${holder.metadata.name}`];
  if (!hasKubelet(world, refOf(holder), nodeName)) return [...row, "the node is down, so the pod cannot let go"];
  if (isTerminating(holder)) return [...row, "it is stopping"];
  return workloadOf(world.store, holder) === workload ? [...row, "a pod of the same workload"] : row;
}

function explain(world: World, pod: Pod, workload: Ref, ref: Ref): Explanation | undefined {
  const claim = world.store.get<PersistentVolumeClaim>(ref);
  const name = nameOfRef(ref);
  if (!claim || !isBound(claim)) {
    const summary = `A pod has a node and cannot start: its claim ${name} ${claim ? "has no volume" : "does not exist"}.`;
    return {
      summary,
      rules: ["PersistentVolumeClaim"],
      kinds: ["PersistentVolumeClaim"],
      fields: claim ? [{ object: ref, path: ["spec"] }] : [],
    };
  }
  const otherNodes = otherNodesAttached(world, ref, pod.spec.nodeName!);
  if (otherNodes.length === 0) return undefined;
  const details = otherNodes.flatMap((nodeName) => {
    const holders = usersOn(world, ref, nodeName);
    if (holders.length === 0) return [[nodeName, "is down, and the volume is taken from it 6m after its pod went"]];
    return holders.map((holder) => describeHolder(world, holder, workload));
  });
  return {
    summary: `A pod on ${pod.spec.nodeName} cannot start: claim ${name} is ReadWriteOnce, and its volume is attached to ${otherNodes.join(", ")} (Multi-Attach).`,
    details,
    rules: ["MultiAttach"],
    kinds: ["MultiAttach"],
    fields: [{ object: ref, path: ["spec", "accessModes"] }],
  };
}

export function volumeBlockers(world: World): Blocker[] {
  const blockers = new Map<string, Blocker & { pods: Ref[] }>();
  for (const [ref] of podsAwaitingVolumes.rows(world)) {
    const pod = world.store.get<Pod>(ref)!;
    const workload = workloadOf(world.store, pod);
    for (const claim of claimRefsOf(pod)) {
      const explanation = explain(world, pod, workload, claim);
      if (!explanation) continue;
      const key = `${workload} ${explanation.summary}`;
      entryOf(blockers, key, () => ({ workload, problem: "notReady" as const, pods: [], ...explanation })).pods.push(
        ref,
      );
    }
  }
  return [...blockers.values()];
}
