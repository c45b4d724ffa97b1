// kube-scheduler as a component: it queues pods as they appear, and makes one attempt per step.

import { isWaived } from "../api/devices/claims.ts";
import { DEFAULT_FEATURES } from "../api/features.ts";
import { isUnscheduled } from "../api/pod/state.ts";
import type { Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Change, Component } from "../engine/component.ts";
import { giveNotice } from "../engine/notices.ts";
import { liftRefusal } from "../engine/refused-requests.ts";
import type { World } from "../engine/world.ts";
import { SECOND_MS } from "../support/duration.ts";
import { deepEqual } from "../support/json.ts";
import { schedulerCache } from "./cache-index.ts";
import { DEFAULT_SCHEDULER, type SchedulerSettings } from "./config.ts";
import { describeAttempt } from "./explain/attempt.ts";
import { strandedPods } from "./explain/pending-pods.ts";
import { adaptPlugin, type SchedulerExtensions, type SchedulerObserver } from "./extensions.ts";
import { decide } from "./framework/cycle.ts";
import { CycleState } from "./framework/cycle-state.ts";
import type { FitError } from "./framework/failure.ts";
import { bind, fail, markUnscheduled, REFUSED_PREEMPTION } from "./framework/outcomes.ts";
import type { Profile } from "./framework/plugin.ts";
import { declarePodWrites } from "./framework/read-keys.ts";
import { declareCycleReads } from "./framework/reads.ts";
import { CONSULTED_KINDS, DEFAULT_PLUGINS } from "./plugins/default-plugins.ts";
import { dynamicResources } from "./plugins/dynamic-resources/dynamic-resources.ts";
import { buildProfiles, isGated, type Profiles, profileFor, profilesOf } from "./profile.ts";
import { FLUSH, flush, Requeuer, retry } from "./queue/queueing-hints.ts";
import {
  addUnschedulable,
  chooseEntry,
  dequeue,
  enqueue,
  entryFor,
  firstEntry,
  type QueuedPod,
  SCHEDULER,
} from "./queue/scheduling-queue.ts";

const GATE = "scheduler-gate";

class Scheduler {
  readonly #profiles: Profiles;
  readonly #settings: SchedulerSettings;
  readonly #requeuer: Requeuer;
  readonly #observer: SchedulerObserver | undefined;

  constructor(settings: SchedulerSettings, profiles: Profiles, requeuer: Requeuer, observer?: SchedulerObserver) {
    this.#profiles = profiles;
    this.#settings = settings;
    this.#requeuer = requeuer;
    this.#observer = observer;
  }

  podChanged({ ref, before, after }: Change<Pod>, world: World): void {
    if (!after || !isUnscheduled(after)) {
      if (before && isUnscheduled(before)) leave(world, ref);
    } else if (before?.spec !== after.spec || before.metadata.labels !== after.metadata.labels) {
      this.#queue(world, ref, before, after);
    }
  }

  #queue(world: World, ref: Ref, before: Pod | undefined, after: Pod): void {
    const { footprint } = world;
    const profile = profileFor(after, this.#profiles);
    noticeUnmodelled(world, ref, after, profile);
    if (!profile) return;
    if (isGated(after, profile)) {
      world.wake(GATE, ref);
      return;
    }
    world.withoutFootprint(() => {
      if (!before || !entryFor(world, ref)) enqueue(world, after);
      else if (!deepEqual(before.spec, after.spec)) retry(world, ref, footprint);
      else if (!deepEqual(before.metadata.labels, after.metadata.labels))
        this.#requeuer.podRelabelled(world, ref, footprint);
    });
  }

  attemptNext(world: World): void {
    const { footprint } = world;
    const entry = world.withoutFootprint(() => chooseEntry(world));
    if (!entry) return;
    const { ref } = entry;
    const pod = world.store.get<Pod>(ref)!;
    world.cause = entry.cause;
    liftRefusal(world, REFUSED_PREEMPTION, ref);
    const { state, decision } = world.withoutFootprint(() => {
      const state = new CycleState(pod, profileFor(pod, this.#profiles)!, world.index(schedulerCache), world.store);
      const isWatched = this.#observer?.wants(pod, world);
      const decision = decide(world, ref, state, footprint, isWatched ? new Map() : undefined);
      for (const { effect, ...doubt } of decision.failure?.doubts ?? state.doubts)
        giveNotice(world, { kind: "unmodelled", ...doubt, object: ref, impact: { effect, workload: ref } });
      if (isWatched) this.#observer!.sees(describeAttempt(state, decision), world);
      if (footprint) declareCycleReads(state, !decision.failure, footprint);
      // Marked unschedulable first, so that what its own preemption sets off can wake it.
      if (decision.failure) this.#addUnschedulable(world, entry, decision.failure);
      return { state, decision };
    });
    if (decision.failure?.writes?.length) this.#writeForPostFilters(world, entry, decision.failure);
    if (decision.failure) fail(world, ref, state.context, decision.failure);
    else bind(world, ref, pod, state.context.cache.nodes[decision.slot!]!, state.profile, decision.feasible.length);
    world.withoutFootprint(() => firstEntry(world) && world.wake(SCHEDULER, ""));
  }

  /** That wakes the pod, unless it is still held for its own preemption. Then it waits for the victims to go. */
  #writeForPostFilters(world: World, entry: QueuedPod, failure: FitError): void {
    for (const object of failure.writes!) world.write(object);
    const options = failure.nomination ? ["when its victims have gone", "at once"] : ["at once"];
    if (world.choose("tie", entry.ref, options, String) !== "at once")
      world.withoutFootprint(() => this.#addUnschedulable(world, entry, failure));
  }

  #addUnschedulable(
    world: World,
    entry: QueuedPod,
    { unschedulablePlugins, pluginsAfterPreemption, mayFitIfPodsLeave }: FitError,
  ): void {
    const { podInitialBackoffSeconds = 1, podMaxBackoffSeconds = 10 } = this.#settings;
    const doubledMs = entry.lastFailure ? entry.lastFailure.backoffMs * 2 : podInitialBackoffSeconds * SECOND_MS;
    const backoffMs = Math.min(doubledMs, podMaxBackoffSeconds * SECOND_MS);
    addUnschedulable(world, entry, {
      backoffMs,
      failedAtMs: world.nowMs,
      unschedulablePlugins,
      pluginsAfterPreemption,
      mayFitIfPodsLeave,
    });
  }
}

function leave(world: World, ref: Ref): void {
  world.withoutFootprint(() => {
    dequeue(world, ref);
    world.cancelTimer(FLUSH, ref);
  });
}

function noticeUnmodelled(world: World, object: Ref, pod: Pod, profile: Profile | undefined): void {
  const { spec } = pod;
  if (!profile) {
    const name = spec.schedulerName ?? DEFAULT_SCHEDULER;
    const message = `No profile in settings.scheduler is named ${name}, so pods that ask for it are left Pending.`;
    giveNotice(world, {
      kind: "unmodelled",
      id: `scheduler/${name}`,
      message,
      object,
      impact: { effect: "change", workload: object },
    });
  } else if (
    spec.resourceClaims?.some((entry) => isWaived(pod, entry) || !profile.filters.includes(dynamicResources))
  ) {
    const message = "The scheduler allocates no devices here, so pods are placed as if theirs were on every node.";
    giveNotice(world, {
      kind: "unmodelled",
      id: "scheduler/resource-claims",
      message,
      object,
      impact: { effect: "delay", workload: object },
    });
  }
}

function noticeSettings(world: World, settings: SchedulerSettings, profiles: Iterable<Profile>): void {
  const impact = { effect: "change", preexisting: true } as const;
  if (settings.extenders?.length) {
    const message = "Scheduler extenders are not called: pods are placed as if the extenders accepted every node.";
    giveNotice(world, { kind: "unmodelled", id: "scheduler/extenders", message, impact });
  }
  for (const { name, unmodelled } of profiles) {
    for (const part of unmodelled) {
      const message = `Profile ${name} has ${part} among its plugins, which is not simulated and is ignored.`;
      giveNotice(world, { kind: "unmodelled", id: `scheduler-plugin/${part}`, message, impact });
    }
  }
}

/** The API server marks a gated pod as it is created. */
const gate: Component = {
  name: GATE,
  immediate: true,
  step(ref, world) {
    const pod = world.store.get<Pod>(ref);
    if (!pod?.spec.schedulingGates?.length) return;
    markUnscheduled(world, pod, "SchedulingGated", "Scheduling is blocked due to non-empty scheduling gates");
  },
};

/** A pod whose victim may not be deleted gets another attempt. */
const preemptionRetry: Component = {
  name: REFUSED_PREEMPTION,
  step(ref, world) {
    const { footprint } = world;
    world.withoutFootprint(() => entryFor(world, ref) && retry(world, ref, footprint));
  },
};

export function schedulerComponents(
  settings: SchedulerSettings,
  extensions: SchedulerExtensions = {},
  features = DEFAULT_FEATURES,
): Component[] {
  const extra = extensions.plugins?.map(adaptPlugin) ?? [];
  const profiles = extra.length > 0 ? buildProfiles(settings, extra, features) : profilesOf(settings, features);
  const requeuer = new Requeuer([...DEFAULT_PLUGINS, ...extra].map(({ plugin }) => plugin));
  const scheduler = new Scheduler(settings, profiles, requeuer, extensions.observer);
  const objectChanged = (change: Change<KubeObject>, world: World) => requeuer.objectChanged(change, world);
  const component: Component = {
    name: SCHEDULER,
    watches: {
      ...Object.fromEntries(CONSULTED_KINDS.map((kind) => [kind, objectChanged])),
      Node: (change: Change<Node>, world) => requeuer.nodeChanged(change, world),
      Pod(change: Change<Pod>, world) {
        if (world.footprint) declarePodWrites(change, world.footprint);
        scheduler.podChanged(change, world);
        requeuer.podChanged(change, world);
      },
    },
    start: (world) => noticeSettings(world, settings, profiles.values()),
    step: (_key, world) => scheduler.attemptNext(world),
    blockers: (world) => world.withoutFootprint(() => strandedPods(world, profiles)),
  };
  return [component, flush, preemptionRetry, gate];
}
