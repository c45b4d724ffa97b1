import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { RUN_FOR_ANNOTATION } from "../../../api/well-known.ts";
import { isJobPod, restartsOnExit } from "../../../controllers/kubelet/behaviour.ts";
import { startFailureOf } from "../../../controllers/kubelet/failing-starts.ts";
import { sumOf } from "../../../support/collections.ts";
import { MINUTE_MS } from "../../../support/duration.ts";
import { counted } from "../../../support/phrases.ts";
import { type Cycle, isInScope } from "../cycle.ts";
import type { ArgsOf } from "../policy.ts";

const LONGEST_BACKOFF_MS = 5 * MINUTE_MS;
/** The kubelet's back-off reaches its longest after this many. */
const QUICK_RESTARTS = 6;

const crashesInInput = (pod: Pod) => startFailureOf(pod) === "CrashLoopBackOff";

/** Only a Job's restarts are played, so the counts of these stand still. */
const keepsCrashing = (pod: Pod) =>
  crashesInInput(pod) ||
  (!isJobPod(pod) && pod.metadata.annotations?.[RUN_FOR_ANNOTATION] !== undefined && restartsOnExit(pod));

export function removePodsHavingTooManyRestarts(cycle: Cycle, args: ArgsOf<"RemovePodsHavingTooManyRestarts">): void {
  const { podRestartThreshold: most, includingInitContainers, states = [] } = args;
  const statusesOf = ({ status: { containerStatuses = [], initContainerStatuses = [] } }: Pod) =>
    includingInitContainers ? [...containerStatuses, ...initContainerStatuses] : containerStatuses;
  const restartsOf = (pod: Pod) => sumOf(statusesOf(pod), ({ restartCount = 0 }) => restartCount);
  const isInState = (pod: Pod) =>
    states.length === 0 ||
    [pod.status.phase, ...statusesOf(pod).map(({ state }) => state?.waiting?.reason)].some((state) =>
      states.includes(state ?? ""),
    );
  const isOver = (pod: Pod) => restartsOf(pod) >= most && isInState(pod);
  const candidates = cycle.nodes
    .flatMap((node) => cycle.view.podsOn(node))
    .filter(
      (pod) =>
        (isOver(pod) || keepsCrashing(pod)) &&
        isInScope(pod, args) &&
        cycle.isEvictable(pod) &&
        cycle.passesNodeFit(pod),
    );

  for (const pod of candidates.filter((one) => !isOver(one))) {
    const eachLeft = Math.floor(
      (most - restartsOf(pod)) / (pod.spec.containers.length + (pod.spec.initContainers?.length ?? 0)),
    );
    const message = `${refOf(pod)} keeps crashing, and the descheduler would evict it at ${counted(most, "restart")}. Here they are not counted.`;
    cycle.doubt(pod, message, Math.max(0, eachLeft - QUICK_RESTARTS) * LONGEST_BACKOFF_MS, crashesInInput(pod));
  }
  for (const pod of cycle.nodeByNode(candidates.filter(isOver), (one) => [-restartsOf(one)]))
    cycle.evict(pod, `It has had ${counted(restartsOf(pod), "restart")}, and the threshold is ${most}.`);
}
