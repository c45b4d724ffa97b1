// Small random clusters, whose pods bear on each other in every way that a scheduler plugin knows.
import fc from "fast-check";

export const [HOST, ZONE] = ["kubernetes.io/hostname", "topology.kubernetes.io/zone"];
const DRIVER = "csi.example.com";

const object = (apiVersion, kind, name, content = {}) => ({ apiVersion, kind, metadata: { name }, ...content });
const term = (topologyKey) => ({ topologyKey, labelSelector: { matchLabels: { tier: "front" } } });
const required = (kind, key) => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: [term(key)] } },
});
const spread = (whenUnsatisfiable) => ({
  topologySpreadConstraints: [{ ...term(ZONE), maxSkew: 1, whenUnsatisfiable }],
});
const using = (claimName) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });

/** Parts of a pod's spec, by what they are about. */
export const TRAITS = {
  ports: [{ containers: [{ name: "app", image: "app", ports: [{ containerPort: 80, hostPort: 80 }] }] }],
  affinity: [required("podAntiAffinity", HOST), required("podAntiAffinity", ZONE), required("podAffinity", ZONE)],
  spread: [spread("DoNotSchedule"), spread("ScheduleAnyway")],
  volumes: [
    using("one"),
    using("two"),
    using("exclusive"),
    { volumes: [{ name: "disk", iscsi: { iqn: "a", targetPortal: "a", lun: 0 } }] },
  ],
  priorities: [{ priorityClassName: "high" }, {}],
};

const claim = (name, mode) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { accessModes: [mode], storageClassName: "disks", resources: { requests: { storage: "1Gi" } } },
  });

export const budget = (maxUnavailable) =>
  object("policy/v1", "PodDisruptionBudget", "front", { spec: { maxUnavailable, selector: term().labelSelector } });

export const OBJECTS = [
  object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 10 }),
  object("storage.k8s.io/v1", "StorageClass", "disks", {
    provisioner: DRIVER,
    volumeBindingMode: "WaitForFirstConsumer",
  }),
  claim("one", "ReadWriteMany"),
  claim("two", "ReadWriteMany"),
  claim("exclusive", "ReadWriteOncePod"),
];

/** With it, that node can attach one volume. */
export const csiNode = (name) =>
  object("storage.k8s.io/v1", "CSINode", name, {
    spec: { drivers: [{ name: DRIVER, nodeID: name, allocatable: { count: 1 } }] },
  });

/** Pods meet only if they are about the same thing, so one topic is drawn for all of them. */
export const traitsOf = (topic) => fc.constantFrom(...TRAITS[topic]);

export const topics = fc.constantFrom(...Object.keys(TRAITS));
