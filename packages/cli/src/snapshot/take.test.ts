import { mergePatch } from "@simsched/core/api/patches/merge-patch";
import { describe, expect, it } from "vitest";
import { RequestFailure } from "./backoff.ts";
import { pseudonyms, realNames } from "./pseudonyms.ts";
import { takeSnapshot, textOf } from "./take.ts";
import { answer } from "./testing/fake-api.mjs";

const SECRET = "hunter2";
const object = (apiVersion, kind, name, body = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, uid: name, ...metadata },
  ...body,
});
const configMap = (name, data) => object("v1", "ConfigMap", name, { data }, { namespace: "shop" });
const policy = (rule) => object("kyverno.io/v1", "ClusterPolicy", "rules", { spec: { rules: [rule] } });
const templateWith = (container, labels = {}) => ({
  metadata: { labels },
  spec: { containers: [{ name: "main", ...container }] },
});
const pods = (count) => Array.from({ length: count }, (_, index) => object("v1", "Pod", `pod-${index}`));

async function take(objects, { naming = realNames, before = (_path) => {} } = {}) {
  const get = async (path) => before(path) ?? JSON.stringify(answer(objects, path));
  const text = [...textOf(await takeSnapshot(get, naming))].join("");
  const file = JSON.parse(text);
  return { text, ...file, ofKind: (kind) => file.items.filter((item) => item.kind === kind) };
}

const failing = (part, status, times = Number.POSITIVE_INFINITY) => {
  let left = times;
  return (path) => {
    if (path.includes(part) && left-- > 0) throw new RequestFailure(`${status}`, { status });
  };
};

describe("listing", () => {
  it("starts a kind again when its token expires", async () => {
    const { ofKind } = await take(pods(1100), { before: failing("from%2B1000", 410, 1) });
    expect(ofKind("Pod").map(({ metadata }) => metadata.name)).toEqual(pods(1100).map(({ metadata }) => metadata.name));
  });

  it.each([
    [failing("continue", 410), "cannot list Pod: the list expired 4 times"],
    [failing("/pods", 403), "cannot list Pod: 403"],
    [failing("/services", 401), "cannot list Service: 401"],
    [() => "", "the reply is empty"],
    [() => `<html>${SECRET}`, /the reply is not JSON(?!.*hunter)/s],
    [(path) => (path.includes("/jobs") ? "{}" : undefined), "cannot list Job: the reply is not the list"],
    [(path) => (path.includes("/jobs") ? '{"metadata":{"continue":"x"},"items":[]}' : undefined), "circle"],
  ])("fails, case %#", async (before, message) => {
    await expect(take(pods(501), { before })).rejects.toThrow(message);
  });

  it.each([
    [403, "forbidden"],
    [404, "absent"],
  ])("records %i on an optional kind", async (status, reason) => {
    expect((await take([], { before: failing("/limitranges", status) })).gaps).toContainEqual({
      subject: "LimitRange",
      reason,
    });
  });
});

describe("operators' resources", () => {
  const env = [{ name: "A", value: SECRET }];
  const resources = { requests: { cpu: "1" } };
  const placed = { resources, nodeSelector: { pool: "a" }, tolerations: [{ operator: "Exists" }] };
  const annotations = { token: SECRET };
  /** Each with what must be kept, and what must not. */
  const RESOURCES = [
    [
      "monitoring.coreos.com/v1 Prometheus",
      { ...placed, shards: 2, thanos: { resources }, storage: { volumeClaimTemplate: { spec: { resources } } } },
      {
        remoteWrite: [{ url: SECRET }],
        containers: [{ name: "a", env, args: [SECRET] }],
        podMetadata: { annotations },
      },
    ],
    [
      "coroot.com/v1 Coroot",
      { postgres: {}, clickhouse: { ...placed, shards: 2, keeper: { ...placed, storage: { className: "a" } } } },
      { apiKey: SECRET, postgres: { password: SECRET }, nodeAgent: { env, podAnnotations: annotations } },
    ],
    [
      "postgresql.cnpg.io/v1 Cluster",
      { instances: 3, resources, affinity: { podAntiAffinityType: "required", nodeSelector: { pool: "a" } } },
      { env, bootstrap: { initdb: { postInitSQL: [SECRET] } }, plugins: [{ name: "a", parameters: { key: SECRET } }] },
    ],
    ["barmancloud.cnpg.io/v1 ObjectStore", { instanceSidecarConfiguration: { resources } }, { configuration: SECRET }],
    [
      "kafka.strimzi.io/v1 Kafka",
      { kafka: { rack: { topologyKey: "rack" }, template: { pod: { priorityClassName: "a" } } } },
      { kafka: { config: { password: SECRET }, template: { kafkaContainer: { env } } } },
    ],
    [
      "kafka.strimzi.io/v1 KafkaNodePool",
      { replicas: 3, roles: ["broker"], storage: { type: "jbod", volumes: [{ id: 0, size: "1Gi", class: "a" }] } },
      { jvmOptions: { javaSystemProperties: env } },
    ],
    [
      "argoproj.io/v1alpha1 Rollout",
      { strategy: { canary: { steps: [{ setWeight: 20 }, { pause: { duration: "1m" } }] } } },
      { template: templateWith({ env }), strategy: { canary: { analysis: { args: env } } } },
    ],
  ];
  const objectOf = (type, kept, secret) =>
    object(
      ...type.split(" "),
      "it",
      { spec: mergePatch(kept, secret) },
      { annotations: { "cnpg.io/podPatch": SECRET } },
    );

  it.each(RESOURCES)("keeps what places the pods of a %s, and no secret", async (type, kept, secret) => {
    const { text, items } = await take([objectOf(type, kept, secret)]);
    expect(items).toMatchObject([{ spec: kept }]);
    expect(text).not.toContain(SECRET);
  });

  it("keeps only Rollouts when it is anonymized", async () => {
    const { items, gaps } = await take(
      RESOURCES.map((entry) => objectOf(...entry)),
      { naming: pseudonyms() },
    );
    expect(items.map(({ kind }) => kind)).toEqual(["Rollout"]);
    expect(gaps).toContainEqual({ subject: "Prometheus", reason: "withheld" });
  });
});

describe("trimming", () => {
  it("keeps no free text", async () => {
    const container = {
      env: [{ name: "A", value: SECRET }],
      command: [SECRET],
      args: [SECRET],
      livenessProbe: { exec: { command: [SECRET] } },
      readinessProbe: { httpGet: { port: 80, path: SECRET, httpHeaders: [{ name: "A", value: SECRET }] } },
    };
    const template = templateWith(container);
    const status = { message: SECRET, conditions: [{ type: "Ready", message: SECRET }] };
    const { text, items } = await take([
      object("v1", "Pod", "a", { spec: template.spec, status }, { annotations: { note: SECRET } }),
      object("v1", "Secret", "b", { data: { a: SECRET } }),
      configMap("c", { a: SECRET }),
      object("apps/v1", "ControllerRevision", "d", { data: { spec: { template } } }),
      object("batch/v1", "CronJob", "e", { spec: { jobTemplate: { spec: { template } } } }),
      object("storage.k8s.io/v1", "StorageClass", "f", { parameters: { key: SECRET } }),
      object("keda.sh/v1alpha1", "ScaledObject", "g", {
        spec: { triggers: [{ metadata: { host: SECRET, password: "1234567" } }] },
      }),
      object("karpenter.sh/v1", "NodePool", "h", { spec: { userData: SECRET } }),
      policy({ mutate: { patchStrategicMerge: template.spec.containers[0].env.map((env) => ({ env: [env] })) } }),
      policy({ generate: { kind: "Secret", data: { data: { a: SECRET } } } }),
    ]);
    expect(items).toHaveLength(8);
    expect(text).not.toMatch(/hunter2|1234567/);
  });

  it.each([realNames, pseudonyms()])("keeps of a command only how long it sleeps, case %#", async (naming) => {
    const command = ["sh", "-c", `login ${SECRET} && sleep $DELAY; sleep 1m`];
    const env = [{ name: "DELAY", value: "5" }];
    const lifecycle = { postStart: { exec: { command: [SECRET] } }, preStop: { exec: { command } } };
    const spec = {
      initContainers: [
        { env, args: command },
        { env, command, lifecycle, restartPolicy: "Always" },
      ],
      containers: [{ env, command, lifecycle }],
    };
    const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "a", controller: true }];
    const { text, items } = await take(
      [
        object("v1", "Pod", "a", { spec }, { ownerReferences }),
        object("apps/v1", "ReplicaSet", "a", { spec: { template: { spec } } }),
      ],
      { naming },
    );
    const sleep = ["sleep", "65"];
    const hooks = { postStart: { exec: {} }, preStop: { exec: { command: sleep } } };
    for (const { initContainers, containers } of [items[0].spec, items[1].spec.template.spec]) {
      expect([...initContainers, ...containers].map(({ command, lifecycle }) => [command, lifecycle])).toEqual([
        [sleep, undefined],
        [undefined, hooks],
        [sleep, hooks],
      ]);
    }
    expect(text).not.toMatch(/hunter2|login/);
  });

  it("keeps what shows which webhooks, gates and controllers act on an object", async () => {
    const gate = "target-health.elbv2.k8s.aws/web";
    const injection = { "linkerd.io/inject": "enabled", "instrumentation.opentelemetry.io/inject-java": "true" };
    const hook = { "helm.sh/hook": "pre-upgrade", "helm.sh/hook-weight": "-5" };
    const mesh = { "istio-injection": "enabled" };
    const autoscalers = { "karpenter.sh/nodepool": "default", "spotinst.io/node-lifecycle": "spot" };
    const owner = { apiVersion: "karpenter.sh/v1", kind: "NodeClaim", name: "a" };
    const resources = ["nodes", "pods/eviction", "*/*"];
    const webhook = {
      name: "pods.acme.com",
      failurePolicy: "Fail",
      namespaceSelector: { matchLabels: mesh },
      objectSelector: { matchLabels: { a: "b" } },
      rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources, scope: "*" }],
      matchConditions: [{ name: "some" }],
      clientConfig: { service: { name: "hook", namespace: "acme" } },
    };
    const kept = [
      object(
        "v1",
        "Pod",
        "a",
        {
          spec: { serviceAccountName: "web", readinessGates: [{ conditionType: gate }] },
          status: { conditions: [{ type: gate, status: "True" }] },
        },
        { finalizers: ["acme.com/backup"], annotations: injection },
      ),
      object("batch/v1", "Job", "b", {}, { labels: { "kueue.x-k8s.io/queue-name": "team" }, annotations: hook }),
      object(
        "v1",
        "Node",
        "c",
        { status: { conditions: [{ type: "DiskPressure", status: "True" }] } },
        { ownerReferences: [owner], labels: autoscalers },
      ),
      object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "d", { webhooks: [webhook] }),
    ];
    const whole = structuredClone(kept);
    whole[0].metadata.annotations["vault.hashicorp.com/agent-inject-secret-db"] = SECRET;
    const [{ clientConfig, matchConditions }] = whole[3].webhooks;
    Object.assign(clientConfig, { url: SECRET, caBundle: SECRET });
    clientConfig.service.path = SECRET;
    matchConditions[0].expression = SECRET;
    expect((await take(whole)).items).toEqual(kept);

    const [pod, job, node, { webhooks }] = (await take(whole, { naming: pseudonyms() })).items;
    expect(pod.metadata.annotations).toEqual(injection);
    expect(pod.status.conditions[0].type).toBe(pod.spec.readinessGates[0].conditionType);
    expect(Object.keys(job.metadata.labels)).toEqual(["kueue.x-k8s.io/queue-name"]);
    expect(node.metadata).toMatchObject({ ownerReferences: [owner], labels: autoscalers });
    expect(job.metadata.annotations).toEqual(hook);
    expect(webhooks[0]).toMatchObject({ rules: webhook.rules, namespaceSelector: { matchLabels: mesh } });
  });

  it("keeps templates equal or different, whatever they differ in", async () => {
    const set = (kind, value, labels) =>
      object("apps/v1", kind, value, { spec: { template: templateWith({ env: [{ name: "A", value }] }, labels) } });
    const { items } = await take([
      set("ReplicaSet", "old"),
      set("ReplicaSet", "new", { "pod-template-hash": "x" }),
      set("Deployment", "new"),
    ]);
    expect(items.map(({ spec }) => Object.values(spec.template.metadata.annotations))).toEqual([["1"], ["2"], ["2"]]);
  });
});

describe("what policies and autoscalers read", () => {
  const cluster = [
    configMap("tiers", { a: "b" }),
    configMap("limits-eu", { a: "b" }),
    configMap("other", { a: "b" }),
    configMap("cluster-autoscaler-priority-expander", { priorities: "1: [a]" }),
    configMap("descheduler", { "policy.yaml": "kind: DeschedulerPolicy" }),
    object("v1", "Namespace", "shop", {}, { annotations: { "acme.com/tier": "gold", note: SECRET } }),
    policy({
      context: [
        { configMap: { name: "tiers", namespace: "shop" } },
        { configMap: { name: "limits-{{ x }}", namespace: "{{ y }}" } },
      ],
      match: { resources: { annotations: { "acme.com/tier": "gold" } } },
    }),
    object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "caps", {
      spec: { paramKind: { apiVersion: "acme.com/v1", kind: "Cap" } },
    }),
    object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "caps", {
      spec: { policyName: "caps", paramRef: { name: "small" } },
    }),
    object("acme.com/v1", "Cap", "small", { most: 3 }),
    object("acme.com/v1", "Cap", "large", { most: 9 }),
  ];

  it("is kept, and nothing else", async () => {
    const { ofKind } = await take(cluster);
    expect(ofKind("ConfigMap").map(({ metadata }) => metadata.name)).toEqual([
      "tiers",
      "limits-eu",
      "cluster-autoscaler-priority-expander",
      "descheduler",
    ]);
    expect(ofKind("Namespace")[0].metadata.annotations).toEqual({ "acme.com/tier": "gold" });
    expect(ofKind("Cap")).toMatchObject([{ most: 3 }]);
  });

  it("is withheld from an anonymous snapshot, as a gap", async () => {
    const { items, gaps, text } = await take(cluster, { naming: pseudonyms() });
    expect(items.map(({ kind }) => kind)).toEqual(["Namespace"]);
    expect(text).not.toMatch(/acme|shop|gold/);
    for (const subject of ["ClusterPolicy", "ConfigMap"]) expect(gaps).toContainEqual({ subject, reason: "withheld" });
  });

  it.each([
    { validate: { pattern: { env: [{ name: "MODE", value: "safe" }] } } },
    { context: [{ configMap: { name: "{{ a }}", namespace: "{{ b }}" } }] },
    { context: [{ apiCall: { urlPath: "/api/v1/namespaces/a/secrets/b" } }] },
  ])("is a gap when a snapshot never holds it, case %#", async (rule) => {
    const { gaps, ofKind } = await take([policy(rule), configMap("other", { a: SECRET })]);
    expect(gaps).toContainEqual({ subject: "ClusterPolicy/rules", reason: "trimmed" });
    expect(ofKind("ConfigMap")).toEqual([]);
  });
});

it("infers node groups from cloud labels", async () => {
  const node = (name, labels) => object("v1", "Node", name, {}, { labels });
  const pool = { "eks.amazonaws.com/nodegroup": "Big_One" };
  const { nodeGroups } = await take([node("a", pool), node("b", pool), node("c", {})]);
  expect(nodeGroups).toEqual([{ name: "big-one", size: 2, nodeSelector: pool }]);
});

describe("the Cluster Autoscaler", () => {
  const command = ["./cluster-autoscaler", "--expander=priority,least-waste", "--max-nodes-total", "40"];
  const args = [`--cloud-config=${SECRET}`, `--vendor-token=${SECRET}`, "--nodes=1:5:burst"];
  const status = `nodeGroups:
- name: eks-payments-0ac5
  health: { minSize: 1, maxSize: 9 }
  scaleUp: { status: Backoff, backoffInfo: { errorMessage: ${SECRET} } }`;
  const objects = [
    object("v1", "Node", "ip-1", {}, { labels: { "eks.amazonaws.com/nodegroup": "payments" } }),
    object("apps/v1", "Deployment", "scaler", { spec: { template: templateWith({ image: "scaler", command, args }) } }),
    configMap("cluster-autoscaler-status", { status }),
  ];
  const FLAGS = [
    "cluster-autoscaler",
    "--expander=priority,least-waste",
    "--max-nodes-total=40",
    "--vendor-token=$(LEFT_OUT)",
  ];
  const kept = ({ ofKind }) => ({
    command: ofKind("Deployment")[0].spec.template.spec.containers[0].command,
    groups: JSON.parse(ofKind("ConfigMap")[0].data.status).nodeGroups,
  });
  const group = { health: { minSize: 1, maxSize: 9 }, scaleUp: { status: "Backoff" } };

  it("keeps its flags and groups, and nothing else of them", async () => {
    const taken = await take(objects);
    expect(kept(taken)).toEqual({
      command: [...FLAGS, "--nodes=1:5:burst"],
      groups: [{ ...group, name: "eks-payments-0ac5" }],
    });
    expect(taken.text).not.toContain(SECRET);
  });

  it("names a group as its nodes' pool is named, when anonymous", async () => {
    const taken = await take(objects, { naming: pseudonyms() });
    const [name] = Object.values(taken.ofKind("Node")[0].metadata.labels);
    expect(kept(taken)).toEqual({ command: FLAGS, groups: [{ ...group, name }] });
    expect(taken.text).not.toMatch(/payments|burst|hunter2/);
  });
});
