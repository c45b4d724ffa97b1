// A stand-in for every node's kubelet: bound pods start, exit and stop, as their annotations and the settings say.

import { isReady } from "@simsched/core/api/conditions";
import { holdsNode, isFinished, isTerminating } from "@simsched/core/api/pod/state";
import type { Pod } from "@simsched/core/api/shapes/pod";
import {
  chooseShutdownMs,
  exitCodeOf,
  isNeverReady,
  startupOf,
  statedRunTime,
} from "@simsched/core/controllers/kubelet/behaviour";
import type { ClusterSettings } from "@simsched/core/controllers/settings";
import { replayChooser } from "@simsched/core/engine/choices/chooser";
import { type Api, objectPath, STRATEGIC_MERGE } from "../api-client.ts";
import type { Chores } from "./chores.ts";
import { hasItsVolumes } from "./csi-driver.ts";
import type { Mirror } from "./mirror.ts";

const EXIT_CODE_OF_SIGTERM = 143;
const SHORTEST_TIMES = replayChooser([], 0);

const now = () => new Date().toISOString();
const readiness = (holds: boolean) => [{ type: "Ready", status: holds ? "True" : "False", lastTransitionTime: now() }];

function exited({ spec }: Pod, exitCode: number) {
  const state = { terminated: { exitCode, finishedAt: now() } };
  return {
    phase: exitCode === 0 ? "Succeeded" : "Failed",
    conditions: readiness(false),
    containerStatuses: spec.containers.map(({ name, image }) => ({ name, image, state })),
  };
}

export function tendPods(api: Api, mirror: Mirror, chores: Chores, settings: ClusterSettings): void {
  for (const pod of mirror.list<Pod>("Pod")) {
    const { uid } = pod.metadata;
    const report = (status: object) =>
      api("PATCH", `${objectPath(pod)}/status`, { metadata: { uid }, status }, STRATEGIC_MERGE);
    if (pod.spec.nodeName === undefined) continue;

    if (isTerminating(pod)) {
      for (const step of ["run", "ready", "exit"]) chores.cancel(`${step} ${uid}`);
      chores.once(`stop ${uid}`, isFinished(pod) ? 0 : chooseShutdownMs(SHORTEST_TIMES, pod, settings), async () => {
        if (!isFinished(pod)) await report(exited(pod, EXIT_CODE_OF_SIGTERM));
        await api("DELETE", objectPath(pod), { gracePeriodSeconds: 0, preconditions: { uid } });
      });
    } else if (pod.status.phase === "Pending" && hasItsVolumes(pod, mirror)) {
      const [startTime, { runningMs, readyMs }] = [now(), startupOf(pod, settings)];
      const running = (ready: boolean) => report({ phase: "Running", startTime, conditions: readiness(ready) });
      if (runningMs < readyMs) chores.once(`run ${uid}`, runningMs, () => running(false));
      if (!isNeverReady(pod)) chores.once(`ready ${uid}`, readyMs, () => running(true));
    } else if (holdsNode(pod) && isReady(pod)) {
      const runMs = statedRunTime(pod, settings)?.leastMs;
      if (runMs !== undefined) chores.once(`exit ${uid}`, runMs, () => report(exited(pod, exitCodeOf(pod))));
    }
  }
}
