// `helm template` and many a folder leave the namespace to the command line. Without it, an update becomes a second copy.

import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Notice } from "../engine/notices.ts";
import { groupBy } from "../support/collections.ts";
import { listed } from "../support/phrases.ts";
import type { Inventory } from "./inventory.ts";
import { isLive } from "./manifests/live.ts";
import { lacksNamespace } from "./manifests/manifest.ts";

const nameOf = ({ kind, metadata }: KubeObject) => `${kind} ${metadata.name}`;

/** `given` are there at time 0, and `applied` come later. */
export function noticesOnNamesakes(
  { objects, workloads }: Inventory,
  given: readonly KubeObject[],
  applied: readonly KubeObject[],
): Notice[] {
  const [early, late] = [given.filter(lacksNamespace), applied.filter(lacksNamespace)];
  if (early.length + late.length === 0) return [];
  const byName = groupBy(objects.values(), nameOf);
  const isRunning = (object: KubeObject) => isLive(object) || workloads.get(refOf(object))?.value.runningOn;
  const strays = [...early, ...late].flatMap((manifest, at) => {
    const namesakes = (byName.get(nameOf(manifest)) ?? []).filter((other) => at >= early.length || isRunning(other));
    const namespaces = namesakes.map(({ metadata }) => metadata.namespace!);
    return namespaces.includes(manifest.metadata.namespace!)
      ? []
      : namespaces.map((namespace) => ({ manifest, namespace }));
  });
  const [likeliest] = [...groupBy(strays, ({ namespace }) => namespace)].sort(([, a], [, b]) => b.length - a.length);
  if (!likeliest) return [];
  const [namespace, own] = likeliest;
  const names = listed([...new Set(own.map(({ manifest }) => nameOf(manifest)))]);
  const message = `No namespace is given for ${names}, so a second copy is made in default beside the one in ${namespace}. To update that one, pass --namespace ${namespace} or set metadata.namespace.`;
  return [{ kind: "warning", id: "input/namespace", message }];
}
