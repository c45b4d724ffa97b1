// Kueue is not simulated, so it is not known whether, or when, what waits in one of its queues gets to run.

import { controllerOf, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Job } from "../api/shapes/workloads.ts";
import { isWorkload, templateOf } from "../api/workload.ts";
import type { Change, Component } from "../engine/component.ts";
import { giveNotice, type Notice } from "../engine/notices.ts";
import { workloadOf } from "../engine/ownership.ts";
import { isJobFinished } from "./job/job-state.ts";

const QUEUE_LABEL = "kueue.x-k8s.io/queue-name";

function queueOf(object: KubeObject): string | undefined {
  const own = object.metadata.labels?.[QUEUE_LABEL] ?? object.metadata.annotations?.[QUEUE_LABEL];
  return own ?? (isWorkload(object) ? templateOf(object).metadata?.labels?.[QUEUE_LABEL] : undefined);
}

export function noticesOnQueued(object: KubeObject, queue = queueOf(object)): Notice[] {
  if (queue === undefined) return [];
  const ref = refOf(object);
  const message = `${ref} goes through Kueue's queue ${queue}, which is not simulated. Kueue decides whether and when its pods start.`;
  return [
    { kind: "unmodelled", id: `kueue/${queue}`, object: ref, message, impact: { effect: "change", workload: ref } },
  ];
}

/** A LocalQueue named `default` takes the Jobs of its namespace that name no queue. */
export const isDefaultQueue = ({ apiVersion, kind, metadata }: KubeObject): boolean =>
  kind === "LocalQueue" && metadata.name === "default" && apiVersion.startsWith("kueue.x-k8s.io/");

const queuedJobs: Component = {
  name: "queued-jobs",
  activatedBy: "Job",
  watches: {
    Job({ before, after }: Change<Job>, world) {
      if (before || !after || isJobFinished(after) || (world.isLoading && !after.spec.suspend)) return;
      const fallback = world.withoutFootprint(() =>
        world.store.find("LocalQueue", after.metadata.namespace, "default"),
      );
      const queue = queueOf(after) ?? (fallback && isDefaultQueue(fallback) ? "default" : undefined);
      for (const notice of noticesOnQueued(after, queue)) giveNotice(world, notice);
    },
  },
};

/** Kueue admits a Job as a whole, and other workloads pod by pod. */
const queuedPods: Component = {
  name: "queued-pods",
  watches: {
    Pod({ before, after }: Change<Pod>, world) {
      if (before || !after || controllerOf(after)?.kind === "Job" || (world.isLoading && after.spec.nodeName)) return;
      const workload = world.withoutFootprint(() => world.store.get(workloadOf(world.store, after))) ?? after;
      for (const notice of noticesOnQueued(workload, queueOf(after) ?? queueOf(workload))) giveNotice(world, notice);
    },
  },
};

/** `objects` are all that the run is given. Most have no queue, which spares a look at every pod. */
export const queueWatchers = (objects: readonly KubeObject[]): Component[] =>
  objects.some((object) => queueOf(object) !== undefined) ? [queuedJobs, queuedPods] : [queuedJobs];
