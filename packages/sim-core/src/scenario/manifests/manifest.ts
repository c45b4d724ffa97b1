// From a parsed document to a Kubernetes object that has its identity: kind, name and namespace.

import { isKnownKind, kindNamed } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { DNS_LABEL, faultsOf } from "../../api/validation/names.ts";
import { generatedName } from "../../engine/names.ts";
import { isMap, type JsonMap } from "../../support/json.ts";
import type { Findings } from "../findings.ts";
import type { Written } from "../text/origin.ts";
import { rememberLastApplied } from "./last-applied.ts";
import { rememberNulls } from "./nulls.ts";
import { withProvenance } from "./provenance.ts";
import { rememberDigest } from "./secret-digests.ts";
import { tidied } from "./tidy.ts";
import { type Fault, renderingFault, typeFault } from "./type-faults.ts";

export interface ManifestOptions {
  /** For manifests that name none. */
  namespace?: string;
  /** Takes API versions that Kubernetes no longer serves, for policies that look for them. */
  anyVersion?: boolean;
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

const withoutNamespace = new WeakSet<KubeObject>();

/** It is in `default` only because neither it nor the command line names a namespace. */
export const lacksNamespace = (manifest: KubeObject): boolean => withoutNamespace.has(manifest);

/** Undefined, with a problem among the findings, when the document is no manifest. `ordinal` seeds a generated name. */
export function readManifest(
  written: Written,
  findings: Findings,
  ordinal: number,
  { namespace, anyVersion }: ManifestOptions = {},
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
  const placed = identified(object, ordinal, namespace ?? "default");
  if (!namespace && !object.metadata.namespace && placed.metadata.namespace) withoutNamespace.add(placed);
  return withProvenance(rememberNulls(rememberLastApplied(rememberDigest(placed, value), value), value), origin);
}
