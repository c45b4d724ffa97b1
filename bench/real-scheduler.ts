// Times the real kube-scheduler. Nodes and pods exist before it starts, so only scheduling and binding count.
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { type ControlPlane, startControlPlane } from "../test/conformance/control-plane.ts";
import { type Fill, objectsOf } from "./loads/fill.ts";
import { numbered } from "./loads/load.ts";

const REQUESTS_AT_ONCE = 100;
const POLL_MS = 500;
const LONGEST_STALL_MS = 120_000;
const SCHEDULED = 'scheduler_schedule_attempts_total{profile="default-scheduler",result="scheduled"}';

async function createAll(plane: ControlPlane, objects: readonly KubeObject[]): Promise<void> {
  for (let start = 0; start < objects.length; start += REQUESTS_AT_ONCE) {
    await Promise.all(objects.slice(start, start + REQUESTS_AT_ONCE).map(plane.create));
  }
}

/** The pods have their ReplicaSets, because the scheduler spreads the pods of one by default. */
async function populate(plane: ControlPlane, fill: Fill): Promise<void> {
  const { nodes, deployments } = objectsOf(fill);
  await createAll(plane, nodes);
  for (const deployment of deployments) {
    const { replicas, template } = deployment.spec;
    const { apiVersion, kind, metadata } = await plane.create<KubeObject>({ ...deployment, kind: "ReplicaSet" });
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
    const pods = numbered(replicas, (number) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { ...template.metadata, name: `${metadata.name}-${number}`, ownerReferences },
      spec: template.spec,
    }));
    await createAll(plane, pods);
  }
}

async function untilScheduled(plane: ControlPlane, pods: number): Promise<void> {
  let progress = { scheduled: 0, atMs: performance.now() };
  while (progress.scheduled < pods) {
    await sleep(POLL_MS);
    const scheduled = (await plane.schedulerMetrics()).get(SCHEDULED) ?? 0;
    if (scheduled > progress.scheduled) progress = { scheduled, atMs: performance.now() };
    else if (performance.now() - progress.atMs > LONGEST_STALL_MS) {
      throw new Error(`kube-scheduler stopped after ${scheduled} of ${pods} pods`);
    }
  }
}

/** Gives milliseconds. */
export async function timeRealScheduler(fill: Fill): Promise<number> {
  const plane = await startControlPlane({ holdScheduler: true });
  try {
    await populate(plane, fill);
    await plane.startScheduler();
    const startedAtMs = performance.now();
    await untilScheduled(plane, fill.pods);
    return performance.now() - startedAtMs;
  } finally {
    plane.stop();
  }
}
