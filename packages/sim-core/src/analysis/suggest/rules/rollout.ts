// Changes to how workloads roll out, and how many replicas they have.

import { kindOfRef, nameOfRef, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import type { DaemonSet, RollingBounds, Workload } from "../../../api/shapes/workloads.ts";
import { HPA } from "../../../autoscaling/horizontal/metrics.ts";
import { autoscalersOf } from "../../../autoscaling/targets.ts";
import { allowanceOf } from "../../../controllers/daemon-set/bounds.ts";
import { nodeStatesOf } from "../../../controllers/daemon-set/node-states.ts";
import { historyOf, revisionFor, revisionHashOf } from "../../../controllers/owned/revisions.ts";
import { valueAt } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { type Patch, type ProposedChange, patching } from "../change.ts";
import { type Cause, distinct, type Incident } from "../incident.ts";

export const namesOf = (workloads: readonly Workload[]): string => listed(workloads.map(refOf).map(nameOfRef));

const STOPS_AT_ONCE = ["updateStrategy", "rollingUpdate", "maxUnavailable"];

function rollingWith(rollingUpdate: RollingBounds, workload: Workload): Patch[] {
  const field = { Deployment: "strategy", DaemonSet: "updateStrategy" }[workload.kind as string];
  return field
    ? [{ target: refOf(workload), merge: { spec: { [field]: { type: "RollingUpdate", rollingUpdate } } } }]
    : [];
}

/** Nodes where no new pod becomes available, such as dead ones, use up what a DaemonSet may update at once. */
function daemonChanges(incident: Incident): ProposedChange[] {
  return incident.causes("maxUnavailable", "maxSurge").flatMap(({ world, workload }) => {
    if (kindOfRef(workload) !== "DaemonSet") return [];
    const set = world.store.get<DaemonSet>(workload)!;
    const states = nodeStatesOf(world, set, revisionHashOf(revisionFor(historyOf(world.store, set), set)!));
    const { field } = allowanceOf(set, states.count("desired"));
    const enough = states.count("inFlight") + 1;
    return patching(
      `Raise the ${field} of ${nameOfRef(workload)} to ${enough}`,
      rollingWith({ [field]: enough }, set),
      "A bad revision reaches that many nodes before its rollout stops.",
    );
  });
}

const hasOldRevision = ({ world: { store }, workload }: Cause): boolean =>
  ["ReplicaSet", "ControllerRevision"].some((kind) => store.childrenOf(workload, kind).length > 1);

function statefulSetChanges(incident: Incident): ProposedChange[] {
  const ordered = incident.workloadsOf(incident.causesOf("OrderedReady"));
  const hasty = incident
    .workloadsViolating("available")
    .filter(({ kind, spec }) => kind === "StatefulSet" && (valueAt(spec, STOPS_AT_ONCE) ?? 1) !== 1);
  return [
    ...patching(
      `Set the podManagementPolicy of ${namesOf(ordered)} to Parallel`,
      ordered.map((set) => ({ target: refOf(set), merge: { spec: { podManagementPolicy: "Parallel" } } })),
      "Pods no longer start in order. The field cannot be changed in place: delete the StatefulSet with --cascade=orphan first.",
    ),
    ...patching(
      `Let ${namesOf(hasty)} update one pod at a time`,
      hasty.map((set) => ({
        target: refOf(set),
        merge: { spec: { updateStrategy: { rollingUpdate: { maxUnavailable: 1 } } } },
      })),
      "A rollout takes longer.",
    ),
  ];
}

export function rolloutChanges(incident: Incident): ProposedChange[] {
  const waiting = incident.causes().filter((cause) => cause.problem !== "drainBlocked" && hasOldRevision(cause));
  const stalled = incident.workloadsOf(waiting);
  const slow = distinct([...stalled, ...incident.workloadsViolating("rolledOut")]).filter(
    ({ kind }) => kind === "Deployment" || kind === "DaemonSet",
  );
  const deployments = slow.filter(({ kind }) => kind === "Deployment");
  const late = deployments.filter((workload) => !incident.lasting.workloads.includes(refOf(workload)));
  const dipping = incident.workloadsViolating("available");
  const pinned = incident.workloadsOf(incident.causes("PodDisruptionBudget"));
  const scalable = distinct([...dipping, ...pinned]).filter(scalesAndRollsOut);
  return [
    ...daemonChanges(incident),
    ...statefulSetChanges(incident),
    ...patching(
      `Let ${namesOf(slow)} stop an old pod before starting a new one`,
      slow.flatMap((workload) => rollingWith({ maxSurge: 0, maxUnavailable: 1 }, workload)),
      "A rollout runs one replica short.",
    ),
    ...patching(
      `Roll ${namesOf(deployments)} out with Recreate`,
      deployments.map((workload) => ({
        target: refOf(workload),
        merge: { spec: { strategy: { type: "Recreate", rollingUpdate: null } } },
      })),
      "Every rollout is an outage.",
    ),
    ...patching(
      `Let ${namesOf(late)} start all its new pods at once`,
      late.flatMap((workload) => rollingWith({ maxSurge: "100%" }, workload)),
      "A rollout needs room for twice the pods.",
    ),
    ...patching(
      `Make ${namesOf(dipping)} start a new pod before stopping an old one`,
      dipping.flatMap((workload) => rollingWith({ maxSurge: 1, maxUnavailable: 0 }, workload)),
      "A rollout needs room for one more pod.",
    ),
    ...patching(
      `Give ${namesOf(scalable)} one more replica`,
      scalable.map((workload) => ({
        target: refOf(workload),
        merge: { spec: { replicas: workload.spec.replicas + 1 } },
      })),
      scalable.some((workload) => autoscalersOf(incident.world, HPA, refOf(workload)).length > 0)
        ? "An HPA also sets the count, and each apply of the manifest undoes that."
        : undefined,
    ),
  ];
}
