// The pauses in scale-down that follow a change of size: for the whole cluster, or for each group by itself.
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import type { NodeGroup } from "../../cloud/node-group.ts";
import type { AutoscalerFlags } from "../settings.ts";

const DELAYS = [
  "scale-down-delay-after-add",
  "scale-down-delay-after-delete",
  "scale-down-delay-after-failure",
] as const;
type Delay = (typeof DELAYS)[number];

const cooldowns = new Table<{ endsAtMs: number }>("autoscaler-cooldowns");

const keyOf = (flags: AutoscalerFlags, delay: Delay, group: NodeGroup) =>
  flags["scale-down-delay-type-local"] ? `${delay}/${group.name}` : delay;

export function startCooldown(world: World, flags: AutoscalerFlags, delay: Delay, group: NodeGroup): void {
  if (flags[delay] > 0) cooldowns.set(world, keyOf(flags, delay, group), { endsAtMs: world.nowMs + flags[delay] });
}

/** Those that hold the group's nodes back now. */
export const cooldownsOf = (world: World, flags: AutoscalerFlags, group: NodeGroup) =>
  DELAYS.map((delay) => ({ delay, endsAtMs: cooldowns.get(world, keyOf(flags, delay, group))?.endsAtMs ?? 0 })).filter(
    ({ endsAtMs }) => endsAtMs > world.nowMs,
  );

export function forgetPastCooldowns(world: World): void {
  for (const [key, { endsAtMs }] of cooldowns.rows(world)) if (endsAtMs <= world.nowMs) cooldowns.delete(world, key);
}
