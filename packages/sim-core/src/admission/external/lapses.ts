// Changes after which a webhook that admitted the live pods may answer otherwise.

import { refOf } from "../../api/ref.ts";
import { hasLabels } from "../../api/selector.ts";
import type { ConfigMap, Service } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { deepEqual, isMap, valueAt } from "../../support/json.ts";
import type { ExternalAdmitter } from "./admitter.ts";

/** A default may fill these in. */
const isBlank = (value: unknown) => !value || (isMap(value) && Object.keys(value).length === 0);

/** Policies ask where an image is from, and that it is pinned. A new tag changes neither. */
function originOfImage(image = ""): string {
  const name = image.split("/").at(-1)!;
  return `${image.slice(0, -name.length)} ${/[:@]/.test(name) && !name.endsWith(":latest")}`;
}

function guardedPartsOf(spec: PodSpec): unknown[] {
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  return [
    ...["hostNetwork", "hostPID", "hostIPC", "securityContext"].map((field) => valueAt(spec, [field])),
    (spec.volumes ?? []).flatMap((volume) => valueAt(volume, ["hostPath", "path"]) ?? []),
    ...containers.flatMap((container) => [originOfImage(container.image), valueAt(container, ["securityContext"])]),
  ].map((part) => (isBlank(part) ? undefined : part));
}

/** Whether two pods have the same privileges and registries, which is what most webhooks refuse pods for. */
export const hasSameGuardedParts = (a: PodSpec, b: PodSpec): boolean =>
  a === b || deepEqual(guardedPartsOf(a), guardedPartsOf(b));

/** Whether the run has changed the program behind a webhook, or a ConfigMap in a namespace that is the webhook's own. */
export function isReconfigured(
  { webhook }: ExternalAdmitter,
  request: KubeObject,
  then: StoreReader,
  now: StoreReader,
): boolean {
  const { name, namespace } = webhook?.clientConfig.service ?? {};
  if (!name) return false;
  const selector = then.find<Service>("Service", namespace, name)?.spec?.selector;
  const isUpgraded = (deployment: Deployment) => {
    const { metadata, spec } = deployment.spec.template;
    const dumped = then.get<Deployment>(refOf(deployment));
    return selector && hasLabels(selector, metadata?.labels) && !deepEqual(dumped?.spec.template.spec, spec);
  };
  const isEdited = (map: ConfigMap) => !deepEqual(then.get<ConfigMap>(refOf(map))?.data, map.data);
  return (
    now.listIn<Deployment>("Deployment", namespace).some(isUpgraded) ||
    (namespace !== request.metadata.namespace && now.listIn<ConfigMap>("ConfigMap", namespace).some(isEdited))
  );
}
