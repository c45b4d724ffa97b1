// What the pods that move may have, so that each starts once it has a node, stays until it is evicted, and then goes.

import { isActive, isTerminating } from "../../../api/pod/state.ts";
import { isMirrorPod } from "../../../api/pod/traits.ts";
import type { Ref } from "../../../api/ref.ts";
import { refOf } from "../../../api/ref.ts";
import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import type { Node, Taint } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { claimRefsOf } from "../../../api/storage/claims.ts";
import { isTolerated, tolerates } from "../../../api/taints.ts";
import {
  NOT_READY_TAINT,
  RUN_FOR_ANNOTATION,
  UNREACHABLE_TAINT,
  UNSCHEDULABLE_TAINT,
} from "../../../api/well-known.ts";
import { staysThroughDrain } from "../../../controllers/disruption/drain.ts";
import { isExclusive } from "../../../controllers/volumes/attachments.ts";
import type { World } from "../../../engine/world.ts";
import { TO_BE_DELETED } from "../../../provisioning/cluster-autoscaler/taints-and-annotations.ts";
import type { Scenario } from "../../../scenario/scenario.ts";
import { claimsOf, volumeOf } from "../../../scheduler/plugins/volumes/claims.ts";
import { groupBy } from "../../../support/collections.ts";
import { hasText } from "../../../support/walk.ts";
import { antiAffinityOf, hardSpreadsOf, podAffinityOf, volumeAffinitiesOf } from "../../pod-rules.ts";
import { demand, forbid } from "./conditions.ts";
import type { Mover } from "./movers.ts";
import type { Plan } from "./plan.ts";

const FIELDS = new Set(
  [
    // They decide where it fits, which `room.ts` counts.
    "containers initContainers resources overhead volumes nodeSelector affinity tolerations topologySpreadConstraints",
    "hostNetwork nodeName",
    // They act alike on every node, so the trial runs show their effect.
    "schedulerName serviceAccountName serviceAccount automountServiceAccountToken imagePullSecrets readinessGates",
    "runtimeClassName restartPolicy terminationGracePeriodSeconds securityContext os",
    // They matter only to a pod that finds no node.
    "priorityClassName priority preemptionPolicy",
    // Nothing that is simulated reads them.
    "dnsPolicy dnsConfig enableServiceLinks hostname subdomain hostAliases setHostnameAsFQDN shareProcessNamespace",
    "hostPID hostIPC hostUsers",
  ].flatMap((line) => line.split(" ")),
);

const VOLUME_FIELDS = new Set(
  "name persistentVolumeClaim emptyDir configMap secret projected downwardAPI hostPath image nfs".split(" "),
);

const fieldOutside = (allowed: ReadonlySet<string>, value: object) =>
  Object.entries(value).find(([field, given]) => given !== undefined && !allowed.has(field))?.[0];

const staysDespite = ({ spec }: Pod, taint: Taint) => {
  const toleration = spec.tolerations?.find((candidate) => tolerates(candidate, taint));
  return toleration && toleration.tolerationSeconds === undefined;
};

function checkLifetime({ ref }: Mover, pod: Pod, evicting: readonly Taint[]): void {
  const { finalizers, annotations } = pod.metadata;
  demand(
    "pod-lifetime",
    !finalizers?.length && annotations?.[RUN_FOR_ANNOTATION] === undefined,
    `the pods of ${ref} have finalizers, or exit by themselves`,
  );
  forbid(
    "pod-lifetime",
    evicting.find((taint) => isTolerated(taint, pod.spec.tolerations) && !staysDespite(pod, taint)),
    ({ key }) => `the pods of ${ref} tolerate the taint ${key} only for a time`,
  );
}

/**
 * A volume that is bound has its place. One that a single node holds at a time is free by the time its pod needs it only
 * if that is the namesake of its one user, which is gone by then.
 */
function checkVolumes({ ref, after, change }: Mover, pod: Pod, start: World, users: ReadonlyMap<Ref, unknown[]>): void {
  for (const volume of pod.spec.volumes ?? [])
    forbid(
      "volume",
      fieldOutside(VOLUME_FIELDS, volume),
      (source) => `the pods of ${ref} have a volume of type ${source}`,
    );
  for (const { name, claim } of claimsOf(pod, start.store)) {
    demand(
      "volume",
      claim?.status?.phase === "Bound" && !isTerminating(claim) && volumeOf(claim, start.store),
      `the claim ${name} of ${ref} is not bound at the start`,
    );
    const isShared = !isExclusive(start, claim) && !claim.spec.accessModes?.includes("ReadWriteOncePod");
    const isOwn = after.kind === "StatefulSet" && change?.what !== "replicas" && users.get(refOf(claim))!.length === 1;
    demand("volume", isShared || isOwn, `pods of ${ref} may wait for one another's hold on the claim ${name}`);
  }
}

/** By claim, the pods that use it, each name once. */
function claimUsers(pods: readonly Pod[]) {
  const uses = new Map(pods.flatMap((pod) => claimRefsOf(pod).map((claim) => [`${claim} ${refOf(pod)}`, claim])));
  return groupBy(uses.values(), (claim) => claim);
}

const PLACE_LABEL = /^topology\.kubernetes\.io\//;

/** From 1.35 a pod gets its node's zone as a label, so what such a selector matches would depend on chance. */
function checkSelectors({ expect }: Scenario, { store }: World, pods: readonly Pod[]): void {
  const rules = pods.flatMap((pod) => [...antiAffinityOf(pod), ...podAffinityOf(pod), ...hardSpreadsOf(pod)]);
  const selectors = [
    ...rules.map(({ labelSelector, matchLabelKeys }) => [labelSelector, matchLabelKeys]),
    ...store.list<PodDisruptionBudget>("PodDisruptionBudget").map(({ spec }) => spec.selector),
    ...expect.map(({ args }) => args.target),
  ];
  demand("place-selector", !hasText(selectors, PLACE_LABEL), "a selector picks pods by the zone that they are in");
}

const NAMES_A_NODE = /^(?:kubernetes\.io\/hostname|metadata\.name)$/;

export const podsThatStay = ({ emptied }: Plan, { store }: World): Pod[] =>
  [...emptied].flatMap((node) => store.podsOn(node)).filter((pod) => isActive(pod) && staysThroughDrain(pod));

const CORDON: Taint = { key: UNSCHEDULABLE_TAINT, effect: "NoSchedule" };

/** For a node that goes down or is removed once it is drained: no pod may have come back to it by then. */
export function checkKeptOffCordons(movers: readonly Mover[]): void {
  const comesBack = ({ spec }: Pod) => [CORDON, TO_BE_DELETED].some((taint) => isTolerated(taint, spec.tolerations));
  forbid(
    "cordon",
    movers.find(({ forms }) => forms.some(comesBack)),
    ({ ref }) => `the pods of ${ref} tolerate a cordon, so they may be on a node when it goes`,
  );
}

function checkUpgrade(plan: Plan, start: World, forms: readonly Pod[]): void {
  const staying = podsThatStay(plan, start);
  const outages = [NOT_READY_TAINT, UNREACHABLE_TAINT].map((key): Taint => ({ key, effect: "NoExecute" }));
  forbid(
    "outage",
    staying.find((pod) => !isMirrorPod(pod) && !outages.every((taint) => staysDespite(pod, taint))),
    (pod) => `${refOf(pod)} may be evicted while its node is down`,
  );
  if (!plan.upgrade!.surges) return;
  // Otherwise a new node is as good as the one that it replaces.
  demand(
    "surge",
    staying.length + start.store.count("DaemonSet") === 0,
    "evicted pods may reach a surge node before its DaemonSet pods do",
  );
  const rules = forms.map((pod) => [
    pod.spec.nodeSelector,
    pod.spec.affinity?.nodeAffinity,
    volumeAffinitiesOf(start.store, pod),
  ]);
  demand("surge", !hasText(rules, NAMES_A_NODE), "a pod or a volume names a node, and surge nodes have new names");
}

export function checkPods(scenario: Scenario, plan: Plan, start: World, movers: readonly Mover[]): void {
  const forms = movers.flatMap((mover) => mover.forms);
  const everyPod = [...start.store.list<Pod>("Pod").filter(isActive), ...forms];
  const users = claimUsers(everyPod);
  const taints = start.store.list<Node>("Node").flatMap(({ spec }) => spec.taints ?? []);
  const evicting = taints.filter(({ effect }) => effect === "NoExecute");
  for (const mover of movers) {
    for (const pod of [...mover.originals, ...mover.forms]) {
      forbid("pod-field", fieldOutside(FIELDS, pod.spec), (field) => `the pods of ${mover.ref} set ${field}`);
      checkLifetime(mover, pod, evicting);
      checkVolumes(mover, pod, start, users);
    }
  }
  forbid(
    "pod-lifetime",
    [...plan.emptied].flatMap((node) => start.store.podsOn(node)).find(({ metadata }) => metadata.finalizers?.length),
    (pod) => `${refOf(pod)} has finalizers`,
  );
  checkSelectors(scenario, start, everyPod);
  if (plan.upgrade) checkUpgrade(plan, start, forms);
}
