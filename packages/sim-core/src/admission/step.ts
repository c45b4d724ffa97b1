import type { Refusal } from "../api/admission.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { AdmissionRequest } from "../engine/admission-request.ts";
import type { World } from "../engine/world.ts";

/**
 * A built-in plugin, or a webhook that another component brings: the VPA's, Autopilot's, a library user's.
 * It may only read the world, since it is not called for a replica that takes over an earlier decision.
 */
export interface AdmissionStep {
  readonly name: string;
  readonly kinds: readonly string[];
  /**
   * The other kinds that it looks at. While none of them changes, the chain may reuse its outcome for the next
   * replica of the same template.
   */
  readonly reads: readonly string[];
  /** Returns the object itself when it has nothing to change. */
  mutate?(request: AdmissionRequest, world: World): KubeObject | Refusal;
  validate?(request: AdmissionRequest, world: World): Refusal | undefined;
}
