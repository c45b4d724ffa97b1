// The disruptions that only a cluster on Karpenter has.

import { NODE_POOL_LABEL, SPOT } from "../../api/karpenter-names.ts";
import { refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { INSTANCE_TYPE_LABEL, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { isSpotNode } from "../../provisioning/actions.ts";
import { poolNamed, poolNameOf, poolRef } from "../../provisioning/karpenter/node-pool.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";

/** Any change to a pool's template drifts all its nodes, as a new image does. */
const DRIFT = { spec: { template: { metadata: { annotations: { "simsched/drift": "drill" } } } } };

const sortedGroups = (nodes: readonly Node[], keyOf: (node: Node) => string) =>
  [...groupBy(nodes, keyOf)].sort(([a], [b]) => compareText(a, b));

const move = (
  name: string,
  kind: string,
  nodes: readonly Node[],
  ...actions: PlannedDisruption["actions"]
): PlannedDisruption => ({ name, kind, actions, rollouts: [], nodes: nodes.map(refOf) });

export function karpenterMoves(store: StoreReader, live: readonly Node[]): PlannedDisruption[] {
  const nodes = live.filter((node) => {
    const pool = poolNameOf(node);
    return pool !== undefined && pool === node.metadata.annotations?.[NODE_GROUP_ANNOTATION] && poolNamed(store, pool);
  });
  const spot = nodes.filter(isSpotNode);
  const typeOf = ({ metadata }: Node) => metadata.labels?.[INSTANCE_TYPE_LABEL] ?? "";
  const podCount = ({ metadata }: Node) => store.podsOn(metadata.name).length;
  // One type may be all that one pool may buy, and one of many for another.
  const stockOuts = sortedGroups(nodes.filter(typeOf), (node) => `${poolNameOf(node)} ${typeOf(node)}`).map(
    ([, alike]) => {
      const fullest = alike.reduce((a, b) => (podCount(b) > podCount(a) ? b : a));
      const [place, instanceType] = [refOf(fullest), typeOf(fullest)];
      return move(
        `drain ${place} while ${instanceType} is sold out`,
        "stock-out of a type",
        [fullest],
        { stockOut: { instanceType } },
        { drain: place },
      );
    },
  );
  const allSpot = [{ stockOut: { capacityType: SPOT } }, { interrupt: { nodes: NODE_POOL_LABEL } }];
  return [
    ...spot.map((node) => move(`interrupt ${refOf(node)}`, "interrupt node", [node], { interrupt: refOf(node) })),
    ...(spot.length > 0 ? [move("lose all spot capacity", "stock-out of spot", spot, ...allSpot)] : []),
    ...stockOuts,
    ...sortedGroups(nodes, (node) => poolNameOf(node)!).map(([name, members]) =>
      move(`drift ${poolRef(name)}`, "drift", members, { patch: { target: poolRef(name), merge: DRIFT } }),
    ),
  ];
}
