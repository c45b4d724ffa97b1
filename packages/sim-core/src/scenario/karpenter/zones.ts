// The zones that Karpenter can launch in, where no node class lists its subnets.

import { zoneOf } from "../../api/node-state.ts";
import type { NodePool } from "../../api/shapes/karpenter.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { ZONE_LABEL } from "../../api/well-known.ts";
import { regionOf } from "../../provisioning/karpenter/instance-types/catalogue.ts";
import { requirementsOfPool } from "../../provisioning/karpenter/node-pool.ts";

const DEFAULT_REGION = "us-east-1";
const ZONE_LIKE = /^(?:topology\.|failure-domain\.)/;

/** By name, each with the labels that its nodes have. `named` are zones that other input names. */
export function zonesAmong(
  nodes: readonly Node[],
  pools: readonly NodePool[],
  named: readonly string[],
): Record<string, Labels> {
  const ofPools = pools.flatMap((pool) => {
    const wanted = requirementsOfPool(pool).get(ZONE_LABEL);
    return wanted && !wanted.complement ? wanted.values : [];
  });
  const shown = [...nodes.flatMap((node) => zoneOf(node) ?? []), ...named];
  const region = ofPools.length > 0 ? regionOf(ofPools[0]!) : DEFAULT_REGION;
  const usual = shown.length === 0 && region ? [..."abc"].map((letter) => region + letter) : [];
  const labelsIn = (zone: string) => {
    const { labels = {} } = nodes.find((node) => zoneOf(node) === zone)?.metadata ?? {};
    return Object.fromEntries(
      Object.entries(labels).filter(
        ([key, value]) => ZONE_LIKE.test(key) && (value === zone || /region|zone/.test(key)),
      ),
    );
  };
  return Object.fromEntries(
    [...new Set([...shown, ...ofPools, ...usual])].sort().map((zone) => [zone, labelsIn(zone)]),
  );
}
