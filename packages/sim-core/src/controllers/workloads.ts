import type { Component } from "../engine/component.ts";
import { standInController } from "./bootstrap/stand-in.ts";
import { daemonSetController } from "./daemon-set/daemon-set.ts";
import { deploymentController } from "./deployment/deployment.ts";
import { progressDeadline } from "./deployment/status.ts";
import { cronJobController } from "./job/cron-job.ts";
import { jobController, jobExpiry } from "./job/job.ts";
import { garbageCollector } from "./owned/garbage-collector.ts";
import { orphans } from "./owned/orphans.ts";
import { refusals } from "./owned/refusals.ts";
import { replicaSetController } from "./replica-set/replica-set.ts";
import { statefulSetController } from "./stateful-set/stateful-set.ts";

/** A resized ReplicaSet wakes its own controller first, which is usually the quicker one in a real cluster too. */
export const workloadComponents = (): Component[] => [
  replicaSetController,
  deploymentController,
  progressDeadline,
  statefulSetController,
  daemonSetController,
  jobController,
  jobExpiry,
  cronJobController,
  standInController,
  orphans,
  garbageCollector,
  refusals,
];
