// Events that upstream repeats for as long as they hold. Here each is logged when it begins or its text changes.

import type { Ref } from "../../api/ref.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

type Reason = "Nominated" | "FailedScheduling" | "DisruptionBlocked" | "Unconsolidatable" | "NoCompatibleInstanceTypes";

const lastMessages = new Table<Partial<Record<Reason, string>>>("karpenter-last-messages", {
  fingerprint: false,
  followsObject: true,
});

export function reportOnce(world: World, reason: Reason, object: Ref, message: string): void {
  const last = lastMessages.get(world, object);
  if (last?.[reason] === message) return;
  lastMessages.set(world, object, { ...last, [reason]: message });
  if (reason === "FailedScheduling") world.report({ type: "Warning", reason, object, message, detail: undefined });
  else if (reason === "NoCompatibleInstanceTypes") world.report({ type: "Warning", reason, object, message });
  else world.report({ type: "Normal", reason, object, message });
}
