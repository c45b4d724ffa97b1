import { describe, expect, test } from "vitest";
import { prove } from "../analysis/prove/prove.ts";
import { messageOf } from "../engine/event-log.ts";
import { play, prepared } from "../testing/play.ts";
import { checks, kyverno, native } from "./cel/testing/policies.ts";
import { policy } from "./testing/cluster.ts";

const nodes = [{ name: "n", count: 2, cpu: 2, memory: "4Gi" }];
const web = { name: "web", cpu: 1, runningOn: ["n-1"] };
const WEB = "deployment/web";
const drain = { drain: "node/n-1" };

const on = (operation, resource) => ({
  matchConstraints: {
    resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: [operation], resources: [resource] }],
  },
});
/** Its message is the name of who asked. */
const refusing = (operation, resource, expression = "false") =>
  native({ ...on(operation, resource), validations: [{ expression, messageExpression: "request.userInfo.username" }] });
const lifted = (at, guard) => ({ at, delete: `ValidatingAdmissionPolicyBinding/${guard[1].metadata.name}` });
const denying = (resources, conditions) =>
  policy("keep", { match: { resources }, validate: { failureAction: "Enforce", deny: { conditions } } });
const account = (name) => `system:serviceaccount:kube-system:${name}`;

const messagesOf = (world, wanted) =>
  world.log
    .all()
    .filter(({ reason }) => reason === wanted)
    .map(messageOf);
const summariesOf = ({ simulation }) =>
  simulation
    .result()
    .waits.map(({ summary }) => summary)
    .join("\n");
const playing = (objects, acts, more = {}) =>
  play({ nodes, workloads: [web], objects, timeline: acts.map((act) => ({ at: "1m", ...act })), ...more });

const resource = (apiVersion, kind, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: "web", ...metadata },
  spec,
});
const podSpec = { containers: [{ name: "app", image: "app" }] };
const job = (spec) =>
  resource(
    "batch/v1",
    "Job",
    { template: { spec: { ...podSpec, restartPolicy: "Never" } }, ...spec },
    { name: "once" },
  );
const endless = {
  spec: { containers: [{ name: "app", image: "app" }], restartPolicy: "Never" },
  metadata: { annotations: { "simsched/startup": "never" } },
};
const hpa = resource("autoscaling/v2", "HorizontalPodAutoscaler", {
  scaleTargetRef: { kind: "Deployment", name: "web" },
  minReplicas: 2,
  maxReplicas: 3,
});
const scaledObject = resource(
  "keda.sh/v1alpha1",
  "ScaledObject",
  { scaleTargetRef: { name: "web" }, triggers: [{ type: "kafka", metadata: { lagThreshold: "5" } }] },
  { annotations: { "autoscaling.keda.sh/force-activation": "true" } },
);
const claim = resource("v1", "PersistentVolumeClaim", {
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: "1Gi" } },
});
const urgent = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "urgent" }, value: 10 };
const taint = { patch: { target: "node/n-1", merge: { spec: { taints: [{ key: "broken", effect: "NoExecute" }] } } } };
const toZero = { scale: { target: WEB, replicas: 0 } };
const DELETE = ["DELETE", "pods"];
const EVICT = ["CREATE", "pods/eviction"];
const SCALE = ["UPDATE", "*/scale"];

describe("a program whose request is refused says so, and asks again", () => {
  test.each([
    ["a ReplicaSet", DELETE, account("replicaset-controller"), [toZero]],
    [
      "a StatefulSet",
      DELETE,
      account("statefulset-controller"),
      [{ restart: "statefulset/web" }],
      { workloads: [{ ...web, kind: "StatefulSet" }] },
    ],
    [
      "a DaemonSet",
      DELETE,
      account("daemon-set-controller"),
      [{ restart: "daemonset/web" }],
      { workloads: [{ name: "web", kind: "DaemonSet", cpu: 1 }] },
    ],
    [
      "a Job at its deadline",
      DELETE,
      account("job-controller"),
      [],
      { with: [job({ activeDeadlineSeconds: 20, template: endless })] },
    ],
    ["a Job that counts a pod", ["UPDATE", "pods"], account("job-controller"), [], { with: [job()] }],
    [
      "the TTL controller",
      ["DELETE", "jobs"],
      account("ttl-after-finished-controller"),
      [],
      { with: [job({ ttlSecondsAfterFinished: 5 })] },
    ],
    ["the garbage collector", DELETE, account("generic-garbage-collector"), [{ delete: WEB }]],
    [
      "the namespace controller",
      ["DELETE", "deployments"],
      account("namespace-controller"),
      [{ delete: "namespace/shop" }],
      {
        workloads: [{ ...web, namespace: "shop" }],
        with: [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } }],
      },
    ],
    ["the pod garbage collector", DELETE, account("pod-garbage-collector"), [{ delete: "node/n-1" }]],
    ["the kubelet", DELETE, "system:node:n-1", [drain]],
    [
      "the scheduler",
      DELETE,
      "system:kube-scheduler",
      [],
      {
        with: [urgent],
        workloads: [
          { ...web, replicas: 2, runningOn: ["n-1", "n-2"] },
          { name: "db", cpu: 2, pod: { priorityClassName: "urgent" } },
        ],
      },
    ],
    ["an upgrade that evicts", EVICT, "kubernetes-admin", [{ upgrade: {} }]],
    ["an upgrade that cordons", ["UPDATE", "nodes"], "kubernetes-admin", [{ upgrade: {} }]],
    [
      "an upgrade that uncordons",
      ["UPDATE", "nodes", "has(object.spec.unschedulable)"],
      "kubernetes-admin",
      [{ upgrade: {} }],
    ],
    ["the node controller", ["DELETE", "nodes"], account("node-controller"), [{ upgrade: { surge: 1 } }]],
    ["an HPA", SCALE, account("horizontal-pod-autoscaler"), [], { with: [hpa] }],
    [
      "KEDA",
      SCALE,
      "system:serviceaccount:keda:keda-operator",
      [],
      { with: [scaledObject], workloads: [{ name: "web", cpu: 1, replicas: 0 }] },
    ],
    [
      "a finalizer's controller",
      ["UPDATE", "persistentvolumeclaims"],
      account("pvc-protection-controller"),
      [{ delete: "pvc/web" }],
      { with: [claim] },
    ],
  ])("%s", async (_, request, user, acts, { with: others = [], ...more } = {}) => {
    const guard = refusing(...request);
    const stuck = await playing([...guard, ...others], acts, more);
    expect(stuck.result.ending).toBe("stuck");
    expect(summariesOf(stuck)).toMatch(
      new RegExp(`is refused by ValidatingAdmissionPolicy/.*denied request: ${user}$`, "m"),
    );
    const freed = await playing([...guard, ...others], [...acts, lifted("30m", guard)], more);
    expect([freed.result.ending, summariesOf(freed)]).toEqual(["settled", ""]);
  });
});

test.each([
  ["kubectl drain", EVICT, drain, /The drain of n-1 waits for 1 pod. The eviction of .* is refused/],
  ["kubectl drain at its cordon", ["UPDATE", "nodes"], drain, /The cordon that begins the drain of n-1 is refused/],
  ["the taint manager", DELETE, taint, /The taint manager's deletion .*node-controller/],
  ["kubectl delete", ["DELETE", "deployments"], { delete: WEB }, /The request to delete it was refused/],
  ["kubectl scale", SCALE, toZero, /The request to scale it was refused/],
])("%s does not ask again", async (_, request, act, summary) => {
  const guard = refusing(...request);
  const played = await playing(guard, [act, lifted("5m", guard)]);
  expect([played.result.status, played.world.store.podsOn("n-1").length]).toEqual(["failed", 1]);
  expect(summariesOf(played)).toMatch(summary);
});

test("a second drain finishes what the first could not", async () => {
  const guard = refusing(...EVICT);
  const { result } = await playing(guard, [drain, lifted("5m", guard), { at: "6m", ...drain }]);
  expect(result.ending).toBe("settled");
});

test("a pod that its kubelet may not delete stays, and gives up its room", async () => {
  const { world } = await playing(refusing(...DELETE), [drain]);
  expect(world.store.podsOn("n-1").map(({ status }) => status.phase)).toEqual(["Failed"]);
});

test("the descheduler evicts once it may", async () => {
  const guard = refusing(...EVICT);
  const plugin = "RemovePodsViolatingNodeTaints";
  const descheduler = {
    apiVersion: "descheduler/v1alpha2",
    kind: "DeschedulerPolicy",
    profiles: [{ pluginConfig: [{ name: plugin }], plugins: { deschedule: { enabled: [plugin] } } }],
  };
  const tainted = {
    patch: { target: "node/n-1", merge: { spec: { taints: [{ key: "old", effect: "NoSchedule" }] } } },
  };
  const { world } = await playing([...guard, descheduler], [tainted, lifted("30m", guard)]);
  expect(messagesOf(world, "RequestRefused")[0]).toContain(account("descheduler"));
  expect(world.log.all().find(({ reason }) => reason === plugin).atMs).toBeGreaterThanOrEqual(30 * 60_000);
});

test.each([
  [EVICT, /failed to drain and delete node.*kube-system:cluster-autoscaler/],
  [["UPDATE", "nodes"], /^failed to mark the node as toBeDeleted.*kube-system:cluster-autoscaler/],
])("the cluster autoscaler keeps a node when %j is refused", async (request, event) => {
  const { world } = await play({
    nodeGroups: [{ name: "n", min: 1, max: 2, size: 2, node: { cpu: 4, memory: "8Gi" } }],
    workloads: [{ name: "web", cpu: "100m", replicas: 2, runningOn: ["n-1", "n-2"] }],
    objects: refusing(...request),
    until: "30m",
  });
  expect(messagesOf(world, "ScaleDownFailed").join("\n")).toMatch(new RegExp(event, "m"));
  expect(world.store.count("Node")).toBe(2);
});

describe("Kyverno", () => {
  const isWeb = [{ key: "{{ request.object.metadata.name }}", operator: "Equals", value: "web" }];
  const overTwo = [{ key: "{{ request.object.spec.replicas }}", operator: "GreaterThan", value: 2 }];
  const toThree = { scale: { target: WEB, replicas: 3 } };
  const loop = { foreach: [{ list: "request.object.spec.containers", deny: {} }], failureAction: "Enforce" };
  test.each([
    ["a deny on DELETE", denying({ kinds: ["Deployment"], operations: ["DELETE"] }, isWeb), { delete: WEB }, "failed"],
    ["a deny that names no operation", denying({ kinds: ["Deployment"] }, isWeb), { delete: WEB }, "failed"],
    ["a deny on CREATE", denying({ kinds: ["Deployment"], operations: ["CREATE"] }), { delete: WEB }, "ok"],
    ["a loop over the object", policy("keep", { validate: loop }), { delete: WEB }, "ok"],
    ["a deny on the scale", denying({ kinds: ["Deployment/scale"] }, overTwo), toThree, "failed"],
    [
      "the same within its limit",
      denying({ kinds: ["Deployment/scale"] }, overTwo),
      { scale: { target: WEB, replicas: 2 } },
      "ok",
    ],
    ["a deny on the Deployment", denying({ kinds: ["Deployment"] }, overTwo), toThree, "ok"],
    ["a deny on evictions", denying({ kinds: ["Pod/eviction"] }), drain, "failed"],
    ["a deny that the kubelet is excluded from", denying({ kinds: ["Pod"], operations: ["DELETE"] }), drain, "ok"],
    ["a deny on bindings", denying({ kinds: ["Pod/binding"] }), toThree, "inconclusive"],
    ["a ValidatingPolicy", kyverno("ValidatingPolicy", { ...on(...SCALE), ...checks("false") }), toThree, "failed"],
  ])("%s", async (_, guard, act, status) => {
    expect((await playing([guard], [act])).result.status).toBe(status);
  });

  test("may change a scale", async () => {
    const capping = policy(
      "cap",
      { mutate: { patchStrategicMerge: { spec: { replicas: 2 } } } },
      { kinds: ["Deployment/scale"] },
    );
    const { world } = await playing([capping], [toThree]);
    expect(world.store.get("Deployment/default/web").spec.replicas).toBe(2);
  });

  test("holds up even the kubelet while it is down", async () => {
    const played = await playing([denying({ kinds: ["Pod"], operations: ["DELETE"] })], [drain], {
      workloads: [web, { name: "kyverno", namespace: "kyverno", replicas: 0 }],
      settings: { admission: { installs: { main: { backend: "deployment/kyverno/kyverno" } } } },
    });
    expect(summariesOf(played)).toMatch(/The kubelet's deletion .* is refused by validate.kyverno.svc-fail/);
  });
});

describe("a webhook whose only pod is on its way out", () => {
  const guarded = (operation, name) => [
    resource("v1", "Service", { selector: { app: "guard" }, ports: [{ port: 443 }] }, { name: "guard" }),
    {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata: { name: "guard" },
      webhooks: [
        {
          name: "guard.example.com",
          admissionReviewVersions: ["v1"],
          sideEffects: "None",
          clientConfig: { service: { namespace: "default", name: "guard" } },
          rules: on(operation, name).matchConstraints.resourceRules,
        },
      ],
    },
  ];
  const more = { workloads: [web, { name: "guard", cpu: "100m", runningOn: ["n-1"] }], assume: ["webhook/guard"] };

  test("lets the garbage collector delete that pod, but not the kubelet", async () => {
    const played = await playing(guarded(...DELETE), [{ delete: "deployment/guard" }], more);
    expect(summariesOf(played)).toMatch(/^The kubelet's deletion of Pod\/default\/guard-.*no endpoints available/);
  });

  test.each([
    ["n-1", "violated"],
    ["n-2", "proved"],
  ])("on %s makes the drain of n-1 %s", async (node, verdict) => {
    const source = await prepared({
      ...more,
      nodes,
      workloads: [web, { name: "z-guard", labels: { app: "guard" }, cpu: "100m", runningOn: [node] }],
      objects: guarded(...EVICT),
      timeline: [{ at: "1m", ...drain }],
      expect: [{ name: "drains", drained: { node: "n-1", within: "10m" } }],
    });
    expect((await prove(source)).expectations[0].verdict).toBe(verdict);
  });
});

test("a refused deletion says nothing of what is admitted", async () => {
  const admitted = { target: WEB, field: "spec.restartPolicy", equals: "Always" };
  const { result } = await playing(refusing(...DELETE), [toZero], { expect: [{ name: "kept", admitted }] });
  expect(result.expectations[0].verdict).toBe("held");
});

test("a rollout that a refused deletion holds does not blame maxUnavailable", async () => {
  const summaries = summariesOf(await playing(refusing("DELETE", "pods"), [{ restart: WEB }]));
  expect(summaries).toContain("is refused by");
  expect(summaries).not.toContain("maxUnavailable");
});
