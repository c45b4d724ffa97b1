// Which pods keep a node from being removed. The rules run in upstream's order.

import { isMirrorPod } from "../../../api/pod/traits.ts";
import { controllerOf, controllerRefOf, type Ref, refOf } from "../../../api/ref.ts";
import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import type { Pod, Volume } from "../../../api/shapes/pod.ts";
import type { ReplicaSet } from "../../../api/shapes/workloads.ts";
import { DEFAULT_GRACE_SECONDS } from "../../../api/well-known.ts";
import { budgetsCovering } from "../../../controllers/disruption/budget-index.ts";
import type { World } from "../../../engine/world.ts";
import { entryOf } from "../../../support/collections.ts";
import { formatDuration, SECOND_MS } from "../../../support/duration.ts";
import { compareText } from "../../../support/json.ts";
import type { Scan } from "../scan.ts";
import { annotationFor, annotationOf, isDaemonPod } from "../taints-and-annotations.ts";

const TERMINATION_SLACK_SECONDS = 30;
const REPLICATING_KINDS = ["ReplicaSet", "ReplicationController", "StatefulSet", "Job"];

export interface BlockingPod {
  pod: Ref;
  /** Upstream's name for it. */
  rule:
    | "ControllerNotFound"
    | "MinReplicasReached"
    | "NotReplicated"
    | "UnmovableKubeSystemPod"
    | "NotSafeToEvictAnnotation"
    | "LocalStorageRequested"
    | "NotEnoughPdb";
  /** Completes a sentence that begins with the pod. */
  why: string;
  /** Upstream's error. */
  message: string;
  /** It is lifted after this instant, though nothing changes. */
  lastsUntilMs?: number;
}

/** What is left of each disruption budget once the nodes already judged removable have taken their share. */
export class RemainingPdbTracker {
  readonly #world: World;
  readonly #left = new Map<Ref, number>();

  constructor({ world }: Scan) {
    this.#world = world;
  }

  of(pod: Pod): readonly Ref[] {
    return budgetsCovering(this.#world, pod);
  }

  leftOf(budget: Ref): number {
    const allowed = () => this.#world.store.get<PodDisruptionBudget>(budget)!.status?.disruptionsAllowed ?? 0;
    return entryOf(this.#left, budget, allowed);
  }

  /** Tells whether the budgets would let all of the pods go at once. */
  spendOn(pods: readonly Pod[]): boolean {
    const charged = pods.flatMap((pod) => this.of(pod));
    for (const budget of charged) this.#left.set(budget, this.leftOf(budget) - 1);
    return charged.every((budget) => this.leftOf(budget) >= 0);
  }
}

/** It should have been gone well before now, and is treated as if it were. */
export function isLongTerminating(scan: Scan, { metadata, spec }: Pod): boolean {
  if (!metadata.deletionTimestamp) return false;
  const graceWithSlackSeconds =
    (spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) + TERMINATION_SLACK_SECONDS;
  return scan.isAfter(scan.instantOf(metadata.deletionTimestamp) + graceWithSlackSeconds * SECOND_MS);
}

type BlockingReason = Omit<BlockingPod, "pod">;

function controllerReason({ world, flags }: Scan, pod: Pod): BlockingReason | undefined {
  const kind = controllerOf(pod)?.kind ?? "";
  if (!flags["skip-nodes-with-custom-controller-pods"]) return undefined;
  if (kind !== "DaemonSet" && !REPLICATING_KINDS.includes(kind)) return undefined;
  const [ownerRef, { namespace, name }] = [controllerRefOf(pod)!, pod.metadata];
  const owner = world.store.get<ReplicaSet>(ownerRef);
  if (!owner) {
    const message = `controller for ${namespace}/${name} is not available`;
    return { rule: "ControllerNotFound", why: `belongs to ${ownerRef}, which does not exist`, message };
  }
  const least = flags["min-replica-count"];
  if (!kind.startsWith("Replica") || !(owner.spec?.replicas < least)) return undefined;
  return {
    rule: "MinReplicasReached",
    why: `belongs to ${ownerRef}, which has fewer replicas than min-replica-count (${least})`,
    message: `replication controller for ${namespace}/${name} has too few replicas spec: ${owner.spec.replicas} min: ${least}`,
  };
}

const isLocal = ({ hostPath, emptyDir }: Volume) => hostPath || (emptyDir && emptyDir.medium !== "Memory");

/** The first objection is the one that upstream names; the others would follow once it is mended. */
function* blockingReasonsOf(scan: Scan, pod: Pod, budgets: RemainingPdbTracker): Generator<BlockingReason> {
  const { flags } = scan;
  const { namespace, name, creationTimestamp } = pod.metadata;
  const fromController = controllerReason(scan, pod);
  if (fromController) yield fromController;
  if (isDaemonPod(pod) || annotationOf(pod, "safe-to-evict") === "true") return;

  const kind = controllerOf(pod)?.kind;
  if (!kind || (flags["skip-nodes-with-custom-controller-pods"] && !REPLICATING_KINDS.includes(kind))) {
    const why = kind ? `has a ${kind} for controller, a kind that the autoscaler does not trust` : "has no controller";
    yield { rule: "NotReplicated", why, message: `${namespace}/${name} is not replicated` };
  }
  if (flags["skip-nodes-with-system-pods"] && namespace === "kube-system" && budgets.of(pod).length === 0) {
    const timeoutMs = flags["blocking-system-pod-distruption-timeout"];
    const lastsUntilMs = (creationTimestamp ? scan.instantOf(creationTimestamp) : 0) + timeoutMs;
    if (scan.world.nowMs > lastsUntilMs) return;
    const expires = Number.isFinite(timeoutMs);
    yield {
      rule: "UnmovableKubeSystemPod",
      why: `is in kube-system with no disruption budget${expires ? `, and is not yet ${formatDuration(timeoutMs)} old` : ""}`,
      message: `non-daemonset, non-mirrored, non-pdb-assigned kube-system pod present: ${name}`,
      lastsUntilMs: expires ? lastsUntilMs : undefined,
    };
  }
  if (annotationOf(pod, "safe-to-evict") === "false") {
    const message = `pod annotated as not safe to evict present: ${name}`;
    yield { rule: "NotSafeToEvictAnnotation", why: `has ${annotationFor("safe-to-evict")}: "false"`, message };
  }
  const safeToEvictVolumes = annotationOf(pod, "safe-to-evict-local-volumes")?.split(",") ?? [];
  const local = pod.spec.volumes?.find((volume) => isLocal(volume) && !safeToEvictVolumes.includes(volume.name));
  if (local && flags["skip-nodes-with-local-storage"]) {
    yield {
      rule: "LocalStorageRequested",
      why: `has the ${local.hostPath ? "hostPath" : "emptyDir"} volume ${local.name} and is not marked ${annotationFor("safe-to-evict")}: "true"`,
      message: `pod with local storage present: ${name}`,
    };
  }
  for (const budget of budgets.of(pod)) {
    if (budgets.leftOf(budget) > 0) continue;
    const message = `not enough pod disruption budget to move ${namespace}/${name}`;
    yield { rule: "NotEnoughPdb", why: `is under ${budget}, which has no disruption left`, message };
  }
}

export interface DrainVerdict {
  /** The pods that need a place elsewhere. */
  moving: Pod[];
  blocks: BlockingPod[];
}

export function getPodsToMove(scan: Scan, nodeName: string, budgets: RemainingPdbTracker): DrainVerdict {
  const pods = scan.snapshot
    .podsOn(nodeName)
    .filter((pod) => !isMirrorPod(pod) && !isLongTerminating(scan, pod))
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name));
  return {
    moving: pods.filter((pod) => !isDaemonPod(pod)),
    blocks: pods.flatMap((pod) =>
      [...blockingReasonsOf(scan, pod, budgets)].map((block) => ({ ...block, pod: refOf(pod) })),
    ),
  };
}
