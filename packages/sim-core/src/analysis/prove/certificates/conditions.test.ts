// Each case is a scenario that has a certificate, but for one thing. Without that condition it would get one.
import { expect, test } from "vitest";
import { prepared } from "../../../testing/play.ts";
import { HOST, ZONE } from "../testing/draws.ts";
import { certify } from "./certify.ts";
import { CONDITIONS } from "./conditions.ts";

const object = (apiVersion, kind, name, content = {}) => ({ apiVersion, kind, metadata: { name }, ...content });
const ofApp = (app) => ({ matchLabels: { app } });
const nodes = (last = {}) => [
  ...["a", "b", "a"].map((zone, at) => ({ name: `n${at}`, zone, cpu: 4, memory: "4Gi" })),
  { name: "n3", zone: "b", cpu: 4, memory: "4Gi", ...last },
];
const web = (fields) => ({ name: "web", cpu: "100m", memory: "1Gi", runningOn: ["n0", "n1"], ...fields });
const withWeb = (fields, ...others) => ({ workloads: [web(fields), ...others] });
const withOther = (fields) => withWeb({}, { name: "other", cpu: "100m", runningOn: ["n3"], ...fields });
const withObjects = (...objects) => ({ objects });
const timeline = (...actions) => ({ timeline: actions.map((action) => ({ at: "1m", ...action })) });
const expecting = (check) => ({ expect: [{ name: "it", ...check }] });
const [drain, restart, upgrade] = [{ drain: "node/n0" }, { restart: "deployment/web" }, { upgrade: {} }];
const patch = (merge) => ({ patch: { target: "deployment/web", merge } });
const budget = (spec, name = "web") =>
  object("policy/v1", "PodDisruptionBudget", name, { spec: { selector: ofApp("web"), ...spec } });
const daemon = (pod) => ({ name: "agent", kind: "DaemonSet", cpu: "10m", runningOn: ["n0", "n1", "n2", "n3"], pod });
const podSpec = { containers: [{ name: "app", image: "app" }] };
const runningPod = (nodeName, spec = {}, metadata = {}) => ({
  ...object("v1", "Pod", "bare"),
  metadata: { name: "bare", ...metadata },
  spec: { ...podSpec, nodeName, ...spec },
  status: { phase: nodeName ? "Running" : "Pending", conditions: nodeName && [{ type: "Ready", status: "True" }] },
});
const autoscaler = (name, minReplicas, kind = "Deployment") =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", name, {
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind, name },
      minReplicas,
      maxReplicas: minReplicas,
    },
  });
const kyverno = (name, rule, kinds = ["Pod"]) => ({
  ...object("kyverno.io/v1", "ClusterPolicy", name),
  metadata: { name, annotations: { "pod-policies.kyverno.io/autogen-controllers": "none" } },
  spec: { rules: [{ name, match: { any: [{ resources: { kinds } }] }, ...rule }] },
});
const labelling = (value) =>
  kyverno(value, { mutate: { patchStrategicMerge: { metadata: { labels: { by: value } } } } });
const celPolicy = (apiGroup, resource, operation, expression) => [
  object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "rule", {
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [apiGroup], apiVersions: ["v1"], operations: [operation], resources: [resource] }],
      },
      validations: [{ expression }],
    },
  }),
  object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "rule", {
    spec: { policyName: "rule", validationActions: ["Deny"] },
  }),
];
const webhook = (namespace, fields = {}) =>
  object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "hook", {
    webhooks: [
      {
        name: "hook.example.com",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        clientConfig: { service: { namespace, name: "hook" } },
        rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
        ...fields,
      },
    ],
  });
const claimSpec = {
  storageClassName: "disks",
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: "1Gi" } },
};
const disks = object("storage.k8s.io/v1", "StorageClass", "disks", {
  provisioner: "csi.example.com",
  volumeBindingMode: "WaitForFirstConsumer",
});
const apart = (topologyKey, fields = {}) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: ofApp("web"), ...fields }],
    },
  },
});
const available = (atLeast, target = "deployment/web") => expecting({ available: { target, atLeast } });
const rolledOut = (within) => ({
  ...timeline(restart),
  ...expecting({ rolledOut: { target: "deployment/web", within } }),
});
const zoneGroup = (zone) => ({ nodeGroups: [{ name: zone, min: 0, max: 3, nodeSelector: { [ZONE]: zone } }] });
const autoscaled = {
  ...withWeb({ memory: "3Gi", runningOn: ["n0"] }),
  nodeGroups: [{ name: "own", min: 0, max: 1, nodeSelector: { [HOST]: "n0" } }],
};
const withNode = (metadata, spec = {}, ready = "True") =>
  withObjects({
    ...object("v1", "Node", "own"),
    metadata: { name: "own", labels: { [HOST]: "own" }, ...metadata },
    spec,
    status: { allocatable: { cpu: 4, memory: "4Gi", pods: 9 }, conditions: [{ type: "Ready", status: ready }] },
  });
const cordonByPatch = (node, unschedulable) => ({ patch: { target: node, merge: { spec: { unschedulable } } } });
const scale = (replicas, target = "deployment/web") => ({ scale: { target, replicas } });
const quota = (hard) => withObjects(object("v1", "ResourceQuota", "quota", { spec: { hard } }));
const withStatus = (pod, status) => ({ ...pod, status: { ...pod.status, ...status } });
const mirrorPod = runningPod("n0", {}, { annotations: { "kubernetes.io/config.mirror": "a" } });
const finishedPod = (metadata) => ({ ...runningPod("n0", {}, metadata), status: { phase: "Succeeded" } });
const mounting = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] };
const bound = (mode, source = { csi: { driver: "csi.example.com", volumeHandle: "a" } }, metadata = {}) => [
  object("v1", "PersistentVolumeClaim", "data", {
    metadata: { name: "data", ...metadata },
    spec: { ...claimSpec, accessModes: [mode], volumeName: "data" },
    status: { phase: "Bound" },
  }),
  object("v1", "PersistentVolume", "data", {
    spec: { accessModes: [mode], capacity: { storage: "1Gi" }, ...source },
    status: { phase: "Bound" },
  }),
];
const nfs = { nfs: { server: "files", path: "/" } };
const deleted = { deletionTimestamp: "2020-01-01T00:00:00Z", finalizers: ["example.com/held"] };
const settings = object("v1", "ConfigMap", "settings", { data: { level: "1" } });
const isNew = { runningOn: undefined, replicas: 2 };
const recreates = { spec: { strategy: { type: "Recreate" } } };
const newDeployment = object("apps/v1", "Deployment", "later", {
  spec: { selector: ofApp("later"), template: { metadata: { labels: { app: "later" } }, spec: podSpec } },
});
const brief = { key: "brief", operator: "Exists", effect: "NoExecute" };

const BASE = {
  nodes: nodes(),
  ...withWeb(),
  ...timeline(drain),
  ...expecting({ scheduled: { target: "all", within: "0s" } }),
};

const { existing } = await prepared(BASE);
const replicaSet = existing.find(({ kind }) => kind === "ReplicaSet").metadata.name;
const dumpWith = (kind, edit) => ({
  nodes: [],
  workloads: [],
  objects: existing.map((one) => (one.kind === kind ? edit(one) : one)),
});

const CASES = {
  "user-code": [{ extensions: { checks: { own: {} } } }],
  component: [{ extensions: { components: [{ name: "newcomer" }] } }],
  kind: [withObjects(object("resource.k8s.io/v1", "DeviceClass", "gpu", { spec: {} }))],
  "scheduler-profile": [{ settings: { scheduler: { profiles: [{ schedulerName: "default-scheduler" }] } } }],
  "node-health": [
    withNode({}, {}, "False"),
    withNode(deleted),
    withObjects(
      object("v1", "Node", "short", {
        status: { conditions: ["Ready", "DiskPressure"].map((type) => ({ type, status: "True" })) },
      }),
    ),
  ],
  "at-rest": [
    withObjects(runningPod("n3", {}, deleted)),
    withObjects(withStatus(runningPod("n3"), { phase: "Unknown" })),
    withObjects(runningPod(undefined)),
    withOther({ annotations: { "simsched/run-for": "100h" } }),
  ],
  "unfinished-job": [
    withObjects(
      object("batch/v1", "CronJob", "yearly", {
        spec: {
          schedule: "0 0 1 6 *",
          jobTemplate: { spec: { template: { spec: { ...podSpec, restartPolicy: "Never" } } } },
        },
      }),
    ),
  ],
  action: [
    {
      ...timeline({ drain: "node/later-1" }),
      nodeGroups: [{ name: "later", min: 0, max: 1, node: { cpu: 4, memory: "4Gi" } }],
    },
    timeline({ fail: "node/n3" }),
  ],
  repeats: [timeline({ ...restart, every: "10h" })],
  "one-change": [timeline(restart, { ...restart, at: "5m" })],
  "one-drain": [timeline(drain, { ...drain, at: "5m" })],
  "upgrade-alone": [
    timeline(upgrade, { ...upgrade, at: "1h" }),
    timeline(upgrade, { cordon: "node/n3" }),
    { ...timeline(upgrade), ...zoneGroup("b") },
  ],
  "drain-timeout": [timeline({ upgrade: { drainTimeout: "1h" } })],
  "what-changes": [
    // These end as they began. In between they may remove pods, close a node, end a drain or take room.
    timeline(drain, { ...scale(0, `replicaset/${replicaSet}`), at: "5m" }),
    timeline(cordonByPatch("node/n3", true), { uncordon: "node/n3", at: "2m" }, { ...drain, at: "1m..1h" }),
    timeline(drain, { ...cordonByPatch("node/n0", null), at: "61s..1h" }),
    timeline(
      { apply: [object("v1", "Pod", "bare", { spec: { ...podSpec, nodeSelector: { [HOST]: "n0" } } })] },
      { ...drain, at: "2m" },
    ),
    timeline({
      apply: [
        object("batch/v1", "Job", "brief", {
          spec: { ttlSecondsAfterFinished: 0, template: { spec: { ...podSpec, restartPolicy: "Never" } } },
        }),
      ],
    }),
    { ...withObjects(settings), ...timeline({ apply: [{ ...settings, data: { level: "2" } }] }) },

    timeline(patch({ spec: { replicas: 3, template: { metadata: { labels: { new: "yes" } } } } })),
    timeline({ patch: { target: "node/n3", merge: { metadata: { labels: { new: "yes" } } } } }),
  ],
  "trial-run": [
    // Its pod finds a node only at the second try.
    {
      ...withWeb({ runningOn: ["n0"], pod: { nodeSelector: { [HOST]: "n0" } } }),
      ...timeline({ cordon: "node/n0" }, { ...restart, at: "2m" }, { uncordon: "node/n0", at: "3m" }),
    },

    withWeb({ annotations: { "simsched/startup": "never" } }),
    { ...withOther(), ...available(2, "deployment/other") },
  ],
  bystanders: [
    { nodes: nodes({ taints: ["gone:NoExecute"] }), ...withWeb({ runningOn: ["n0", "n3"] }) },
    { ...withOther(), ...withObjects(autoscaler("other", 2)) },
  ],
  "workload-kind": [withObjects(runningPod("n0"))],
  steady: [
    {
      ...dumpWith("Deployment", (one) => ({ ...one, metadata: { ...one.metadata, ...deleted } })),
      ...timeline(scale(2)),
    },
    dumpWith("Deployment", (one) => ({
      ...one,
      spec: { ...one.spec, template: { ...one.spec.template, spec: podSpec } },
    })),
    { variants: [{ name: "it", patch: [{ target: "deployment/web", merge: { spec: { replicas: 3 } } }] }] },
  ],
  rollout: [
    {
      ...withWeb({ kind: "StatefulSet", spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } }),
      ...timeline(scale(3, "statefulset/web")),
    },
    {
      ...withWeb({ kind: "StatefulSet", spec: { updateStrategy: { type: "OnDelete" } } }),
      ...timeline({ scale: { target: "statefulset/web", replicas: 3 } }),
    },
  ],
  "pod-autoscaler": [
    withObjects(autoscaler(replicaSet, 2, "ReplicaSet")),
    { ...withObjects(autoscaler("web", 2)), timeline: [{ at: "61s", ...scale(3) }], until: "74s" },
    withObjects(autoscaler("web", 3)),
    // The count is back within its bounds before the run ends.
    { ...withObjects(autoscaler("web", 2)), ...timeline({ scale: { target: "deployment/web", replicas: 1 } }) },
    // The run ends before the HPA's next turn.
    {
      ...withObjects(autoscaler("web", 2)),
      timeline: [{ at: "61s", scale: { target: "deployment/web", replicas: 1 } }],
      until: "74s",
    },
  ],
  "pod-field": [
    withWeb({ runningOn: ["n1"], pod: { nodeName: "n1" } }),
    withWeb({ pod: { hostnameOverride: "web" } }),
  ].map((fields) => ({ ...fields, ...timeline(restart) })),
  "pod-lifetime": [
    withObjects(finishedPod({ finalizers: ["example.com/held"] })),
    timeline(patch({ spec: { template: { metadata: { finalizers: ["example.com/held"] } } } })),

    { ...withWeb({ runningOn: undefined, annotations: { "simsched/run-for": "100h" } }) },
    {
      nodes: nodes({ cpu: "10m", taints: ["brief:NoExecute"] }),
      ...withWeb({
        pod: { tolerations: [{ key: "brief", operator: "Exists", effect: "NoExecute", tolerationSeconds: 9 }] },
      }),
    },
  ],
  volume: [
    {
      ...withWeb({ runningOn: ["n0"], pod: mounting }),
      objects: bound("ReadWriteOncePod", nfs),
      ...timeline(scale(0)),
    },
    {
      ...withWeb({ runningOn: ["n0"], pod: mounting }),
      objects: bound("ReadWriteMany", nfs, deleted),
      ...timeline(scale(0)),
    },
    {
      ...withWeb({ runningOn: ["n0"], pod: mounting }),
      objects: bound("ReadWriteMany").slice(0, 1),
      ...timeline(scale(0)),
    },
    {
      ...withWeb({ kind: "StatefulSet", runningOn: ["n0"], pod: mounting }),
      objects: bound("ReadWriteOnce"),
      ...timeline(scale(0, "statefulset/web")),
    },
    {
      ...withWeb({ kind: "StatefulSet", runningOn: ["n0", "n0"], pod: mounting }),
      objects: bound("ReadWriteOnce"),
      nodes: nodes().slice(0, 1),
      ...timeline({ restart: "statefulset/web" }),
    },

    withWeb({
      runningOn: ["n0"],
      pod: { volumes: [{ name: "disk", iscsi: { iqn: "a", targetPortal: "a", lun: 0 } }] },
    }),
    {
      ...withWeb({
        runningOn: ["n0"],
        pod: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] },
      }),
      ...withObjects(
        object("v1", "PersistentVolumeClaim", "data", {
          spec: { ...claimSpec, volumeName: "data" },
          status: { phase: "Bound" },
        }),
        object("v1", "PersistentVolume", "data", {
          spec: {
            accessModes: ["ReadWriteOnce"],
            capacity: { storage: "1Gi" },
            csi: { driver: "csi.example.com", volumeHandle: "a" },
          },
          status: { phase: "Bound" },
        }),
      ),
      ...timeline(restart),
      nodes: nodes().slice(0, 1),
    },
    {
      ...withWeb({
        kind: "StatefulSet",
        runningOn: undefined,
        spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec }] },
      }),
      ...withObjects(disks),
    },
  ],
  "place-selector": [withObjects(budget({ minAvailable: 1, selector: { matchLabels: { [ZONE]: "a" } } }))],
  cordon: [
    { ...autoscaled, ...withWeb({ memory: "3Gi", runningOn: ["n0"], pod: { tolerations: [{ operator: "Exists" }] } }) },
    {
      ...withWeb({ runningOn: ["n0"], pod: { tolerations: [{ operator: "Exists" }] } }),
      ...timeline({ upgrade: { nodes: { [HOST]: "n0" }, downtime: "1s" } }),
    },
  ],
  surge: [
    withWeb({}, daemon()),
    withWeb({
      pod: {
        affinity: {
          nodeAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: {
              nodeSelectorTerms: [{ matchExpressions: [{ key: HOST, operator: "Exists" }] }],
            },
          },
        },
      },
    }),
  ].map((fields) => ({ ...fields, ...timeline({ upgrade: { surge: 1 } }) })),
  outage: [
    {
      ...withWeb({}, daemon({ tolerations: [{ operator: "Exists", effect: "NoExecute", tolerationSeconds: 900 }] })),
      ...timeline(upgrade),
    },
  ],
  "webhook-timing": [{ settings: { admission: { policyCost: { one: "1ms" } } }, ...withObjects(labelling("one")) }],
  webhook: [
    withObjects(webhook("default")),
    withObjects(webhook("far", { matchConditions: [{ name: "any", expression: "true" }] })),
    ...[timeline(upgrade), autoscaled].map((fields) => ({
      ...fields,
      ...withWeb({}, { ...daemon(), namespace: "far" }),
      ...withObjects(webhook("far")),
    })),
  ],
  "background-policy": [
    withObjects(
      kyverno(
        "copy",
        { generate: { apiVersion: "v1", kind: "Secret", name: "copy", namespace: "default", data: {} } },
        ["Ingress"],
      ),
    ),
  ],
  "policy-order": [withObjects(labelling("one"), labelling("two"))],
  "volatile-policy": [
    withObjects(
      kyverno("counts", {
        context: [{ name: "nodes", apiCall: { urlPath: "/api/v1/nodes", jmesPath: "length(items)" } }],
        validate: { deny: { conditions: { any: [{ key: "{{ nodes }}", operator: "Equals", value: 9 }] } } },
      }),
    ),
    withObjects(...celPolicy("", "pods", "CREATE", "!object.metadata.name.endsWith('zzzzz')")),
    {
      ...withObjects(...celPolicy("apps", "replicasets", "UPDATE", "object.spec.replicas != 7")),
      ...timeline(restart),
    },
  ],
  "reviewing-policy": [
    ["pods/eviction", "CREATE"],
    ["pods/binding", "CREATE"],
    ["pods", "DELETE"],
    ["nodes", "UPDATE"],
  ].map(([resource, operation]) => withObjects(...celPolicy("", resource, operation, "true"))),
  quota: [
    {
      ...withOther(),
      ...withObjects(object("v1", "ResourceQuota", "sets", { spec: { hard: { "count/replicasets.apps": "9" } } })),
      ...timeline(restart, { restart: "deployment/other" }),
    },
    withObjects(object("v1", "ResourceQuota", "pods", { spec: { hard: { pods: "3" } } })),
  ],
  "one-budget": [
    {
      ...withObjects(budget({ minAvailable: 0, selector: { matchLabels: { new: "yes" } } })),
      ...timeline(drain, { ...patch({ spec: { template: { metadata: { labels: { new: "yes" } } } } }), at: "5m" }),
    },
    {
      ...withObjects(budget({ minAvailable: 0, selector: {} })),
      ...timeline(drain, { ...restart, at: "5m" }, { apply: [newDeployment], at: "9m" }),
    },

    {
      ...withWeb({ runningOn: ["n1"] }),
      ...withObjects(budget({ minAvailable: 0 }), budget({ minAvailable: 0 }, "too")),
      ...timeline(drain, { ...restart, at: "5m" }),
    },
    { ...withWeb({}, daemon()), ...withObjects(budget({ minAvailable: 1, selector: {} })) },
  ],
  budget: [withObjects(budget({ minAvailable: 2 }))],
  "wide-anti-affinity": [
    {
      nodes: nodes({ zone: "c" }),
      ...withWeb({ runningOn: ["n0"], pod: apart(ZONE) }),
      ...timeline({ upgrade: { nodes: { [HOST]: "n0" } } }),
    },
    // Two nodes have one host name.
    { ...withNode({ labels: { [HOST]: "n3" } }), ...withWeb({ pod: apart(HOST) }), ...timeline(restart) },
    {
      nodes: nodes({ zone: "c" }),
      ...withWeb(
        { runningOn: ["n0"] },
        { name: "other", namespace: "far", runningOn: undefined, pod: apart(ZONE, { namespaceSelector: {} }) },
      ),
    },

    {
      nodes: nodes({ zone: "c" }),
      ...withWeb({ runningOn: ["n0"], pod: apart(ZONE) }),
      ...timeline(drain, { drain: "node/n1" }),
    },
    { nodes: nodes({ zone: "c" }), ...withWeb({ runningOn: undefined, replicas: 2, pod: apart(ZONE) }), timeline: [] },
  ],
  room: [
    {
      ...withWeb({ memory: "3Gi", runningOn: ["n0"] }, { name: "small", memory: "1100Mi", runningOn: ["n3"] }),
      ...timeline(drain, { at: "5m", scale: { target: "deployment/small", replicas: 3 } }),
    },
  ],
  "scale-down": [
    { ...autoscaled, ...timeline(drain, { uncordon: "node/n0", at: "5m" }) },
    {
      ...autoscaled,
      workloads: [
        ...autoscaled.workloads,
        { ...daemon(), annotations: { "cluster-autoscaler.kubernetes.io/enable-ds-eviction": "true" } },
      ],
    },
    {
      ...withNode({ finalizers: ["example.com/held"] }),
      nodeGroups: [{ name: "own", min: 0, max: 1, nodeSelector: { [HOST]: "own" } }],
      ...timeline({ drain: "node/own" }),
    },
    zoneGroup("b"),
  ],
  uncordon: [timeline(drain, { uncordon: "node/n0", at: "61s" })],
  "run-limit": [{ until: "70s" }],
  check: [expecting({ nodes: { atMost: 4 } })],
  window: [
    ...[{ restart: "deployment/other" }, scale(3)].map((action) => ({
      ...rolledOut("1h"),
      ...withWeb(isNew, { name: "other", runningOn: ["n3"] }),
      timeline: [{ at: "1s", ...action }],
    })),
    expecting({ from: "2m", scheduled: { target: "all", within: "1s" } }),
    { ...rolledOut("1h"), ...withWeb(isNew), timeline: [{ at: "1s", cordon: "node/n3" }] },

    expecting({ until: "1h", scheduled: { target: "all", within: "1s" } }),
    { ...withWeb({ runningOn: undefined, replicas: 2 }), timeline: [{ at: "5s", cordon: "node/n3" }], ...available(0) },
  ],
  target: [
    { ...withObjects(runningPod("n3")), ...expecting({ evictions: { target: "pod/bare", atMost: 9 } }) },
    { ...withWeb({}, daemon()), ...timeline(upgrade), ...available(0, "daemonset/agent") },
    { ...withObjects(mirrorPod), ...timeline(upgrade), ...available(0, "all") },
    { ...autoscaled, workloads: [...autoscaled.workloads, daemon()], ...available(0, "all") },

    expecting({ evictions: { target: { selector: { app: "web" } }, atMost: 9 } }),
    { ...withWeb({}, daemon()), ...timeline(upgrade), ...available(0, "all") },
  ],
  unmodelled: [withObjects(webhook("far"))],
  overlap: [
    { ...withWeb({ ...isNew, ...recreates }), timeline: [{ at: "0s..9s", ...restart }] },
    { ...withWeb({ kind: "StatefulSet" }), ...timeline({ restart: "statefulset/web" }, drain) },

    {
      ...rolledOut("1h"),
      ...withWeb({ runningOn: undefined }),
      timeline: [{ at: "0s..9s", scale: { target: "deployment/web", replicas: 2 } }],
    },
    { ...withWeb({ spec: { strategy: { type: "Recreate" } } }), ...timeline(restart, drain) },
    { ...timeline(drain, { ...restart, at: "62s" }), ...available(0) },
  ],
  bound: [
    rolledOut("9s"),
    { ...rolledOut("1h"), ...withWeb({ spec: { progressDeadlineSeconds: 6 } }) },
    expecting({ drained: { node: "n0", within: "1s" } }),
    available(2),
    expecting({ evictions: { atMost: 0 } }),
  ],
};

async function unmetIn({ extensions, ...fields }) {
  const variant = fields.variants ? "it" : "base";
  const [claim] = (await certify(await prepared({ ...BASE, ...fields }, { extensions, variant }))).claims;
  return claim.condition && `${claim.condition}: ${claim.message}`;
}

test("the scenario that the cases start from has a certificate", async () => {
  for (const fields of [
    {},
    timeline(restart),
    timeline(upgrade),
    timeline({ upgrade: { surge: 1 } }),
    rolledOut("10s"),
    withObjects(autoscaler("web", 2)),
    available(1),
  ])
    expect(await unmetIn(fields)).toBeUndefined();
});

const later = (action) => ({ ...action, at: "5m" });

test.each(
  Object.entries({
    "an object that is applied as it was": { ...withObjects(settings), ...timeline(drain, { apply: [settings] }) },
    "a dump": dumpWith("Deployment", (one) => one),
    "the drain of a zone": timeline({ drain: "zone/a" }),
    "a finished pod": withObjects(finishedPod()),
    "a static pod in an upgrade": { ...withObjects(mirrorPod), ...timeline(upgrade) },
    "a shared volume": { ...withWeb({ pod: mounting }), objects: bound("ReadWriteMany", nfs) },
    "a taint that is tolerated for good": {
      nodes: nodes({ taints: ["brief:NoExecute"] }),
      ...withWeb({ pod: { tolerations: [brief] } }),
    },
    "a quota on ReplicaSets, with one rollout": { ...quota({ "count/replicasets.apps": "9" }), ...timeline(restart) },
    "a quota on pods, with two": {
      ...withOther(),
      ...quota({ pods: "99" }),
      ...timeline(restart, { restart: "deployment/other" }),
    },
    "an autoscaler that does not scale down": {
      ...zoneGroup("b"),
      settings: { autoscaler: { "scale-down-enabled": false } },
    },
    "a node group at its minimum": { nodeGroups: [{ ...zoneGroup("b").nodeGroups[0], min: 2 }] },
    "a strict budget that no drain meets": {
      ...withWeb({ runningOn: ["n1", "n3"] }),
      ...withObjects(budget({ minAvailable: 2 })),
      ...timeline(drain, later(scale(1))),
    },
    "a budget over a new workload and a changed one": {
      ...withOther(isNew),
      ...withObjects(budget({ minAvailable: 0, selector: {} })),
      ...timeline(drain, later(restart)),
    },
    "one eviction under a budget": {
      ...withObjects(budget({ maxUnavailable: 1 })),
      ...expecting({ drained: { node: "n0", within: "2s" } }),
    },
    "two evictions under none": {
      ...withWeb({ runningOn: ["n0", "n0"] }),
      ...expecting({ drained: { node: "n0", within: "2s" } }),
    },
    "a workload that the timeline creates": timeline({ apply: [newDeployment] }),
    "a rolling update during a drain": timeline(drain, restart),
    "a Recreate update after a drain": { ...withWeb(recreates), ...timeline(drain, later(restart)) },
    "a Recreate update beside another's overlap": {
      ...withWeb(recreates, { name: "other", ...isNew }),
      timeline: [{ at: "1s", restart: "deployment/other" }, later(restart)],
    },
    "a StatefulSet in two drains at once": {
      ...withWeb({ kind: "StatefulSet" }),
      ...timeline(drain, { drain: "node/n1" }),
    },
    "availability in two drains at once": { ...timeline(drain, { drain: "node/n2" }), ...available(1) },
    "availability of a workload that has started by then": { ...withWeb(isNew), ...available(0) },
    "availability of all in an upgrade": { ...timeline(upgrade), ...available(0, "all") },
    "availability of all beside a DaemonSet": { ...withWeb({}, daemon()), ...available(0, "all") },
    "availability of one in an upgrade beside a DaemonSet": {
      ...withWeb({}, daemon()),
      ...timeline(upgrade),
      ...available(0),
    },
    "anti-affinity by zone for one evicted pod": {
      nodes: nodes({ zone: "c" }),
      ...withWeb({ runningOn: ["n0"], pod: apart(ZONE) }),
    },
    "the same for a StatefulSet in two drains": {
      ...withWeb({ kind: "StatefulSet", runningOn: ["n0"], pod: apart(ZONE) }),
      ...timeline(drain, { drain: "node/n1" }),
    },
    "the same for one new pod": { ...withWeb({ ...isNew, replicas: 1, pod: apart(ZONE) }), timeline: [] },
    "anti-affinity by zone towards other labels": {
      nodes: nodes({ zone: "c" }),
      ...withWeb({ runningOn: ["n0"], pod: apart(ZONE) }, { name: "other", runningOn: ["n0"] }),
    },
    "anti-affinity by zone within another namespace": withOther({
      namespace: "far",
      runningOn: ["n0"],
      pod: apart(ZONE),
    }),
  }),
)("%s is covered", async (_, fields) => {
  expect(await unmetIn(fields)).toBeUndefined();
});

test.each([
  ["an uncordon after a drain", "slow", timeline(drain, later({ uncordon: "node/n0" }))],
  ["availability in one rollout", "any", { ...timeline(restart), ...available(0) }],
  [
    "availability of a new workload",
    "slow",
    { ...withWeb(isNew), ...timeline({ cordon: "node/n3" }), ...available(0) },
  ],
])("%s is covered at %s timing", async (_, timings, fields) => {
  const [claim] = (await certify(await prepared({ ...BASE, ...fields }))).claims;
  expect(claim).toMatchObject({ timings });
});

test.each(CONDITIONS)("%s stops a certificate", async (condition) => {
  for (const fields of CASES[condition]) expect.soft(await unmetIn(fields)).toMatch(new RegExp(`^${condition}: `));
});
