// Changes to how workloads roll out, and how many replicas they have.

import { nameOfRef, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import type { RollingBounds, Workload } from "../../../api/shapes/workloads.ts";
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
