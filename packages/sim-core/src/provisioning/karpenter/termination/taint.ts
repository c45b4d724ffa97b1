import { withSpec } from "../../../api/edits.ts";
import { DISRUPTED_TAINT } from "../../../api/karpenter-names.ts";
import { nodeRef } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { reviewUpdate } from "../../../engine/api.ts";
import { giveNotice } from "../../../engine/notices.ts";
import { refusalText } from "../../../engine/refused-requests.ts";
import type { World } from "../../../engine/world.ts";
import { REQUESTER } from "./terminate.ts";

export const hasDisruptedTaint = ({ spec }: Node): boolean =>
  spec.taints?.some(({ key }) => key === DISRUPTED_TAINT.key) ?? false;

export function setDisruptedTaint(world: World, name: string, isTainted: boolean): void {
  const node = world.store.get<Node>(nodeRef(name));
  if (!node || hasDisruptedTaint(node) === isTainted) return;
  const others = (node.spec.taints ?? []).filter(({ key }) => key !== DISRUPTED_TAINT.key);
  const changed = withSpec(node, { taints: isTainted ? [...others, DISRUPTED_TAINT] : others });
  const answer = reviewUpdate(world, changed, node, REQUESTER);
  if (!answer.admitted) {
    const message = `${refusalText(`Karpenter's change to the taints of ${name}`, answer)} The real Karpenter would stop there; the simulation continues.`;
    giveNotice(world, { kind: "unmodelled", id: "karpenter/refused-taint", object: nodeRef(name), message });
  }
  world.write(answer.admitted ? answer.object : changed);
}
