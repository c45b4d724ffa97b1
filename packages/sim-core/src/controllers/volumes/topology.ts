// Where a new volume may be placed, and from which nodes it can then be reached.

import type { Labels } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { CSINode, StorageClass } from "../../api/shapes/storage.ts";
import { driverOf, driverTraits } from "../../api/storage/drivers.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { own } from "../../support/json.ts";

const KEYS_BY_REACH = { node: [HOSTNAME_LABEL], zone: [ZONE_LABEL], cluster: [] };

const allowedKeys = ({ allowedTopologies = [] }: StorageClass): string[] =>
  allowedTopologies.flatMap(({ matchLabelExpressions = [] }) => matchLabelExpressions.map(({ key }) => key));

/** The labels that tell the driver's places apart; undefined where neither the input nor our own knowledge says. */
export function topologyKeysOf(storageClass: StorageClass, csiNode: CSINode | undefined): string[] | undefined {
  const driver = driverOf(storageClass.provisioner);
  const registered = csiNode?.spec.drivers?.find(({ name }) => name === driver);
  if (registered) return registered.topologyKeys ?? [];
  const reach = driverTraits(driver)?.reach;
  const keys = allowedKeys(storageClass);
  if (reach === undefined) return keys.length > 0 ? keys : undefined;
  return [...keys, ...KEYS_BY_REACH[reach]];
}

/** The labels that a node must share with this one to reach a volume made for it. Unknown drivers count as zonal. */
export function placeOf({ metadata: { labels } }: Node, keys: readonly string[] = KEYS_BY_REACH.zone): Labels {
  return Object.fromEntries(keys.flatMap((key) => (own(labels, key) === undefined ? [] : [[key, labels![key]!]])));
}

/** Every place that the class lists, whether or not a node is there. */
export const listedPlaces = ({ allowedTopologies = [] }: StorageClass): Labels[] =>
  allowedTopologies.flatMap(({ matchLabelExpressions = [] }) =>
    matchLabelExpressions.reduce<Labels[]>(
      (places, { key, values }) => places.flatMap((place) => values.map((value) => ({ ...place, [key]: value }))),
      [{}],
    ),
  );
