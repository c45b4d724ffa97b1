// What ends a step of a Rollout. Metrics and people are taken to say yes at once.

import { refOf } from "../../api/ref.ts";
import type { Rollout, RolloutStep } from "../../api/shapes/rollout.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { parseDuration, SECOND_MS } from "../../support/duration.ts";
import { availableIn, sizeOf } from "../deployment/replica-sets.ts";
import type { Sets } from "./replica-sets.ts";

/** Undefined for a pause that lasts until someone promotes. */
export function pauseMsOf({ duration }: NonNullable<RolloutStep["pause"]>): number | undefined {
  if (duration === undefined) return undefined;
  return /^\d+$/.test(String(duration)) ? Number(duration) * SECOND_MS : parseDuration(String(duration));
}

function assume(world: World, rollout: Rollout, topic: string, message: string): void {
  giveNotice(world, { kind: "assumption", id: `rollout/${topic}`, object: refOf(rollout), message });
}

export function doubtRollout(world: World, rollout: Rollout, effect: "add" | "change" | "delay", what: string): void {
  const ref = refOf(rollout);
  const message = `${ref} ${what}, which is not simulated.`;
  giveNotice(world, {
    kind: "unmodelled",
    id: `rollout/${ref}`,
    object: ref,
    message,
    impact: { effect, workload: ref },
  });
}

/** Every Ready pod counts as available, but a blue-green Service sends traffic to one set only. */
export function doubtTraffic(world: World, rollout: Rollout, { current, stable, all }: Sets): void {
  const active = stable ?? current;
  if (!rollout.spec.strategy.blueGreen || !active || availableIn(active) >= sizeOf(active)) return;
  if (all.some((set) => set !== active && availableIn(set) > 0))
    doubtRollout(world, rollout, "delay", "lacks active pods while others are Ready. Only the active ones get traffic");
}

/** Says what is taken for granted in getting past the step. */
export function noticeOnStep(world: World, rollout: Rollout, step: RolloutStep = {}): void {
  const { canary, blueGreen } = rollout.spec.strategy;
  if (step.analysis ?? canary?.analysis ?? blueGreen?.prePromotionAnalysis ?? blueGreen?.postPromotionAnalysis)
    assume(
      world,
      rollout,
      "analyses",
      "The analyses of Argo Rollouts are assumed to pass at once, and to run no Jobs.",
    );
  if (step.pause && step.pause.duration === undefined)
    assume(
      world,
      rollout,
      "promotions",
      "An Argo Rollout that waits to be promoted is assumed to be promoted at once.",
    );
  if (step.experiment) doubtRollout(world, rollout, "add", "runs an experiment with pods of its own");
  if (step.plugin) doubtRollout(world, rollout, "delay", "runs a step plugin");
}
