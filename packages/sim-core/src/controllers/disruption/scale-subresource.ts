// Whether a budget can ask its pods' controller how many pods it wants, and what the answer is.

import { groupOf, kindNamed, pluralOf } from "../../api/kinds.ts";
import { kindOfRef, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { workloadKindOf } from "../../api/workload-kind.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { valueAt } from "../../support/json.ts";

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
/** Of an owner that needs no CustomResourceDefinition. */
function builtInScalability(kind: string): Scalability | undefined {
  const isScalable = workloadKindOf(kind)?.isScalable || kind === "ReplicationController";
  if (!isScalable && !workloadKindOf(kind) && kind !== "Node") return undefined;
  const { plural, group } = kindNamed(kind)!;
  return { resource: group ? `${plural}.${group}` : plural, replicasPath: isScalable ? USUAL_PATH : undefined };
}

/** Undefined for a custom kind whose CustomResourceDefinition is not in the input. */
export function scalabilityOf(store: StoreReader, owner: Ref): Scalability | undefined {
  const kind = kindOfRef(owner);
  const builtIn = builtInScalability(kind);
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
