// Would the pods of these nodes have a place without them?

import { type Ref, refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { podsToMove } from "../pods.ts";
import { failureMessage, reasonOf } from "../provisioning/misfit-words.ts";
import { type Plan, simulate } from "../scheduling/simulate.ts";
import type { Candidate, Obstacle, Survey } from "./survey.ts";

export interface Trial extends Plan {
  /** Set when a pod that runs now would have no place. */
  obstacle: Obstacle | undefined;
}

function unplaced(pod: Ref, text: string, message: string): Obstacle {
  return {
    rule: "NoPlaceToMovePods",
    pod,
    text: `${pod} ${text}`,
    message: `Not all pods would schedule, ${pod.slice("Pod/".length)} => ${message}`,
  };
}

function obstacleIn({ failures, existing }: Plan, moving: ReadonlySet<Pod>): Obstacle | undefined {
  for (const [pod, misfits] of failures) {
    if (!pod.spec.nodeName) continue;
    const reasons = [...misfits].map(([template, misfit]) => `in ${template.name}, ${reasonOf(misfit, template).text}`);
    return unplaced(
      refOf(pod),
      ["would have no place", reasons.join("; ")].filter(Boolean).join(": "),
      failureMessage(misfits),
    );
  }
  for (const { state, pods } of existing) {
    const pod = state.isInitialized ? undefined : pods.find((one) => moving.has(one));
    if (pod)
      return {
        ...unplaced(
          refOf(pod),
          `would go to ${state.name}, which is not initialized`,
          `would schedule against uninitialized node/${state.name}`,
        ),
        isPassing: true,
      };
  }
  return undefined;
}

export function tryWithout({ state, waiting, ties }: Survey, candidates: readonly Candidate[]): Trial {
  const { pending, leaving } = waiting();
  const names = new Set(candidates.map(({ name }) => name));
  const moving = candidates.flatMap(({ pods }) => podsToMove(state.world, pods));
  const others = state.nodes.filter(({ name, isMarkedForDeletion }) => !isMarkedForDeletion && !names.has(name));
  const plan = simulate(state, [...pending, ...moving, ...leaving], others, ties);
  return { ...plan, obstacle: obstacleIn(plan, new Set(moving)) };
}
