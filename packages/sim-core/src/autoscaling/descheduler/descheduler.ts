// The descheduler only evicts. Where a pod goes next is up to the scheduler, which may put it straight back.

import type { NormalReason } from "../../api/events.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { forgetRetry } from "../../engine/retry.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import { own } from "../../support/json.ts";
import { scheduleNextLoop } from "../periodic-loop.ts";
import { Cycle } from "./cycle.ts";
import { removePodsViolatingInterPodAntiAffinity } from "./plugins/anti-affinity.ts";
import { removeDuplicates } from "./plugins/duplicates.ts";
import { removePodsViolatingNodeAffinity, removePodsViolatingNodeTaints } from "./plugins/node-rules.ts";
import { removePodsHavingTooManyRestarts } from "./plugins/restarts.ts";
import { removePodsViolatingTopologySpreadConstraint } from "./plugins/topology-spread.ts";
import { highNodeUtilization, lowNodeUtilization } from "./plugins/utilization.ts";
import type { DeschedulerPolicy, DeschedulerProfile } from "./policy.ts";
import { POLICY_KIND, parsedPolicyIn } from "./source.ts";

const NAME = "descheduler";
const PHASES = ["deschedule", "balance"] as const;
const FEWEST_NODES = 2;
const KINDS_READ = ["Pod", "Node", "PodDisruptionBudget", "PriorityClass", "Namespace", "PersistentVolumeClaim"];

type Phase = (typeof PHASES)[number];
type Plugin = (cycle: Cycle, args: never) => void;

const PLUGINS: Record<Phase, Partial<Record<NormalReason, Plugin>>> = {
  deschedule: {
    RemovePodsHavingTooManyRestarts: removePodsHavingTooManyRestarts,
    RemovePodsViolatingNodeAffinity: removePodsViolatingNodeAffinity,
    RemovePodsViolatingNodeTaints: removePodsViolatingNodeTaints,
    RemovePodsViolatingInterPodAntiAffinity: removePodsViolatingInterPodAntiAffinity,
  },
  balance: {
    RemoveDuplicates: removeDuplicates,
    RemovePodsViolatingTopologySpreadConstraint: removePodsViolatingTopologySpreadConstraint,
    LowNodeUtilization: lowNodeUtilization,
    HighNodeUtilization: highNodeUtilization,
  },
};

const needsMetrics = ({ args }: DeschedulerProfile, name: string) =>
  name === "LowNodeUtilization" && args.LowNodeUtilization.metricsUtilization !== undefined;

/** In the order in which they run; `run` is undefined for one that is not simulated. */
const enabledIn = ({ profiles }: DeschedulerPolicy) =>
  PHASES.flatMap((phase) =>
    profiles.flatMap((profile) =>
      profile[phase].map((name) => ({
        name,
        phase,
        profile,
        run: needsMetrics(profile, name) ? undefined : own(PLUGINS[phase], name),
      })),
    ),
  );

/** The loader has checked every policy as written; one that the timeline patches is checked here. */
function policyOf(object: KubeObject | undefined): DeschedulerPolicy | undefined {
  const parsed = object && parsedPolicyIn(object);
  if (!parsed?.error) return parsed?.data;
  const { path, message } = parsed.error.issues[0]!;
  const [fault = "", mend] = message.split("\n");
  throw new InputError({ object: refOf(object!), path: path as (string | number)[], message: fault, mend });
}

function noticeUnsimulated(world: World, object: Ref, policy: DeschedulerPolicy): void {
  for (const { name, phase, profile, run } of enabledIn(policy)) {
    if (run) continue;
    const how = needsMetrics(profile, name) ? "with metricsUtilization" : `as a ${phase} plugin`;
    const message = `The descheduler's ${name} is not simulated ${how}; here it evicts nothing.`;
    giveNotice(world, { kind: "unmodelled", id: `descheduler/${name}`, message, object });
  }
}

/** None unless one of the objects holds a policy. Each policy is a descheduler of its own. */
export function deschedulerComponents(objects: readonly KubeObject[], intervalMs: number): Component[] {
  const holders = new Set(objects.filter(parsedPolicyIn).map(refOf));
  if (holders.size === 0) return [];
  const wakeAll = (_change: Change<KubeObject>, world: World) => {
    for (const ref of holders) scheduleNextLoop(world, NAME, ref, intervalMs);
  };
  const onHolder = ({ ref, after }: Change<KubeObject>, world: World) => {
    const policy = holders.has(ref) ? policyOf(after) : undefined;
    if (!policy) return;
    noticeUnsimulated(world, ref, policy);
    scheduleNextLoop(world, NAME, ref, intervalMs);
  };
  const descheduler: Component = {
    name: NAME,
    watches: {
      [POLICY_KIND]: onHolder,
      ConfigMap: onHolder,
      ...Object.fromEntries(KINDS_READ.map((kind) => [kind, wakeAll])),
    },
    step(ref, world) {
      forgetRetry(world, NAME, ref);
      const policy = policyOf(world.store.get(ref));
      const cycle =
        policy && new Cycle(world, { requester: NAME, component: NAME, key: ref, periodMs: intervalMs }, policy);
      if (!cycle || cycle.nodes.length < FEWEST_NODES) return;
      for (const { name, profile, run } of enabledIn(policy)) {
        cycle.running = { plugin: name as NormalReason, evictor: profile.args.DefaultEvictor };
        run?.(cycle, own<unknown>(profile.args, name) as never);
      }
      if (Number.isFinite(cycle.recheckAtMs)) scheduleNextLoop(world, NAME, ref, intervalMs, cycle.recheckAtMs);
    },
  };
  return [descheduler];
}
