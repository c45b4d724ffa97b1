// From a parsed document to a Kubernetes object that has its identity: kind, name and namespace.

import { groupOf, isKnownKind, KNOWN_KINDS, kindNamed } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { DNS_LABEL, faultsOf } from "../../api/validation/names.ts";
import { generatedName } from "../../engine/names.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, type JsonMap } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";
import type { Findings } from "../findings.ts";
import type { Written } from "../text/origin.ts";
import { rememberLastApplied } from "./last-applied.ts";
import { withProvenance } from "./provenance.ts";
import { tidied } from "./tidy.ts";

export interface ManifestOptions {
  /** For manifests that name none. */
  namespace?: string;
  /** Takes API versions that Kubernetes no longer serves, for policies that look for them. */
  anyVersion?: boolean;
}

interface Fault {
  path: FieldPath;
  message: string;
  mend?: string;
}

/** Groups in which only Kubernetes defines kinds, so that a near miss is a typo and no custom resource. */
const BUILT_IN_GROUPS = new Set(["", "apps", "batch", "policy", "extensions", "autoscaling", "scheduling.k8s.io"]);
const SERVED_TOO = new Set(["autoscaling/v1"]);

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

function renderingFault(document: JsonMap): Fault | undefined {
  const { apiVersion, kind, name, version, resources } = document;
  const isFlux = isText(apiVersion) && apiVersion.includes("fluxcd.io");
  if ((kind === "Kustomization" && !isFlux) || (!kind && Array.isArray(resources))) {
    const mend = "Render it first: kubectl kustomize FOLDER > rendered.yaml";
    return { path: [], message: "this is a kustomization, not its output", mend };
  }
  if (kind || !name || !version) return undefined;
  const mend = "Render it first: helm template NAME CHART > rendered.yaml";
  return { path: [], message: "this describes a Helm chart, and is not its output", mend };
}

function typeFault(document: JsonMap, anyVersion = false): Fault | undefined {
  const { apiVersion, kind } = document;
  if (!isText(kind) || !isText(apiVersion)) {
    const known = isText(kind) ? kindNamed(kind) : undefined;
    if (known)
      return { path: ["apiVersion"], message: "this is missing", mend: `Add apiVersion: ${known.apiVersion}.` };
    const mend =
      "A manifest starts with apiVersion and kind; a scenario with apiVersion: simsched/v1 and kind: Scenario.";
    return { path: [isText(kind) ? "apiVersion" : "kind"], message: "this is missing", mend };
  }
  if (!/^[a-z][a-z\d-]*$/i.test(kind) || !/^(?:[a-z\d.-]+\/)?[a-z\d]+$/.test(apiVersion)) {
    const path = [/^[\w-]+$/.test(kind) ? "apiVersion" : "kind"];
    return {
      path,
      message: "this has a character that cannot be in it",
      mend: "Type it again, as in apps/v1 and Deployment.",
    };
  }
  if (anyVersion || !BUILT_IN_GROUPS.has(groupOf(apiVersion))) return undefined;
  const info = kindNamed(kind);
  if (info?.kind === kind) {
    if (info.apiVersion === apiVersion || (SERVED_TOO.has(apiVersion) && isKnownKind({ apiVersion, kind })))
      return undefined;
    const message = `Kubernetes 1.34 does not serve ${kind} in ${apiVersion}`;
    return { path: ["apiVersion"], message, mend: `Write apiVersion: ${info.apiVersion}.` };
  }
  const meant =
    info?.kind ??
    nearest(
      kind,
      KNOWN_KINDS.map((known) => known.kind),
      2,
    );
  return meant ? { path: ["kind"], message: `there is no kind ${kind}`, mend: `Did you mean ${meant}?` } : undefined;
}

function nameFault({ kind, apiVersion, metadata, status }: KubeObject): Fault | undefined {
  for (const field of ["name", "namespace", "generateName"] as const) {
    const value: unknown = metadata[field];
    const path = ["metadata", field];
    if (value !== undefined && typeof value !== "string")
      return { path, message: "this must be text", mend: "Put it in quotes." };
    if (value?.includes("/")) return { path, message: "a name may not contain /" };
  }
  // Validation will not see an object that is already in the cluster.
  if ((status || metadata.uid) && metadata.namespace && faultsOf(metadata.namespace, DNS_LABEL).length > 0) {
    const message = `no namespace can be named ${JSON.stringify(metadata.namespace)}`;
    return { path: ["metadata", "namespace"], message, mend: "Use at most 63 lower-case letters, digits and -." };
  }
  if (metadata.name || metadata.generateName || !isKnownKind({ kind, apiVersion })) return undefined;
  return { path: ["metadata", "name"], message: `this ${kind} has no name`, mend: "Add metadata.name." };
}

/** A dumped custom resource shows its scope; a written one is namespaced unless its kind says otherwise. */
function namespaceOf(object: KubeObject, fallback: string): string | undefined {
  const { namespace, uid } = object.metadata;
  if (isKnownKind(object)) return kindNamed(object.kind)!.namespaced ? namespace || fallback : undefined;
  return namespace || (uid === undefined && !/^Cluster[A-Z]/.test(object.kind) ? fallback : undefined);
}

function identified(object: KubeObject, ordinal: number, defaultNamespace: string): KubeObject {
  const namespace = namespaceOf(object, defaultNamespace);
  if (object.metadata.name && namespace === object.metadata.namespace) return object;
  const { namespace: _, ...metadata } = object.metadata;
  const name = metadata.name || generatedName(metadata.generateName ?? "unnamed-", ordinal);
  return { ...object, metadata: namespace === undefined ? { ...metadata, name } : { ...metadata, name, namespace } };
}

/** Undefined, with a problem among the findings, when the document is no manifest. `ordinal` seeds a generated name. */
export function readManifest(
  written: Written,
  findings: Findings,
  ordinal: number,
  { namespace = "default", anyVersion }: ManifestOptions = {},
): KubeObject | undefined {
  const { value, origin } = written;
  const refuse = ({ path, message, mend }: Fault) =>
    void findings.add({
      message,
      mend,
      path: path.length > 0 ? path : undefined,
      location: origin.at(...path).location(),
    });
  if (!isMap(value)) {
    const mend = "A manifest is a map with apiVersion, kind and metadata.";
    return refuse({ path: [], message: "this is not a Kubernetes manifest", mend });
  }
  const wrongType = renderingFault(value) ?? typeFault(value, anyVersion);
  if (wrongType) return refuse(wrongType);
  // The descheduler's policy file has no metadata.
  const named = value.kind === "DeschedulerPolicy" ? { metadata: { name: "default" }, ...value } : value;
  const object = tidied(named as JsonMap & KubeObject);
  const wrongName = nameFault(object);
  if (wrongName) return refuse(wrongName);
  return withProvenance(rememberLastApplied(identified(object, ordinal, namespace), value), origin);
}
