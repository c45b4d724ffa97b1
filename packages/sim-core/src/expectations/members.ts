// The pods that a target has now, and how many it should have.
import { desiredPods } from "../controllers/rollout-state.ts";
import { topWorkloads, workloadOf } from "../engine/ownership.ts";
import type { World } from "../engine/world.ts";
import { countOf, sumOf } from "../objects/collections.ts";
import { isActive } from "../objects/pod-state.ts";
import { kindOfRef, type Ref, refOf } from "../objects/ref.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { isPod, isWorkload, WORKLOAD_KINDS } from "../objects/workload.ts";
import { owedReplacements } from "./replacements.ts";
import { covers, describeTarget, names, type Target } from "./target.ts";

export interface Members {
  subject: string;
  /** Neither finished nor terminating. */
  pods: Pod[];
  wanted: number;
  /** Nothing by that name or with those labels is left, which is not the same as being scaled to zero. */
  isGone: boolean;
}

const isBuiltIn = (workload: Ref): boolean => (WORKLOAD_KINDS as readonly string[]).includes(kindOfRef(workload));

/** Its owner is an operator's kind, so only its pods tell how many there should be. */
export const isCustomOwner = (workload: Ref): boolean => !isBuiltIn(workload) && kindOfRef(workload) !== "Pod";

function membersOfRef({ store }: World, ref: Ref): Members {
  const object = store.get(ref);
  const pods = (object && isPod(object) ? [object] : store.podsOf(ref)).filter(isActive);
  const wanted = object && isWorkload(object) ? desiredPods(store, object) : pods.length;
  return {
    subject: ref,
    pods,
    wanted: ref.startsWith("Pod/") ? 1 : wanted,
    isGone: !object && pods.length === 0 && isBuiltIn(ref),
  };
}

/** `subject` is one of `subjectsOf`. */
export function membersOf(target: Target, subject: string, world: World): Members {
  if (target.by === "ref" || target.by === "all") return membersOfRef(world, subject);
  const { store } = world;
  const pods = store.list<Pod>("Pod").filter((pod) => isActive(pod) && covers(target, pod, world));
  if (target.by === "evicted") {
    const stillOwed = ({ workload, count }: { workload: Ref; count: number }) => {
      const members = membersOfRef(world, workload);
      return Math.min(count, Math.max(0, members.wanted - members.pods.length));
    };
    return { subject, pods, wanted: pods.length + sumOf(owedReplacements(world), stillOwed), isGone: false };
  }
  const workloads = topWorkloads(store).filter((workload) => names(target, workload));
  const undeclared = countOf(pods, (pod) => !isBuiltIn(workloadOf(store, pod)));
  const declared = sumOf(workloads, (workload) => desiredPods(store, workload)) + undeclared;
  return {
    subject,
    pods,
    wanted: workloads.length > 0 ? declared : pods.length,
    isGone: workloads.length + pods.length === 0,
  };
}

export const runsToCompletion = (workload: Ref): boolean => /^(?:Cron)?Job\//.test(workload);

/** Under `all`, the workloads that are meant to keep running. */
export function subjectsOf(target: Target, world: World): string[] {
  if (target.by !== "all") return [describeTarget(target)];
  const { store } = world;
  const lasting = store.list<Pod>("Pod").filter((pod) => isActive(pod) && pod.spec.restartPolicy === "Always");
  const operators = [...new Set(lasting.map((pod) => workloadOf(store, pod)))].filter(isCustomOwner);
  return [...topWorkloads(store).map(refOf), ...operators].filter((ref) => !runsToCompletion(ref)).sort();
}
