// A provider's health check: it deletes a machine that stays NotReady, and a node group starts another in its place.

import { NODE_POOL_LABEL } from "../../api/karpenter-names.ts";
import { isNodeReady } from "../../api/node-state.ts";
import type { Node } from "../../api/shapes/node.ts";
import { NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { removeMachine } from "../../controllers/nodes/removal.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { notifyProvisioners, orderMachines } from "./cloud.ts";
import { providerPoolOf } from "./cloud-names.ts";
import { groupOfNode, groupsPerZone, type NodeGroup } from "./node-group.ts";
import type { CloudSettings } from "./settings.ts";

const NAME = "cloud-health-check";

const isInCloud = (node: Node) => {
  const { annotations, labels } = node.metadata;
  return Boolean(annotations?.[NODE_GROUP_ANNOTATION] ?? labels?.[NODE_POOL_LABEL] ?? providerPoolOf(node));
};

const isDead = (node: Node | undefined) => node !== undefined && !isNodeReady(node) && isInCloud(node);

/** Only the nodes of `replacing` are replaced. Whoever made another one sees its Node go, and decides. */
export function deadNodeRemovers(
  { deleteDeadNodesAfter: afterMs }: CloudSettings,
  replacing: readonly NodeGroup[],
): Component[] {
  if (afterMs === undefined) return [];
  const groups = replacing.flatMap(groupsPerZone);
  const remover: Component = {
    name: NAME,
    watches: {
      Node({ ref, before, after }: Change<Node>, world: World) {
        if (!isDead(after)) world.cancelTimer(NAME, ref);
        else if (!isDead(before)) world.wakeAt(NAME, ref, world.nowMs + afterMs);
      },
    },
    step(ref, world) {
      const node = world.store.get<Node>(ref);
      if (!node || !isDead(node)) return;
      const group = groupOfNode(groups, node);
      const sequel = group ? `, and group ${group.name} starts another` : "";
      const message = `has been NotReady for ${formatDuration(afterMs)}: the provider deletes the machine${sequel}`;
      const cause = world.report({ type: "Note", reason: "DeadNodeDeleted", object: ref, message });
      world.cause = cause;
      removeMachine(world, ref);
      if (group) orderMachines(world, group, 1, cause);
      notifyProvisioners(world);
    },
  };
  return [remover];
}
