// Removing one node, beside the loop: taint it, wait, look again, evict its pods, wait for them to go, delete it.

import type { Refusal } from "../../../api/admission.ts";
import { withSpec } from "../../../api/edits.ts";
import { nameOfRef, type Ref, refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { DEFAULT_GRACE_SECONDS } from "../../../api/well-known.ts";
import { evictPod } from "../../../controllers/disruption/eviction.ts";
import { removeMachine } from "../../../controllers/nodes/removal.ts";
import { reviewUpdate } from "../../../engine/api.ts";
import type { Change, Component } from "../../../engine/component.ts";
import { giveNotice } from "../../../engine/notices.ts";
import { refusalText } from "../../../engine/refused-requests.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { countOf } from "../../../support/collections.ts";
import { SECOND_MS } from "../../../support/duration.ts";
import { groupOfNode } from "../../cloud/node-group.ts";
import type { AutoscalerConfig } from "../config.ts";
import { Scan, statusRefOf } from "../scan.ts";
import type { AutoscalerFlags } from "../settings.ts";
import {
  annotationOf,
  belongsToNode,
  isDaemonPod,
  TO_BE_DELETED,
  withoutTaint,
  withTaint,
} from "../taints-and-annotations.ts";
import type { Unneeded } from "./candidate.ts";
import { startCooldown } from "./cooldown.ts";
import { getPodsToMove, RemainingPdbTracker } from "./drain-rules.ts";
import { formatUtilization } from "./utilization.ts";

const NAME = "cluster-autoscaler-deletion";
const REQUESTER = "cluster-autoscaler";
const EVICTION_RETRY_MS = 10 * SECOND_MS;
const DEPARTURE_POLL_MS = 5 * SECOND_MS;
const DEPARTURE_HEADROOM_SECONDS = 30;

type Deletion = { drains: boolean } & (
  | { stage: "tainted" }
  | { stage: "evicting"; refusals: { pod: Ref; message: string }[]; awaited: Ref[]; givesUpAtMs: number }
  | { stage: "waiting"; awaited: Ref[]; givesUpAtMs: number }
);

const deletions = new Table<Deletion>("autoscaler-deletions", { followsObject: true });

export const isBeingDeleted = (world: World, node: Ref): boolean => deletions.get(world, node) !== undefined;

export const nodesBeingDrained = (world: World): string[] =>
  deletions.rows(world).flatMap(([node, { drains }]) => (drains ? [nameOfRef(node)] : []));

export function deletionsUnderWay(world: World): { all: number; drains: number } {
  const rows = deletions.rows(world);
  return { all: rows.length, drains: countOf(rows, ([, { drains }]) => drains) };
}

const cordoned = (node: Node, flags: AutoscalerFlags, unschedulable: true | undefined): Node =>
  flags["cordon-node-before-terminating"] ? withSpec(node, { unschedulable }) : node;

/** Puts the node back in service. */
export function release(world: World, flags: AutoscalerFlags, node: Node): void {
  const released = cordoned(withoutTaint(node, TO_BE_DELETED), flags, undefined);
  const answer = reviewUpdate(world, released, node, REQUESTER);
  if (!answer.admitted) {
    const what = `The removal of the autoscaler's taint from ${refOf(node)}`;
    const message = `${refusalText(what, answer)} The node would keep it; here it does not.`;
    giveNotice(world, { kind: "unmodelled", id: "cluster-autoscaler/kept-taint", object: refOf(node), message });
  }
  world.write(released);
}

export function startDeletion(world: World, flags: AutoscalerFlags, unneeded: Unneeded): Refusal | undefined {
  const { node, needsDrain: drains, podsToMove, utilization } = unneeded;
  const [object, { name }] = [refOf(node), node.metadata];
  const event = { type: "Normal", reason: "ScaleDown" } as const;
  const value = String(Math.floor((world.wiring.calendar.epochMs + world.nowMs) / SECOND_MS));
  const answer = reviewUpdate(
    world,
    cordoned(withTaint(node, { ...TO_BE_DELETED, value }), flags, true),
    node,
    REQUESTER,
  );
  if (!answer.admitted) {
    const message = `failed to mark the node as toBeDeleted/unschedulable: ${answer.message}`;
    world.report({ type: "Warning", reason: "ScaleDownFailed", object, message });
    return answer;
  }
  world.cause = world.report({ ...event, object, message: "marked the node as toBeDeleted/unschedulable" });
  world.write(answer.object);
  const pods = podsToMove.map(({ metadata }) => metadata.name).join(",");
  const message = drains
    ? `Scale-down: removing node ${name}, utilization: ${formatUtilization(utilization)}, pods to reschedule: ${pods}`
    : `Scale-down: removing empty node "${name}"`;
  world.report({ ...event, reason: drains ? "ScaleDown" : "ScaleDownEmpty", object: statusRefOf(flags), message });
  deletions.set(world, object, { stage: "tainted", drains });
  world.wakeAt(NAME, object, world.nowMs + flags["node-delete-delay-after-taint"]);
  world.cause = undefined;
  return undefined;
}

interface Removal {
  world: World;
  config: AutoscalerConfig;
  node: Ref;
  drains: boolean;
}

function fail({ world, config, node, drains }: Removal, error: string): void {
  const message = `${drains ? "failed to drain and delete node" : "failed to delete empty node"}: ${error}`;
  world.cause = world.report({ type: "Warning", reason: "ScaleDownFailed", object: node, message });
  deletions.delete(world, node);
  release(world, config.flags, world.store.get<Node>(node)!);
}

function finish({ world, config: { flags, groups }, node, drains }: Removal): void {
  const name = nameOfRef(node);
  const group = groupOfNode(groups, world.store.get<Node>(node)!);
  const event = { type: "Normal", reason: "ScaleDown" } as const;
  world.cause = world.report({ ...event, object: node, message: "nodes removed by cluster autoscaler" });
  const message = drains ? `Scale-down: node ${name} removed with drain` : `Scale-down: empty node ${name} removed`;
  world.report({ ...event, reason: drains ? "ScaleDown" : "ScaleDownEmpty", object: statusRefOf(flags), message });
  removeMachine(world, node);
  if (group && flags["scale-down-delay-type-local"])
    startCooldown(world, flags, "scale-down-delay-after-delete", group);
}

/** The node may have changed since the scan chose it. */
function begin(removal: Removal): void {
  const { world, config, node, drains } = removal;
  const name = nameOfRef(node);
  const scan = new Scan(world, config, "act");
  const { moving, blocks } = getPodsToMove(scan, name, new RemainingPdbTracker(scan));
  if (blocks[0]) fail(removal, `GetPodsToMove for "${name}" returned error: ${blocks[0].message}`);
  else if (!drains && moving.length > 0) fail(removal, `failed to delete empty node "${name}", new pods scheduled`);
  else {
    const pods = scan.snapshot.podsOn(name);
    const evictsDaemons = config.flags[`daemonset-eviction-for-${drains ? "occupied" : "empty"}-nodes`];
    const isEvictedDaemon = (pod: Pod) =>
      isDaemonPod(pod) && (annotationOf(pod, "enable-ds-eviction") ?? String(evictsDaemons)) === "true";
    // DaemonSet pods are neither waited for nor a reason to fail.
    const awaited = pods.flatMap((pod) => (drains && !belongsToNode(pod) ? [refOf(pod)] : [])).sort();
    const evicted = [...awaited, ...pods.filter(isEvictedDaemon).map(refOf).sort()];
    for (const object of evicted) {
      world.report({ type: "Normal", reason: "ScaleDown", object, message: "deleting pod for node scale down" });
    }
    evict(removal, evicted, awaited, world.nowMs + config.flags["max-pod-eviction-time"]);
  }
}

function podStillThere({ world, node }: Removal, ref: Ref): Pod | undefined {
  const pod = world.store.get<Pod>(ref);
  return pod?.spec.nodeName === nameOfRef(node) ? pod : undefined;
}

function evict(removal: Removal, pods: readonly Ref[], awaited: Ref[], givesUpAtMs: number): void {
  const { world, config, node, drains } = removal;
  const longestGraceSeconds = config.flags["max-graceful-termination-sec"] || Number.POSITIVE_INFINITY;
  const refusals = pods.flatMap((pod) => {
    const spec = podStillThere(removal, pod)?.spec;
    if (!spec) return [];
    const gracePeriodSeconds = Math.min(
      spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS,
      longestGraceSeconds,
    );
    const answer = evictPod(world, pod, { gracePeriodSeconds, requester: REQUESTER });
    return answer.evicted ? [] : [{ pod, message: answer.message }];
  });
  if (refusals.length === 0) awaitDeparture(removal, awaited);
  else {
    deletions.set(world, node, { stage: "evicting", drains, refusals, awaited, givesUpAtMs });
    world.wakeAt(NAME, node, world.nowMs + EVICTION_RETRY_MS);
  }
}

function retryEvictions(removal: Removal, { refusals, awaited, givesUpAtMs }: Deletion & { stage: "evicting" }): void {
  const { world, node } = removal;
  const fatal = refusals.filter(({ pod }) => awaited.includes(pod));
  if (world.nowMs < givesUpAtMs)
    evict(
      removal,
      refusals.map(({ pod }) => pod),
      awaited,
      givesUpAtMs,
    );
  else if (fatal.length === 0) awaitDeparture(removal, awaited);
  else {
    const errors = fatal.map(({ pod, message }) => {
      world.report({
        type: "Warning",
        reason: "ScaleDownFailed",
        object: pod,
        message: "failed to delete pod for ScaleDown",
      });
      return `failed to evict pod ${pod.slice("Pod/".length)} within allowed timeout (last error: ${message})`;
    });
    fail(removal, `Failed to drain node /${nameOfRef(node)}, due to following errors: [${errors.join(" ")}]`);
  }
}

function awaitDeparture(removal: Removal, pods: readonly Ref[], deadlineMs?: number): void {
  const { world, config, node, drains } = removal;
  const patienceSeconds = config.flags["max-graceful-termination-sec"] + DEPARTURE_HEADROOM_SECONDS;
  const givesUpAtMs = deadlineMs ?? world.nowMs + patienceSeconds * SECOND_MS;
  const awaited = pods.filter((pod) => podStillThere(removal, pod));
  if (awaited.length === 0) finish(removal);
  else if (world.nowMs >= givesUpAtMs) {
    fail(removal, `Failed to drain node /${nameOfRef(node)}: pods remaining after timeout`);
  } else {
    deletions.set(world, node, { stage: "waiting", drains, awaited, givesUpAtMs });
    world.wakeAt(NAME, node, world.nowMs + DEPARTURE_POLL_MS);
  }
}

export const nodeDeleter = (config: AutoscalerConfig): Component => ({
  name: NAME,
  watches: {
    Node({ ref, after }: Change<Node>, world: World) {
      if (!after) world.cancelTimer(NAME, ref);
    },
  },
  step(node, world) {
    const deletion = deletions.get(world, node);
    if (!deletion) return;
    const removal = { world, config, node, drains: deletion.drains };
    if (deletion.stage === "tainted") begin(removal);
    else if (deletion.stage === "evicting") retryEvictions(removal, deletion);
    else awaitDeparture(removal, deletion.awaited, deletion.givesUpAtMs);
  },
});
