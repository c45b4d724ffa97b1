// The objects that send requests to a program which is not simulated.
import { groupOf } from "../../api/kinds.ts";
import type { KubeObject, Typed } from "../../api/shapes/meta.ts";

export const GATEKEEPER_CONSTRAINTS = "constraints.gatekeeper.sh";
export const GATEKEEPER_GROUPS = [GATEKEEPER_CONSTRAINTS, "mutations.gatekeeper.sh"];

export const isWebhookConfiguration = ({ apiVersion, kind }: KubeObject): boolean =>
  kind.endsWith("WebhookConfiguration") && groupOf(apiVersion) === "admissionregistration.k8s.io";

/** A constraint or a mutator. */
export const isGatekeeperPolicy = ({ apiVersion }: Typed): boolean =>
  apiVersion.includes("gatekeeper") && GATEKEEPER_GROUPS.includes(groupOf(apiVersion));

export const declaresHooks = (object: KubeObject): boolean =>
  isWebhookConfiguration(object) || isGatekeeperPolicy(object);
