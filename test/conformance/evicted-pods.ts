import { isTerminating } from "@simsched/core/api/pod/state";
import type { Pod } from "@simsched/core/api/shapes/pod";

/** Each pod that is being stopped, as `app@node`: the replicas on one node stand in for each other. */
export const evictedAmong = (pods: readonly Pod[]): string =>
  pods
    .filter(isTerminating)
    .map(({ metadata, spec }) => `${metadata.labels?.app}@${spec.nodeName}`)
    .sort()
    .join(" ");
