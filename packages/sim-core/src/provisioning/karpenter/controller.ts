// Karpenter's own Deployment, where the input has it.

import { isServing } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Container } from "../../api/shapes/pod.ts";
import { podSpecOf } from "../../api/workload.ts";
import { hasKubelet } from "../../controllers/nodes/liveness.ts";
import type { Change } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import type { KarpenterConfig } from "./config.ts";
import { KARPENTER_FLAGS, variableOf } from "./settings.ts";

/** Its chart always sets that variable, so it shows even under a mirrored image. */
export const runsKarpenter = ({ image = "", env = [] }: Container): boolean =>
  /(?:^|\/)karpenter\/controller(?:$|[:@])/.test(image) || env.some(({ name }) => name === "KARPENTER_SERVICE");

const karpenterIn = (object: KubeObject) =>
  object.kind === "Deployment" ? podSpecOf(object)?.containers.find(runsKarpenter) : undefined;

export const isKarpenterDeployment = (object: KubeObject): boolean => karpenterIn(object) !== undefined;

/** Undefined for a value that comes from elsewhere, such as a ConfigMap. */
export function flagsOfDeployment(deployment: KubeObject): Record<string, string | undefined> {
  const { env = [] } = karpenterIn(deployment) ?? {};
  const given = KARPENTER_FLAGS.flatMap((flag) => {
    const variable = env.findLast(({ name }) => name === variableOf(flag));
    return variable ? [[flag, variable.valueFrom ? undefined : (variable.value ?? "")]] : [];
  });
  // Without any variables, it has been trimmed.
  return { ...(env.length > 0 && { "interruption-queue": "" }), ...Object.fromEntries(given) };
}

/** The flags of a run are those that it began with. */
export function noticeChangedFlags({ ref, before, after }: Change<KubeObject>, world: World): void {
  if (!before || !after || before.spec === after.spec) return;
  const [old, now] = [before, after]
    .map(flagsOfDeployment)
    .map((flags) => ({ ...flags, "interruption-queue": flags["interruption-queue"] !== "" }));
  if (deepEqual(old, now)) return;
  const message = `${ref} is given other flags during the run, but the simulated Karpenter continues unchanged. Set them under settings.karpenter instead.`;
  giveNotice(world, {
    kind: "unmodelled",
    id: "karpenter/changed-flags",
    object: ref,
    message,
    impact: { effect: "any" },
  });
}

/** Where the input lacks the Deployment, Karpenter is taken to run elsewhere. */
export const isRunning = (world: World, { controller }: KarpenterConfig): boolean =>
  controller === undefined ||
  world.store.podsOf(controller).some((pod) => isServing(pod) && hasKubelet(world, refOf(pod), pod.spec.nodeName!));
