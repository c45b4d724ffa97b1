// The pods that no node takes, by workload and cause.

import type { FieldOfObject } from "../../api/admission.ts";
import { conditionOf } from "../../api/conditions.ts";
import { isUnscheduled } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isWorkload, templatePathOf } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { causeOfPlugin } from "../../engine/causes.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { compareText } from "../../support/json.ts";
import { nominatedNodeOf } from "../cache/assignment.ts";
import { schedulerCache } from "../cache-index.ts";
import { CycleState } from "../framework/cycle-state.ts";
import { isGated, type Profiles, profileFor } from "../profile.ts";
import { rejectionsOf } from "./attempt.ts";
import { downNodesIn, groupRejections, type NodesAlike, shortageIn } from "./near-misses.ts";
import { spreadReports } from "./spread-report.ts";
import { describeUnqueued, describeUnschedulable, isSkewed } from "./unschedulable.ts";

/** Where a user would edit that field of the pod: in its workload's template, if it has one. */
export function fieldBehind(store: StoreReader, pod: Pod, path: FieldPath): FieldOfObject {
  const object = workloadOf(store, pod);
  const workload = store.get(object);
  if (!workload || !isWorkload(workload)) return { object: refOf(pod), path };
  if (workload.kind === "StatefulSet" && path[1] === "volumes" && path.length > 2) {
    const { name } = pod.spec.volumes![Number(path[2])]!;
    const claim = workload.spec.volumeClaimTemplates?.findIndex(({ metadata }) => metadata.name === name) ?? -1;
    if (claim >= 0) return { object, path: ["spec", "volumeClaimTemplates", claim] };
    const position = workload.spec.template.spec.volumes?.findIndex((volume) => volume.name === name) ?? -1;
    if (position >= 0) return { object, path: ["spec", "template", "spec", "volumes", position] };
  }
  return { object, path: [...templatePathOf(workload.kind), ...path] };
}

/** Those of the nearest nodes first. */
export function fieldsIn(groups: readonly NodesAlike[]): FieldPath[] {
  const fields = groups.flatMap(({ obstacles }) => obstacles.flatMap(({ field }) => (field ? [field] : [])));
  return [...groupBy(fields, String).values()].map((same) => same[0]!);
}

type Cause = Pick<
  Blocker,
  "summary" | "details" | "rules" | "kinds" | "fields" | "rejections" | "shortage" | "downNodes"
>;

function causeOf(world: World, pod: Pod, profiles: Profiles): Cause | undefined {
  const { store } = world;
  const profile = profileFor(pod, profiles);
  if (!profile || isGated(pod, profile)) {
    const { summary, rule, kind, field } = describeUnqueued(pod, profile !== undefined);
    return { summary, rules: [rule], kinds: [kind], fields: [fieldBehind(store, pod, field)] };
  }
  const cache = world.index(schedulerCache);
  const state = new CycleState(pod, profile, cache, store);
  if (cache.order.some((slot) => state.fits(slot))) return undefined;
  const groups = groupRejections(rejectionsOf(state));
  const { summary, details } = describeUnschedulable(groups, isSkewed(groups) ? spreadReports(state) : []);
  const nominated = nominatedNodeOf(pod);
  const rules = groups.flatMap(({ obstacles }) => obstacles.map(({ plugin }) => plugin));
  return {
    summary: nominated ? `${summary} It is nominated to ${nominated}, and waits for pods there to stop.` : summary,
    details,
    rules: rules.length > 0 ? [...new Set(rules)] : ["NoNodes"],
    kinds: groups[0] ? [...new Set(groups[0].obstacles.map(({ plugin }) => causeOfPlugin(plugin)))] : ["NoNodes"],
    shortage: shortageIn(groups),
    downNodes: downNodesIn(groups),
    fields: fieldsIn(groups).map((path) => fieldBehind(store, pod, path)),
    rejections: groups,
  };
}

export function strandedPods(world: World, profiles: Profiles): Blocker[] {
  const pending = world.store
    .unboundPods()
    .filter(isUnscheduled)
    .map((pod) => ({ pod, ref: refOf(pod), workload: workloadOf(world.store, pod) }))
    .sort((a, b) => compareText(a.ref, b.ref));
  // One pod speaks for those of its workload that the scheduler told the same.
  const alike = groupBy(pending, ({ pod, workload }) => `${workload} ${conditionOf(pod, "PodScheduled")?.message}`);
  const blockers = [...alike.values()].flatMap((pods): Blocker[] => {
    const { pod, workload } = pods[0]!;
    const cause = causeOf(world, pod, profiles);
    return cause ? [{ workload, problem: "stranded", ...cause, pods: pods.map(({ ref }) => ref) }] : [];
  });
  const byCause = groupBy(blockers, ({ workload, summary }) => `${workload} ${summary}`);
  return [...byCause.values()].map((same) => ({ ...same[0]!, pods: same.flatMap(({ pods }) => pods!) }));
}
