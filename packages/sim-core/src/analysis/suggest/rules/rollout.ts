// Changes to how workloads roll out, and how many replicas they have.

import { kindOfRef, nameOfRef, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import type { DaemonSet, RollingBounds, Workload } from "../../../api/shapes/workloads.ts";
import { allowanceOf } from "../../../controllers/daemon-set/bounds.ts";
import { nodeStatesOf } from "../../../controllers/daemon-set/node-states.ts";
import { historyOf, revisionFor, revisionHashOf } from "../../../controllers/owned/revisions.ts";
import { listed } from "../../../support/phrases.ts";
import { type Patch, type ProposedChange, patching } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";

export const namesOf = (workloads: readonly Workload[]): string => listed(workloads.map(refOf).map(nameOfRef));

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

export function rolloutChanges(incident: Incident): ProposedChange[] {
  const stalled = incident.workloadsOf(incident.causes().filter(({ problem }) => problem !== "drainBlocked"));
  const slow = distinct([...stalled, ...incident.workloadsViolating("rolledOut")]).filter(
    ({ kind }) => kind === "Deployment" || kind === "DaemonSet",
  );
  const deployments = slow.filter(({ kind }) => kind === "Deployment");
  const dipping = incident.workloadsViolating("available");
  const pinned = incident.workloadsOf(incident.causes("PodDisruptionBudget"));
  const scalable = distinct([...dipping, ...pinned]).filter(scalesAndRollsOut);
  return [
    ...daemonChanges(incident),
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
    ),
  ];
}
