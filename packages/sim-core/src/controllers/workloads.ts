import type { Component } from "../engine/component.ts";
import { deploymentController } from "./deployment/deployment.ts";
import { progressDeadline } from "./deployment/status.ts";
import { garbageCollector } from "./owned/garbage-collector.ts";
import { refusals } from "./owned/refusals.ts";
import { replicaSetController } from "./replica-set/replica-set.ts";
import { statefulSetController } from "./stateful-set/stateful-set.ts";

export const workloadComponents = (): Component[] => [
  deploymentController,
  progressDeadline,
  replicaSetController,
  statefulSetController,
  garbageCollector,
  refusals,
];
