import { refOf } from "../../../api/ref.ts";
import { play } from "../../../testing/play.ts";

export const resource = (apiVersion, kind, name, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "default", ...metadata },
  spec,
});

export const requests = (cpu) => ({ requests: { cpu } });

export const NODES = ["a", "b", "c"].map((name) => ({ name, cpu: 4, memory: "16Gi" }));

/** Its volumes can be had on every node. */
export const STORAGE = {
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  metadata: { name: "disk", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  provisioner: "nfs.csi.k8s.io",
  volumeBindingMode: "WaitForFirstConsumer",
  allowVolumeExpansion: true,
};

export async function playWith(objects, fields = {}, options = {}) {
  const { world, result } = await play({ nodes: NODES, objects: [STORAGE, ...objects], ...fields }, options);
  const pods = world.store.list("Pod").sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  return {
    world,
    result,
    pods,
    names: pods.map(({ metadata }) => metadata.name),
    get: (ref) => world.store.get(ref),
    said: (reason) => result.events.filter((event) => event.reason === reason),
    doubts: result.unmodelled.map(({ message }) => message),
  };
}

export const change = (object, spec, at = "5m") => ({ at, patch: { target: refOf(object), merge: { spec } } });

/** What a run has left, as `kubectl get` would show it of a real operator, which leaves none of simsched's marks. */
export function dumpOf({ store }) {
  const objects = store.kinds().flatMap((kind) => (["Node", "StorageClass"].includes(kind) ? [] : store.list(kind)));
  return JSON.parse(JSON.stringify(objects), (key, value) => (key.startsWith("simsched/") ? undefined : value));
}
