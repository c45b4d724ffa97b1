// Why pods that have a node do not become Ready.

import { isReady } from "../../api/conditions.ts";
import { holdsNode, isFinished, isTerminating } from "../../api/pod/state.ts";
import { controllerOf, controllerRefOf, kindOfRef, nodeRef, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import { formatTaint } from "../../api/taints.ts";
import { RUN_FOR_ANNOTATION, STARTUP_ANNOTATION } from "../../api/well-known.ts";
import { isDaemonSetPod, templatePathOf, traitsOf } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { CauseKind } from "../../engine/causes.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { refusalOf } from "../../engine/refused-requests.ts";
import { suspectsAmong } from "../../engine/suspects.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import { formatDuration } from "../../support/duration.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { counted, foldedNames } from "../../support/phrases.ts";
import { FINALIZER_CONTROLLER, isHeldByFinalizers } from "../finalizers/held.ts";
import { hasKubelet } from "../nodes/liveness.ts";
import { evictionHold } from "../nodes/outage-taints.ts";
import { firstToRunOut, TAINT_EVICTION } from "../nodes/taint-eviction.ts";
import { podGroups } from "../operators/pod-group.ts";
import { podsByOrdinal } from "../stateful-set/pods-and-claims.ts";
import { isNeverReady, restartsOnExit } from "./behaviour.ts";
import { startFailureOf } from "./failing-starts.ts";
import { isHeldByGate, KUBELET } from "./lifecycle.ts";
import { earliestStartupOf } from "./manifest-timings.ts";
import { isAwaitingObjects } from "./missing-objects.ts";
import { unpassedGatesOf } from "./readiness-gates.ts";

interface Fault {
  rule: string;
  kind: CauseKind;
  /** The field behind it, from the pod's root. */
  field?: FieldPath;
  explain(pods: string, nodes: ReadonlySet<string>): string;
  details?(world: World, pod: Pod): string[];
}

const areDown = (nodes: ReadonlySet<string>) => `${foldedNames(nodes)} ${nodes.size > 1 ? "are" : "is"} down`;

const DOWN: Fault = {
  rule: "NodeNotReady",
  kind: "NodeNotReady",
  explain: (pods, nodes) => `${pods} cannot become Ready while ${areDown(nodes)}.`,
  details(world, pod) {
    const node = world.store.get<Node>(nodeRef(pod.spec.nodeName!));
    const hold = node && evictionHold(world, node);
    if (hold) return [hold];
    const { taint, seconds } = (node && firstToRunOut(pod, node)) ?? {};
    if (!taint) return ["No eviction is due."];
    const tolerance = `It tolerates the taint ${formatTaint(taint)}`;
    if (seconds === undefined) return [`${tolerance} with no tolerationSeconds, so it is never evicted.`];
    const dueAtMs = world.timerOf(TAINT_EVICTION, refOf(pod));
    const due = dueAtMs === undefined ? "" : `, so it is evicted at ${formatDuration(dueAtMs)}`;
    return [`${tolerance} for ${seconds}s (tolerationSeconds)${due}.`];
  },
  field: ["spec", "tolerations"],
};
const STUCK_TERMINATING: Fault = {
  rule: "NodeNotReady",
  kind: "NodeNotReady",
  explain: (pods, nodes) =>
    `${pods} cannot finish terminating while ${areDown(nodes)}, and the name is not free for a replacement until then.`,
  details: () => ["Deleting the node, or tainting it node.kubernetes.io/out-of-service:NoExecute, frees the name."],
};
const HELD: Fault = {
  rule: "finalizers",
  kind: "Finalizers",
  field: ["metadata", "finalizers"],
  explain: (pods) => `${pods} cannot finish terminating, and the name is not free for a replacement until then.`,
  details: (_, pod) => pod.metadata.finalizers!.map((name) => `Nothing removes the finalizer ${name}.`),
};
const GATED: Fault = {
  rule: "ReadinessGatesNotReady",
  kind: "ReadinessGates",
  explain: (pods) => `The input shows ${pods} waiting for a readiness gate, and nothing says when that ends.`,
  details: (_, pod) => unpassedGatesOf(pod).map((gate) => `The condition ${gate} is not True.`),
};
const NEVER_READY: Fault = {
  rule: STARTUP_ANNOTATION,
  kind: "NeverReady",
  field: ["metadata", "annotations", STARTUP_ANNOTATION],
  explain: (pods) => `${pods} will never be Ready: ${STARTUP_ANNOTATION} is "never".`,
};
const NEVER_STARTS: Fault = {
  rule: "PodInitializing",
  kind: "NeverReady",
  explain: (pods) => `${pods} will never start: an init container or a postStart hook sleeps for ever.`,
};
const CRASHING: Fault = {
  rule: "CrashLoopBackOff",
  kind: "CrashLoopBackOff",
  field: ["metadata", "annotations", RUN_FOR_ANNOTATION],
  explain: (pods) => `${pods} will keep restarting: the containers exit, and restartPolicy starts them again.`,
};
const FAILING_IN_INPUT: Fault = {
  rule: "ContainersNotReady",
  kind: "NeverReady",
  explain: (pods) => `The input shows ${pods} failing to start, and nothing says when that ends.`,
  details: (_, pod) => [`A container is in ${startFailureOf(pod)}.`],
};

const UNREADY_IN_INPUT: Fault = {
  rule: "ContainersNotReady",
  kind: "NeverReady",
  explain: (pods) => `The input shows ${pods} running but not Ready, and nothing says when that ends.`,
};

function isAwaitedByStatefulSet({ store }: World, pod: Pod): boolean {
  const set = controllerOf(pod)?.kind === "StatefulSet" ? store.get<StatefulSet>(controllerRefOf(pod)!) : undefined;
  return set !== undefined && !isTerminating(set) && podsByOrdinal(store, set).wanted.includes(pod);
}

const keepsItsName = (world: World, pod: Pod) =>
  traitsOf(pod)?.hasStableNames || podGroups.get(world, controllerRefOf(pod) ?? "") !== undefined;

function faultOf(world: World, pod: Pod): Fault | undefined {
  if (isHeldByFinalizers(pod))
    return isAwaitedByStatefulSet(world, pod) && !refusalOf(world, FINALIZER_CONTROLLER, refOf(pod)) ? HELD : undefined;
  if (!holdsNode(pod) || (isReady(pod) && !isTerminating(pod))) return undefined;
  const ref = refOf(pod);
  const isDown = !hasKubelet(world, ref, pod.spec.nodeName!);
  // Other controllers have replaced a terminating pod already.
  if (isTerminating(pod)) return isDown && keepsItsName(world, pod) ? STUCK_TERMINATING : undefined;
  // A daemon is wanted only for the sake of its node.
  if (isDown) return isDaemonSetPod(pod) ? undefined : DOWN;
  if (!Number.isFinite(earliestStartupOf(pod.spec).runningMs)) return NEVER_STARTS;
  if (pod.status.phase === "Pending") return startFailureOf(pod) ? FAILING_IN_INPUT : undefined;
  if (world.timerOf(KUBELET, ref) !== undefined) return undefined;
  if (isAwaitingObjects(world, ref)) return undefined;
  if (isHeldByGate(pod)) return GATED;
  if (isNeverReady(pod)) return NEVER_READY;
  return pod.metadata.annotations?.[RUN_FOR_ANNOTATION] && restartsOnExit(pod) ? CRASHING : UNREADY_IN_INPUT;
}

const podsNotServing = suspectsAmong<Pod>(
  "Pod",
  [],
  (_world, pod) => !isTerminating(pod) && (isReady(pod) || isFinished(pod)),
);

export function notReadyBlockers(world: World): Blocker[] {
  const byFault = groupBy(podsNotServing(world), (pod) => faultOf(world, pod));
  return [...byFault].flatMap(([fault, faulty]) => {
    if (!fault) return [];
    return [...groupBy(faulty, (pod) => workloadOf(world.store, pod))].map(([workload, pods]): Blocker => {
      const nodes = new Set(pods.map((pod) => pod.spec.nodeName!));
      return {
        workload,
        problem: "notReady",
        summary: fault.explain(counted(pods.length, "pod"), nodes),
        details: fault.details?.(world, pods[0]!).map((line) => [line]),
        rules: [fault.rule],
        kinds: [fault.kind],
        fields: fault.field
          ? [{ object: workload, path: [...templatePathOf(kindOfRef(workload)), ...fault.field] }]
          : [],
        downNodes: fault.kind === "NodeNotReady" ? [...nodes] : [],
        pods: pods.map(refOf),
      };
    });
  });
}
