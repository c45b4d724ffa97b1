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
const autoscaler = (name, minReplicas) =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", name, {
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name },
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
const apart = (topologyKey) => ({
  affinity: {
    podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: ofApp("web") }] },
  },
});
const available = (atLeast, target = "deployment/web") => expecting({ available: { target, atLeast } });
const rolledOut = (within) => ({
  ...timeline(restart),
  ...expecting({ rolledOut: { target: "deployment/web", within } }),
});
const zoneGroup = (zone) => ({ nodeGroups: [{ name: zone, min: 0, max: 3, nodeSelector: { [ZONE]: zone } }] });

const BASE = {
  nodes: nodes(),
  ...withWeb(),
  ...timeline(drain),
  ...expecting({ scheduled: { target: "all", within: "0s" } }),
};

const CASES = {
  "user-code": [{ extensions: { checks: { own: {} } } }],
  component: [{ extensions: { components: [{ name: "newcomer" }] } }],
  kind: [withObjects(object("resource.k8s.io/v1", "DeviceClass", "gpu", { spec: {} }))],
  "scheduler-profile": [{ settings: { scheduler: { profiles: [{ schedulerName: "default-scheduler" }] } } }],
  "node-health": [
    withObjects(
      object("v1", "Node", "short", {
        status: { conditions: ["Ready", "DiskPressure"].map((type) => ({ type, status: "True" })) },
      }),
    ),
  ],
  "at-rest": [withObjects(runningPod(undefined)), withOther({ annotations: { "simsched/run-for": "100h" } })],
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
  "upgrade-alone": [timeline(upgrade, { cordon: "node/n3" }), { ...timeline(upgrade), ...zoneGroup("b") }],
  "drain-timeout": [timeline({ upgrade: { drainTimeout: "1h" } })],
  "what-changes": [
    timeline(patch({ spec: { replicas: 3, template: { metadata: { labels: { new: "yes" } } } } })),
    timeline({ patch: { target: "node/n3", merge: { metadata: { labels: { new: "yes" } } } } }),
  ],
  "trial-run": [
    withWeb({ annotations: { "simsched/startup": "never" } }),
    { ...withOther(), ...available(2, "deployment/other") },
  ],
  bystanders: [
    { nodes: nodes({ taints: ["gone:NoExecute"] }), ...withWeb({ runningOn: ["n0", "n3"] }) },
    { ...withOther(), ...withObjects(autoscaler("other", 2)) },
  ],
  "workload-kind": [withObjects(runningPod("n0"))],
  steady: [{ variants: [{ name: "it", patch: [{ target: "deployment/web", merge: { spec: { replicas: 3 } } }] }] }],
  rollout: [
    {
      ...withWeb({ kind: "StatefulSet", spec: { updateStrategy: { type: "OnDelete" } } }),
      ...timeline({ scale: { target: "statefulset/web", replicas: 3 } }),
    },
  ],
  "pod-autoscaler": [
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
    { ...withWeb({ runningOn: undefined, annotations: { "simsched/run-for": "100h" } }) },
    {
      nodes: nodes({ cpu: "10m", taints: ["brief:NoExecute"] }),
      ...withWeb({
        pod: { tolerations: [{ key: "brief", operator: "Exists", effect: "NoExecute", tolerationSeconds: 9 }] },
      }),
    },
  ],
  volume: [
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
  webhook: [webhook("default"), webhook("far", { matchConditions: [{ name: "any", expression: "true" }] })].map((one) =>
    withObjects(one),
  ),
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
  "scale-down": [zoneGroup("b")],
  uncordon: [timeline(drain, { uncordon: "node/n0", at: "61s" })],
  "run-limit": [{ until: "70s" }],
  check: [expecting({ nodes: { atMost: 4 } })],
  window: [
    expecting({ until: "1h", scheduled: { target: "all", within: "1s" } }),
    { ...withWeb({ runningOn: undefined, replicas: 2 }), timeline: [{ at: "5s", cordon: "node/n3" }], ...available(0) },
  ],
  target: [
    expecting({ evictions: { target: { selector: { app: "web" } }, atMost: 9 } }),
    { ...withWeb({}, daemon()), ...timeline(upgrade), ...available(0, "all") },
  ],
  unmodelled: [withObjects(webhook("far"))],
  overlap: [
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

test.each(CONDITIONS)("%s stops a certificate", async (condition) => {
  for (const fields of CASES[condition]) expect.soft(await unmetIn(fields)).toMatch(new RegExp(`^${condition}: `));
});
