// What is sent to an API server, and what is known about that server.

import type { Features } from "../../api/features.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isDumped, isLive } from "../manifests/live.ts";
import { versionOfNodes } from "../version.ts";

export interface Submission {
  /** None is from a dump. */
  manifests: readonly KubeObject[];
  /** What the cluster has already taken. */
  stored: readonly KubeObject[];
  features: Features;
  /** `guess`: it is the default, or stands in for a version that simsched does not know. */
  versionFrom: "statement" | "nodes" | "guess";
}

/** `given` are there at time 0, and `applied` change a running cluster. */
export function submissionOf(
  given: readonly KubeObject[],
  applied: readonly KubeObject[],
  features: Features,
  stated: string | undefined,
): Submission {
  const isStored = (object: KubeObject) => isDumped(object) || isLive(object);
  const isGuess = features.standsInFor !== undefined || !(stated ?? versionOfNodes(given));
  return {
    manifests: [...given.filter((object) => !isStored(object)), ...applied.filter((object) => !isDumped(object))],
    stored: given.filter(isStored),
    features,
    versionFrom: isGuess ? "guess" : stated ? "statement" : "nodes",
  };
}
