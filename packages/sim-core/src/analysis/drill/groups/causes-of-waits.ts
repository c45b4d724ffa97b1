// The cause of a problem that lasts, from what the workload waits for.

import { isTerminating } from "../../../api/pod/state.ts";
import type { Ref } from "../../../api/ref.ts";
import { makeRef, nodeRef } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../../api/shapes/storage.ts";
import { isBound } from "../../../api/storage/claims.ts";
import { NODE_GROUP_ANNOTATION, ZONE_LABEL } from "../../../api/well-known.ts";
import { traitsOf } from "../../../api/workload.ts";
import { otherNodesAttached } from "../../../controllers/volumes/attachments.ts";
import type { BlockedAs, Blocker, RejectedBy } from "../../../engine/blocker.ts";
import type { World } from "../../../engine/world.ts";
import { fieldBehind } from "../../../scheduler/explain/pending-pods.ts";
import { SKEWED } from "../../../scheduler/plugins/pod-topology-spread/pod-topology-spread.ts";
import { waitOf } from "../../../simulation/result/waits.ts";
import { compareText, valueAt } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { poolSelectorOf } from "../../capacity/headroom.ts";
import type { PlannedDisruption } from "../planned-disruption.ts";
import { type FindingCause, isTrueOfEveryCluster } from "./cause.ts";

/** A rollout or a drain often waits only because a new pod does. */
const ROOTS_FIRST: BlockedAs[] = ["refused", "stranded", "notReady", "drainBlocked", "rolloutStalled"];

/** A policy that gives the pod a field is the cause, and not each workload that gets it. */
function ruleCause(world: World, blocker: Blocker, rule: string): FindingCause {
  const field = waitOf(world, blocker, false).fields[0];
  return {
    type: "rule",
    rule,
    of: field?.setBy?.object ?? field?.object ?? blocker.workload,
    ...(field && { path: field.path }),
  };
}

function isZoneRule(pod: Pod, { plugin, reason, field = [] }: RejectedBy): boolean {
  const keepsApart = reason === SKEWED.reasons[0] || (plugin === "InterPodAffinity" && field[2] === "podAntiAffinity");
  return keepsApart && valueAt(pod, [...field, "topologyKey"]) === ZONE_LABEL;
}

/** A claim that has no volume yet could get one elsewhere, but for a rule that somebody wrote. */
function isZonalVolume({ store }: World, pod: Pod, { plugin, field = [] }: RejectedBy): boolean {
  if (plugin !== "VolumeBinding" && plugin !== "VolumeZone") return false;
  const name = pod.spec.volumes?.[Number(field[2])]?.persistentVolumeClaim?.claimName;
  const claim =
    name && store.get<PersistentVolumeClaim>(makeRef("PersistentVolumeClaim", pod.metadata.namespace, name));
  return !!claim && isBound(claim);
}

function poolsOf({ store }: World, names: readonly string[]): string | undefined {
  const pools = names.flatMap((name) => {
    const node = store.get<Node>(nodeRef(name))!;
    return node.metadata.annotations?.[NODE_GROUP_ANNOTATION] ?? poolSelectorOf(node) ?? [];
  });
  return listed([...new Set(pools)].sort(compareText)) || undefined;
}

/** The nodes that the disruption took say nothing of why the others will not do. */
function whyPending(world: World, blocker: Blocker, { kind, nodes }: PlannedDisruption): FindingCause {
  const pod = world.store.get<Pod>(blocker.pods![0]!)!;
  const lost = new Set(nodes);
  const left = blocker.rejections!.filter((alike) => alike.nodes.some((name) => !lost.has(nodeRef(name))));
  if (left.length === 0) return { type: "noOtherNode" };
  const isEverywhere = (test: (obstacle: RejectedBy) => boolean) => left.every(({ obstacles }) => obstacles.some(test));
  if (kind === "fail zone" && !isEverywhere(({ plugin }) => plugin === "NodeAffinity")) {
    if (isEverywhere((obstacle) => isZonalVolume(world, pod, obstacle))) return { type: "zonalVolume" };
    const isBarred = ({ plugin }: RejectedBy) => plugin === "NodeAffinity" || plugin === "TaintToleration";
    const usable = left.filter(({ obstacles }) => !obstacles.some(isBarred));
    if (usable.length > 0 && usable.every(({ obstacles }) => obstacles.some((obstacle) => isZoneRule(pod, obstacle))))
      return { type: "zoneSpread" };
  }
  const full = left.filter(({ obstacles }) => obstacles.every(({ plugin }) => plugin === "NodeResourcesFit"));
  if (full.length > 0)
    return {
      type: "noRoom",
      of: poolsOf(
        world,
        full.flatMap((alike) => alike.nodes),
      ),
    };
  const { plugin, field } = left[0]!.obstacles.find((obstacle) => obstacle.plugin !== "NodeResourcesFit")!;
  if (plugin === "TaintToleration" || plugin === "NodeUnschedulable") return { type: "noOtherNode" };
  return ruleCause(world, { ...blocker, fields: field && [fieldBehind(world.store, pod, field)] }, plugin);
}

function isAttachedOnlyTo(world: World, { fields, pods }: Blocker, nodes: readonly Ref[]): boolean {
  const { nodeName } = world.store.get<Pod>(pods![0]!)!.spec;
  return otherNodesAttached(world, fields![0]!.object, nodeName!).every((name) => nodes.includes(nodeRef(name)));
}

function causeOfWait(world: World, blocker: Blocker, disruption: PlannedDisruption): FindingCause {
  const { workload, problem, rules, pods = [], rejections } = blocker;
  if (rejections) return whyPending(world, blocker, disruption);
  const [rule = problem] = rules;
  const isFailure = disruption.kind.startsWith("fail ");
  if (rule === "MultiAttach" && isFailure && isAttachedOnlyTo(world, blocker, disruption.nodes))
    return { type: "volumeOnDeadNode" };
  if (rule !== "NodeNotReady") return ruleCause(world, blocker, rule);
  // An operator's pods keep their names too, and only then does a terminating pod hold anything up.
  const keepsNames = traitsOf(workload)?.hasStableNames || pods.every((pod) => isTerminating(world.store.get(pod)!));
  const isAsDesigned = problem === "notReady" && keepsNames && isFailure;
  return isAsDesigned ? { type: "deadNode" } : { type: "rule", rule };
}

/** Of one workload's blockers, of which there is at least one. Any weakness comes before what every cluster has. */
export function causeOfWaits(world: World, blockers: readonly Blocker[], disruption: PlannedDisruption): FindingCause {
  const hasVerdict = blockers.some(({ rejections }) => rejections);
  const waitsForPods = blockers.some(({ problem }) => problem !== "rolloutStalled");
  const causes = blockers
    // What an autoscaler adds to the scheduler's verdict is why it does not help, and not why it is needed.
    .filter(({ problem, rejections }) => problem !== "stranded" || rejections || !hasVerdict)
    .filter(({ problem }) => problem !== "rolloutStalled" || !waitsForPods)
    .sort((a, b) => ROOTS_FIRST.indexOf(a.problem) - ROOTS_FIRST.indexOf(b.problem))
    .map((blocker) => causeOfWait(world, blocker, disruption));
  return causes.find((cause) => !isTrueOfEveryCluster({ cause })) ?? causes[0]!;
}
