// Deleting a claim. Its node's finalizer then has the node drained.

import { nodeRef } from "../../../api/ref.ts";
import { deleteOrRetry } from "../../../engine/refused-requests.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { forgetClaim, markedForDeletion, nodeClaims } from "../node-claims.ts";
import { forgetNomination } from "../provisioning/nominations.ts";
import { REGISTRATION } from "../provisioning/registration.ts";

export const REQUESTER = "karpenter";

/** By node, for the events of its evictions. */
export const terminationReasons = new Table<string>("karpenter-termination-reasons", {
  fingerprint: false,
  followsObject: true,
});

export function terminate(world: World, name: string, reason: string): void {
  const [claim, object] = [nodeClaims.get(world, name), nodeRef(name)];
  if (claim?.booting) {
    forgetClaim(world, name);
    forgetNomination(world, name);
    world.cancelTimer(REGISTRATION, name);
    world.report({ type: "Note", reason: "LaunchAbandoned", object, message: reason });
  } else if (claim && !world.store.get(object)?.metadata.deletionTimestamp) {
    const outerCause = world.cause;
    world.cause = world.report({
      type: "Normal",
      reason: "DisruptionTerminating",
      object,
      message: `Disrupting Node: ${reason}`,
    });
    markedForDeletion.set(world, name, true);
    terminationReasons.set(world, object, reason);
    deleteOrRetry(world, object, "Karpenter", { requester: REQUESTER });
    world.cause = outerCause;
  }
}
