// Updates, each with what `kubectl apply` gave against the 1.34.3 API server: a part of the refusal, or nothing.
import { podSpec, workload } from "../../../testing/builders.ts";

const thing = (apiVersion, kind, body) => ({
  apiVersion,
  kind,
  metadata: { name: "x", namespace: "default" },
  ...body,
});
const claimSpec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "2Gi" } } };
const asking = (storage) => ({ spec: { resources: { requests: { storage } } } });

const deployment = workload("Deployment", "x");
const set = workload("StatefulSet", "x", { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec }] });
const job = thing("batch/v1", "Job", { spec: { template: { spec: podSpec({ restartPolicy: "Never" }) } } });
const suspended = { ...job, spec: { ...job.spec, suspend: true } };
const claim = thing("v1", "PersistentVolumeClaim", { spec: { ...claimSpec, storageClassName: "fixed" } });
const bound = { ...claim, status: { phase: "Bound", capacity: { storage: "2Gi" } } };
const growable = { ...bound, spec: { ...claim.spec, storageClassName: "growable" } };
const storageClass = thing("storage.k8s.io/v1", "StorageClass", { provisioner: "a.example.com" });
const configMap = thing("v1", "ConfigMap", { data: { a: "1" } });
const sealed = { ...configMap, immutable: true };
const service = thing("v1", "Service", { spec: { clusterIP: "10.0.0.99", ports: [{ port: 80 }] } });
const quota = thing("v1", "ResourceQuota", { spec: { hard: { pods: "9" }, scopes: ["BestEffort"] } });
const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "a" };
const twoLabels = { app: "x", tier: "y" };
const newSelector = { spec: { selector: { matchLabels: twoLabels }, template: { metadata: { labels: twoLabels } } } };
const inTemplate = (spec) => ({ spec: { template: { spec } } });
const newImage = inTemplate({ containers: [{ name: "main", image: "example.com/app:2" }] });

export const CLASSES = [
  { ...storageClass, metadata: { name: "fixed" } },
  { ...storageClass, metadata: { name: "growable" }, allowVolumeExpansion: true },
];

/** The change is a merge patch on the first manifest. */
export const UPDATES = [
  ["a Deployment's selector", deployment, newSelector, "field is immutable"],
  ["a DaemonSet's selector", workload("DaemonSet", "x"), newSelector, "field is immutable"],
  ["a Deployment's image", deployment, newImage],
  ["a StatefulSet's image", set, newImage],
  ["a StatefulSet's service", set, { spec: { serviceName: "y" } }, "updates to statefulset spec for fields other than"],
  [
    "a StatefulSet's claims",
    set,
    { spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: { ...claimSpec, ...asking("3Gi").spec } }] } },
    "updates to statefulset spec for fields other than",
  ],
  ["a Job, unchanged", job, {}],
  ["a Job's image", job, newImage, "field is immutable"],
  ["a Job's pod labels", job, { spec: { template: { metadata: { labels: { a: "b" } } } } }, "field is immutable"],
  ["a Job's parallelism", job, { spec: { parallelism: 2 } }],
  ["a Job's manager", job, { spec: { managedBy: "example.com/x" } }, 'spec.managedBy: Invalid value: "example.com/x"'],
  ["a suspended Job's image", suspended, newImage, "field is immutable"],
  ["a suspended Job's nodes", suspended, inTemplate({ nodeSelector: { a: "b" } })],
  ["a claim's class", bound, { spec: { storageClassName: "growable" } }, "spec is immutable after creation except"],
  ["a claim's modes", bound, { spec: { accessModes: ["ReadWriteMany"] } }, "spec is immutable after creation except"],
  [
    "a smaller claim",
    growable,
    asking("1Gi"),
    "spec.resources.requests.storage: Forbidden: field can not be less than status.capacity",
  ],
  ["a larger claim", growable, asking("3Gi")],
  ["a claim in other units", bound, asking("2048Mi")],
  [
    "a larger claim of a fixed class",
    bound,
    asking("3Gi"),
    "the storageclass that provisions the pvc must support resize",
  ],
  [
    "a priority",
    thing("scheduling.k8s.io/v1", "PriorityClass", { value: 1 }),
    { value: 2 },
    "value: Forbidden: may not be changed in an update.",
  ],
  [
    "a class's parameters",
    storageClass,
    { parameters: { type: "gp3" } },
    "parameters: Forbidden: updates to parameters are forbidden.",
  ],
  ["a class's provisioner", storageClass, { provisioner: "b.example.com" }, "updates to provisioner are forbidden."],
  ["a class's reclaim policy", storageClass, { reclaimPolicy: "Retain" }, "updates to reclaimPolicy are forbidden."],
  ["a class's expansion", storageClass, { allowVolumeExpansion: true }],
  ["a ConfigMap", configMap, { data: { a: "2" } }],
  [
    "an immutable ConfigMap",
    sealed,
    { data: { a: "2" } },
    "data: Forbidden: field is immutable when `immutable` is set",
  ],
  ["an immutable ConfigMap's labels", sealed, { metadata: { labels: { a: "b" } } }],
  [
    "a Secret's type",
    thing("v1", "Secret", {}),
    { type: "example.com/x" },
    'type: Invalid value: "example.com/x": field is immutable',
  ],
  [
    "a Service's address",
    service,
    { spec: { clusterIP: "10.0.0.98" } },
    'spec.clusterIPs[0]: Invalid value: ["10.0.0.98"]: may not change once set',
  ],
  [
    "a runtime's handler",
    thing("node.k8s.io/v1", "RuntimeClass", { handler: "a" }),
    { handler: "b" },
    'handler: Invalid value: "b": field is immutable',
  ],
  [
    "a quota's scopes",
    quota,
    { spec: { scopes: ["Terminating"] } },
    'spec.scopes: Invalid value: ["Terminating"]: field is immutable',
  ],
  [
    "a binding's role",
    thing("rbac.authorization.k8s.io/v1", "RoleBinding", { roleRef }),
    { roleRef: { name: "b" } },
    "cannot change roleRef",
  ],
];
