import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import type { PolicyContext } from "../policies/policy.ts";
import type { WebhookSpec } from "./webhook-spec.ts";

/** `maybe` when that rests on something that the input does not have. */
export type Match = "yes" | "maybe" | "no";

/** A webhook, or a Gatekeeper constraint or mutator: which requests it gets is known, but not what it answers. */
export interface ExternalAdmitter {
  /** Of its notice. */
  id: string;
  /** As the subject of a sentence. */
  title: string;
  source: KubeObject;
  mutates: boolean;
  /** Two hooks with the same id and equal content are the same. */
  content: unknown;
  /** Absent for Gatekeeper's policies. */
  webhook?: WebhookSpec;
  /** Goes only by the request's operation, API version, kind, subresource and scope. */
  covers(request: PolicyRequest): boolean;
  /** Of a request that it covers. */
  match(request: PolicyRequest, context: PolicyContext): Match;
}
