// One of the webhooks that Kyverno registers, as the API server knows it.

import { nameOfRef } from "../../api/ref.ts";
import { SECOND_MS } from "../../support/duration.ts";
import type { Policy } from "../policies/policy.ts";
import { type AdmissionSettings, type LinkSettings, linkBetween } from "../settings.ts";
import type { Install } from "./installs.ts";

export interface Webhook {
  name: string;
  url: string;
  failurePolicy: Policy["failurePolicy"];
  timeoutMs: number;
  install: Install;
  /** What lies between the request's site and the install's. */
  link?: LinkSettings & { name: string };
}

export const KYVERNO_SERVICE = "kyverno-svc";
const DEFAULT_TIMEOUT_MS = 10 * SECOND_MS;
const LONGEST_TIMEOUT_MS = 30 * SECOND_MS;

/** For policies that share a host and a failure policy. The longest timeout among them counts. */
export function webhookFor(
  phase: "mutate" | "validate",
  policies: readonly Policy[],
  install: Install,
  site: string | undefined,
  settings: AdmissionSettings,
): Webhook {
  const failurePolicy = install.failurePolicy ?? policies[0]!.failurePolicy;
  const onFailure = failurePolicy.toLowerCase();
  const celKind = phase === "mutate" ? "mpol" : "vpol";
  const [prefix, path] =
    policies[0]!.host === "kyverno"
      ? [phase, `${phase}/${onFailure}`]
      : [`${celKind}.validate`, [celKind, ...policies.map(({ ref }) => nameOfRef(ref))].join("/")];
  const timeouts = policies.map(({ timeoutMs }) => timeoutMs ?? install.timeout ?? DEFAULT_TIMEOUT_MS);
  const timeoutMs = Math.min(Math.max(...timeouts), LONGEST_TIMEOUT_MS);
  return {
    name: `${prefix}.kyverno.svc-${onFailure}`,
    url: `https://${KYVERNO_SERVICE}.${install.namespace}.svc:443/${path}?timeout=${Math.ceil(timeoutMs / SECOND_MS)}s`,
    failurePolicy,
    timeoutMs,
    install,
    link: linkBetween(settings, site, install.site),
  };
}
