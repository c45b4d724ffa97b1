// Flux and Argo CD act on changes to other objects than their own.

import { bareKind } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import { renderedFrom } from "../../api/rendered.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isWorkload } from "../../api/workload.ts";
import type { Notice } from "../../engine/notices.ts";
import type { JsonMap } from "../../support/json.ts";
import { valueAt } from "../../support/json.ts";

const isFlux = ({ apiVersion }: KubeObject) => apiVersion.includes(".toolkit.fluxcd.io/");

const isFluxRelease = (object: KubeObject) =>
  isFlux(object) && /^(?:HelmRelease|Kustomization)$/.test(bareKind(object.kind));

const isFluxSource = (object: KubeObject) => isFlux(object) && object.apiVersion.startsWith("source.");

const healsItself = (object: KubeObject) =>
  bareKind(object.kind) === "Application" && valueAt(object, ["spec", "syncPolicy", "automated", "selfHeal"]) === true;

/** These stay in the cluster, for the notices below. */
export const isGitOpsObject = (object: KubeObject): boolean =>
  isFluxRelease(object) || isFluxSource(object) || healsItself(object);

/** Whether a `{ kind, name, namespace }` anywhere in the value is that object. */
function names(value: unknown, object: KubeObject, defaultNamespace: string | undefined): boolean {
  if (typeof value !== "object" || value === null) return false;
  const { kind, name, namespace = defaultNamespace } = value as JsonMap;
  if (kind === object.kind && name === object.metadata.name && namespace === object.metadata.namespace) return true;
  return Object.values(value).some((inner) => names(inner, object, defaultNamespace));
}

/** On a change to the values or the source of a release. */
export function noticesOnReleaseInput(input: KubeObject, others: () => readonly KubeObject[]): Notice[] {
  if (input.kind !== "ConfigMap" && input.kind !== "Secret" && !isFluxSource(input)) return [];
  return others()
    .filter((other) => isFluxRelease(other) && names(other.spec, input, other.metadata.namespace))
    .filter((release) => !renderedFrom(release))
    .map(refOf)
    .map((release) => ({
      kind: "unmodelled",
      id: `resource/${release}`,
      object: release,
      message: `${release} reads ${refOf(input)}, which is new or changed. Flux is not simulated, and may start, replace or stop pods.`,
      impact: { effect: "any" },
    }));
}

/** On a change that is made by hand, and so not in Git. */
export function noticesOnDrift(object: KubeObject, applications: readonly KubeObject[]): Notice[] {
  const ref = refOf(object);
  return applications
    .filter((one) => healsItself(one) && names(valueAt(one, ["status", "resources"]), object, undefined))
    .map(refOf)
    .map((application) => ({
      kind: "unmodelled",
      id: `operator/${application}`,
      object: ref,
      message: `${application} has selfHeal, so Argo CD would undo this change to ${ref} unless it is made in Git.`,
      impact: { effect: "change", workload: isWorkload(object) ? ref : undefined },
    }));
}
