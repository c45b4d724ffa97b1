// Whether a budget can ask its pods' controller how many pods it wants, and what the answer is.

import { groupOf, pluralOf } from "../../api/kinds.ts";
import { kindOfRef, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { own, valueAt } from "../../support/json.ts";

interface Definition extends KubeObject {
  spec?: {
    group?: string;
    names?: { kind?: string; plural?: string };
    versions?: { subresources?: { scale?: { specReplicasPath?: string } } }[];
  };
}

/** With no `replicasPath`, the resource has no scale subresource. */
export interface Scalability {
  resource: string;
  replicasPath?: string;
}

const USUAL_PATH = ".spec.replicas";
const scalable = (resource: string): Scalability => ({ resource, replicasPath: USUAL_PATH });

const WELL_KNOWN: Record<string, Scalability> = {
  Deployment: scalable("deployments.apps"),
  ReplicaSet: scalable("replicasets.apps"),
  StatefulSet: scalable("statefulsets.apps"),
  ReplicationController: scalable("replicationcontrollers"),
  DaemonSet: { resource: "daemonsets.apps" },
  Job: { resource: "jobs.batch" },
  Node: { resource: "nodes" },
};

/** Undefined for a custom kind whose CustomResourceDefinition is not in the input. */
export function scalabilityOf(store: StoreReader, owner: Ref): Scalability | undefined {
  const kind = kindOfRef(owner);
  const builtIn = own(WELL_KNOWN, kind);
  if (builtIn) return builtIn;
  const apiVersion = store.get(owner)?.apiVersion;
  const spec = store
    .list<Definition>("CustomResourceDefinition")
    .find(({ spec }) => spec?.names?.kind === kind && (!apiVersion || spec.group === groupOf(apiVersion)))?.spec;
  if (!Array.isArray(spec?.versions)) return undefined;
  const scale = spec.versions.map((version) => version?.subresources?.scale).find(Boolean);
  const resource = `${spec.names!.plural ?? pluralOf(kind)}.${spec.group}`;
  return { resource, replicasPath: scale && String(scale.specReplicasPath ?? USUAL_PATH) };
}

/** Undefined when the input does not say. */
export function replicasOf(store: StoreReader, owner: Ref): number | undefined {
  const path = scalabilityOf(store, owner)?.replicasPath ?? USUAL_PATH;
  const replicas = valueAt(store.get(owner), path.split(".").slice(1));
  return typeof replicas === "number" ? replicas : undefined;
}
