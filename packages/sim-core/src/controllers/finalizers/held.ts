import { holdsNode, isTerminating } from "../../api/pod/state.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod } from "../../api/workload.ts";

/** A pod first waits for its kubelet, which then sets the grace period to 0. */
export const isHeldByFinalizers = (object: KubeObject): boolean =>
  isTerminating(object) &&
  Boolean(object.metadata.finalizers?.length) &&
  !(isPod(object) && (holdsNode(object) || object.metadata.deletionGracePeriodSeconds));

export const FINALIZER_CONTROLLER = "finalizers";
