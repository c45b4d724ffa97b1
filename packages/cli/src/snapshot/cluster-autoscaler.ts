// What a snapshot keeps of the Cluster Autoscaler's command line and status: its flags, and its groups' limits.

import {
  autoscalerSettingsSchema,
  type ConfigMap,
  type Container,
  flagsOfContainer,
  GROUP_FLAGS,
  groupsInStatus,
  isWithoutEffect,
  type KubeObject,
  nodesOfCloudGroup,
  providerPoolOf,
  REPEATED_FLAGS,
} from "@simsched/core/internal";
import type { Naming } from "./pseudonyms.ts";

/** Numbers, durations, ranges, booleans and expanders, which name nothing of the user's. */
const PLAIN_VALUE =
  /^(?:-?\d[\d.:hms]*|true|false|(?:,?(?:least-waste|least-nodes|most-pods|priority|random|price|grpc))+)$/;

/** The value of an unknown flag could be a secret. This stands for it, and still shows that it is not simulated. */
const LEFT_OUT = "$(LEFT_OUT)";

function keptValue(flag: string, value: string, naming: Naming): string | undefined {
  if (GROUP_FLAGS.includes(flag)) return naming.isAnonymous ? undefined : value;
  if (isWithoutEffect(flag)) return undefined;
  if (value.includes("$") || !autoscalerSettingsSchema.safeParse({ [flag]: value }).success) return LEFT_OUT;
  if (REPEATED_FLAGS.includes(flag)) return naming.key(value);
  return PLAIN_VALUE.test(value) ? value : naming.name(value);
}

export const autoscalerCommand = (container: Container, naming: Naming): string[] => [
  "cluster-autoscaler",
  ...flagsOfContainer(container).flatMap(([flag, value]) => {
    const kept = keptValue(flag, value, naming);
    return kept === undefined ? [] : `--${flag}=${kept}`;
  }),
];

/** Without the provider's error texts. A pseudonym shows no nodes, so a group that is a whole pool takes the pool's. */
export function autoscalerStatus(
  status: ConfigMap,
  nodes: readonly Pick<KubeObject, "metadata">[],
  naming: Naming,
): string {
  const groups = groupsInStatus(status);
  const pools = groups.map(({ name }) => nodesOfCloudGroup(name, nodes).map(providerPoolOf)[0]);
  const nodeGroups = groups.map((group, at) => {
    const isWholePool = pools.indexOf(pools[at]) === pools.lastIndexOf(pools[at]);
    const name = (naming.isAnonymous && isWholePool && pools[at]) || group.name;
    return { ...group, name: naming.name(name) };
  });
  return JSON.stringify({ nodeGroups });
}
