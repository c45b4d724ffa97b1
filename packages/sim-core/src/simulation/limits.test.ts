// The limits of docs/reference/fidelity.md that could hide a failure: each is simulated, or doubted just when the run meets it.
import { describe, expect, it } from "vitest";
import { prove } from "../analysis/prove/prove.ts";
import { node, pod, workload } from "../testing/builders.ts";
import { play, prepared } from "../testing/play.ts";

const nodes = [{ name: "a", cpu: 16, memory: "64Gi", labels: { "topology.kubernetes.io/zone": "z" } }];
const thing = (apiVersion, kind, name, body = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...body,
});

async function outcomeOf(scenario) {
  const { result, world } = await play({ nodes, ...scenario });
  return {
    status: result.status,
    doubts: result.unmodelled.filter(({ affects }) => affects.length > 0).map(({ id }) => id),
    notices: result.notices.map(({ id }) => id),
    refusals: result.events.filter(({ reason }) => reason === "Refused").map(({ message }) => message),
    replicas: world.store.get("Deployment/default/web")?.spec.replicas,
  };
}

async function expectDoubts(scenario, ...doubts) {
  expect(await outcomeOf(scenario)).toMatchObject({ status: doubts.length > 0 ? "inconclusive" : "ok", doubts });
}

describe("volumes", () => {
  const DRIVER = "ebs.csi.aws.com";
  const storageClass = (provisioner = DRIVER) =>
    thing("storage.k8s.io/v1", "StorageClass", "disk", { provisioner, volumeBindingMode: "WaitForFirstConsumer" });
  const csiNode = (name, ...drivers) => thing("storage.k8s.io/v1", "CSINode", name, { spec: { drivers } });
  const spec = {
    storageClassName: "disk",
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: "60Gi" } },
  };
  const db = (replicas) =>
    workload("StatefulSet", "db", { replicas, volumeClaimTemplates: [{ metadata: { name: "data" }, spec }] });

  it("doubts a CSI driver that the node lacks", async () => {
    await expectDoubts(
      { objects: [storageClass("kubernetes.io/aws-ebs"), csiNode("a"), db(1)] },
      `csi-driver/${DRIVER}`,
    );
    await expectDoubts({ objects: [storageClass(), csiNode("a", { name: DRIVER }), db(1)] });
    await expectDoubts({ objects: [storageClass("rancher.io/local-path"), csiNode("a"), db(1)] });
    await expectDoubts({ objects: [storageClass(), csiNode("a"), db(0)] });
  });

  it("doubts volumes that together exceed the published capacity", async () => {
    const offer = thing("storage.k8s.io/v1", "CSIStorageCapacity", "a", {
      storageClassName: "disk",
      nodeTopology: {},
      capacity: "100Gi",
    });
    await expectDoubts({ objects: [storageClass(), offer, db(2)] }, "storage-capacity/disk");
    await expectDoubts({ objects: [storageClass(), offer, db(1)] });
  });

  it("doubts more disks on a node without a CSINode than other nodes take", async () => {
    const other = csiNode("other", { name: DRIVER, allocatable: { count: 2 } });
    await expectDoubts({ objects: [storageClass(), other, db(3)] }, `attach-limit/${DRIVER}`);
    await expectDoubts({ objects: [storageClass(), other, db(2)] });
    await expectDoubts({ objects: [storageClass(), db(26)] }, `attach-limit/${DRIVER}`);
  });
});

describe("quotas", () => {
  const quota = (hard, used) => thing("v1", "ResourceQuota", "q", { spec: { hard }, status: used && { hard, used } });
  const service = (name, spec) =>
    thing("v1", "Service", name, {
      spec: {
        ports: [
          { name: "p80", port: 80 },
          { name: "p443", port: 443 },
        ],
        ...spec,
      },
    });
  const balancer = { type: "LoadBalancer" };

  it.each([
    ["services.loadbalancers", 1, balancer, true],
    ["services.loadbalancers", 1, { type: "NodePort" }, false],
    ["services.nodeports", 3, { type: "NodePort" }, true],
    ["services.nodeports", 3, balancer, true],
    ["services.nodeports", 3, { ...balancer, allocateLoadBalancerNodePorts: false }, false],
  ])("counts %s up to %i for %j", async (name, most, spec, isRefused) => {
    const { refusals } = await outcomeOf({
      objects: [quota({ [name]: most }), service("a", balancer), service("b", spec)],
    });
    expect(refusals).toEqual(isRefused ? [expect.stringContaining(`exceeded quota: q, requested: ${name}=`)] : []);
  });

  it("doubts what would not fit beside objects that only the quota's status shows", async () => {
    await expectDoubts({ objects: [quota({ services: 5 }, { services: "5" }), service("a")] }, "quota/q");
    await expectDoubts({ objects: [quota({ services: 5 }, { services: "4" }), service("a")] });
  });
});

describe("Pod Security", () => {
  const KEY = "container.apparmor.security.beta.kubernetes.io/main";
  const ENFORCE = "pod-security.kubernetes.io/enforce";
  const namespace = (version = "latest") =>
    thing("v1", "Namespace", "default", {}, { labels: { [ENFORCE]: "baseline", [`${ENFORCE}-version`]: version } });
  const refusalsOf = async (options, version) =>
    (await outcomeOf({ objects: [namespace(version), { ...pod("p", options), status: undefined }] })).refusals;

  it("reads AppArmor annotations, and answers in the API server's words", async () => {
    const annotations = { [KEY]: "unconfined" };
    const breach = (who) => [
      `pods "p" is forbidden: violates PodSecurity "baseline:latest": forbidden AppArmor profiles (${who} and annotation must not set AppArmor profile type to "Unconfined", "${KEY}="unconfined"")`,
    ];
    expect(await refusalsOf({ annotations })).toEqual(breach('container "main"'));
    expect(await refusalsOf({ annotations, securityContext: { appArmorProfile: { type: "Unconfined" } } })).toEqual(
      breach("pod"),
    );
    expect(await refusalsOf({ annotations: { [KEY]: "runtime/default" } })).toEqual([]);
  });

  it("allows a sysctl from the version that added it", async () => {
    const options = { securityContext: { sysctls: [{ name: "net.ipv4.tcp_keepalive_time", value: "60" }] } };
    expect(await refusalsOf(options, "v1.28")).toEqual([expect.stringContaining("forbidden sysctls")]);
    expect(await refusalsOf(options, "v1.29")).toEqual([]);
  });

  it.each([
    [{ spec: { containers: [{ name: "main", image: "new" }] } }, 1],
    [{ metadata: { labels: { a: "b" } } }, 0],
  ])("checks a running pod again only for a new image: %j", async (strategic, count) => {
    const objects = [namespace(), pod("p", { nodeName: "a", hostPID: true })];
    const { refusals } = await outcomeOf({ objects, timeline: [{ at: "1s", patch: { target: "pod/p", strategic } }] });
    expect(refusals).toEqual(Array(count).fill(expect.stringContaining("host namespaces")));
  });
});

describe("pod autoscalers", () => {
  const target = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
  const web = { name: "web", cpu: "100m", replicas: 2 };
  const hpa = (name) =>
    thing("autoscaling/v2", "HorizontalPodAutoscaler", name, {
      spec: { scaleTargetRef: { ...target, name }, maxReplicas: 6 },
    });
  const load = (figures) => ({ at: "1m", load: { target: "deployment/web", ...figures } });

  it("doubts new pods under a VPA that has yet to recommend", async () => {
    const vpa = (updateMode) =>
      thing("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", {
        spec: { targetRef: target, updatePolicy: { updateMode } },
      });
    const timeline = [{ at: "1m", recommend: { target: "vpa/web", cpu: "200m" } }];
    await expectDoubts({ objects: [vpa("Initial")], workloads: [web] }, "vpa/web");
    await expectDoubts({ objects: [vpa("Initial")], workloads: [web], timeline });
    await expectDoubts({ objects: [vpa("Off")], workloads: [web] });
    await expectDoubts({ objects: [vpa("Initial")], workloads: [{ ...web, runningOn: ["a", "a"] }, { name: "api" }] });
  });

  it("lets another owner's finished pod without requests stop an HPA, until it is deleted", async () => {
    const job = { name: "migrate", kind: "Job", labels: { app: "web" }, annotations: { "simsched/run-for": "10s" } };
    const scenario = { objects: [hpa("web")], workloads: [web, job], timeline: [load({ cpu: 2 })] };
    expect((await outcomeOf(scenario)).replicas).toBe(2);
    const timeline = [...scenario.timeline, { at: "10m", delete: "job/migrate" }];
    expect((await outcomeOf({ ...scenario, timeline })).replicas).toBe(6);
  });

  it.each([
    ["web", 2],
    ["canary", 6],
  ])("stops an HPA whose pods another's target selects: app=%s", async (app, replicas) => {
    const labels = { app, track: "canary" };
    const canary = workload("Deployment", "canary", { selector: { matchLabels: labels } });
    canary.spec.template.metadata.labels = labels;
    const objects = [hpa("web"), hpa("canary"), canary];
    expect((await outcomeOf({ objects, workloads: [web], timeline: [load({ cpu: 2 })] })).replicas).toBe(replicas);
  });

  it.each([
    ["paused-scale-out", "true", 2, 50, 2],
    ["paused-scale-out", "true", 0, 50, 0],
    ["paused-scale-out", "true", 2, 0, 0],
    ["paused-scale-out", "false", 2, 50, 5],
    ["paused-scale-in", "true", 2, 0, 2],
    ["paused-scale-in", "true", 2, 50, 5],
    ["paused", "True", 2, 50, 2],
    ["force-activation", "true", 0, 0, 1],
  ])("obeys KEDA's %s: %s, from %i replicas under a load of %i", async (name, value, replicas, prometheus, wanted) => {
    const spec = { scaleTargetRef: target, triggers: [{ type: "prometheus", metadata: { threshold: "10" } }] };
    const objects = [
      thing(
        "keda.sh/v1alpha1",
        "ScaledObject",
        "web",
        { spec },
        { annotations: { [`autoscaling.keda.sh/${name}`]: value } },
      ),
    ];
    const timeline = [load({ metrics: { prometheus } })];
    expect((await outcomeOf({ objects, workloads: [{ ...web, replicas }], timeline })).replicas).toBe(wanted);
  });
});

describe("Kyverno's ConfigMap", () => {
  const rule = {
    name: "no",
    match: { any: [{ resources: { kinds: ["Pod"] } }] },
    validate: { failureAction: "Enforce", deny: {} },
  };
  const policy = thing("kyverno.io/v1", "ClusterPolicy", "no", { spec: { rules: [rule] } });
  const config = (data) => thing("v1", "ConfigMap", "kyverno", { data }, { namespace: "kyverno" });
  const selecting = (operator) =>
    JSON.stringify({
      namespaceSelector: { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator, values: ["default"] }] },
    });
  const podIn = (namespace) => ({ ...pod("p", { namespace }), status: undefined });

  it.each([
    [{ resourceFilters: "[Event,*,*] [*/*,default,*]" }, "default", 0],
    [{ webhooks: selecting("NotIn") }, "default", 0],
    [{ resourceFilters: "[Event,*,*]" }, "default", 1],
    [{ resourceFilters: "[Event,*,*]" }, "kube-system", 1],
  ])("decides what the policies see: %j in %s", async (data, namespace, refusals) => {
    const outcome = await outcomeOf({ objects: [policy, config(data), podIn(namespace)] });
    expect([outcome.refusals.length, outcome.doubts]).toEqual([refusals, []]);
  });

  it("is doubted for what is not read, if there are policies", async () => {
    const unread = config({ resourceFilters: "[Pod,*,*]", webhooks: selecting("In") });
    await expectDoubts({ objects: [policy, unread, podIn("default")] }, "kyverno/configuration");
    await expectDoubts({ objects: [unread, podIn("default")] });
  });
});

describe("what the API server would check", () => {
  const odd = workload("Deployment", "web", { pod: { colour: "red" } });

  it("doubts an unknown field in a manifest, and not in a dump", async () => {
    await expectDoubts({ timeline: [{ at: "0s", apply: [odd] }] }, "unknown-fields/web");
    await expectDoubts({ objects: [{ ...odd, metadata: { name: "web", uid: "u" }, status: { replicas: 1 } }] });
  });

  it("doubts an unknown field in a kind that holds no pods", async () => {
    const service = { apiVersion: "v1", kind: "Service", metadata: { name: "web" }, spec: { colour: {} } };
    await expectDoubts({ timeline: [{ at: "0s", apply: [service] }] }, "unknown-fields/web");
  });

  it.each([
    [workload("Deployment", "web", { pod: { priorityClass: "high" } }), "Did you mean priorityClassName?"],
    [{ ...workload("Deployment", "web"), replicas: 9 }, "It belongs under spec"],
  ])("refuses a slip", async (manifest, mend) => {
    await expect(outcomeOf({ timeline: [{ at: "0s", apply: [manifest] }] })).rejects.toThrow(mend);
  });

  it("says that the CEL of an applied policy is not type-checked", async () => {
    const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }];
    const spec = { matchConstraints: { resourceRules }, validations: [{ expression: "true" }] };
    const policy = thing("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "p", { spec });
    expect((await outcomeOf({ timeline: [{ at: "0s", apply: [policy] }] })).notices).toContain("input/cel-types");
    expect((await outcomeOf({ objects: [policy] })).notices).not.toContain("input/cel-types");
  });
});

describe("a proof lists a fixed order only when it met it", () => {
  const heldFixed = async (scenario) => (await prove(await prepared(scenario))).heldFixed.join("\n");

  it("of a DaemonSet under a quota", async () => {
    const under = (pods) => ({
      objects: [
        node("a"),
        node("b"),
        thing("v1", "ResourceQuota", "q", { spec: { hard: { pods } } }),
        workload("DaemonSet", "d"),
      ],
    });
    expect(await heldFixed(under(1))).toContain("fills nodes in order of name");
    expect(await heldFixed(under(2))).not.toContain("fills nodes in order of name");
  });

  it("of the autoscaler", async () => {
    const nodeGroups = [{ name: "g", min: 1, max: 2, node: { cpu: 1, memory: "4Gi" } }];
    const withReplicas = (replicas) => ({ nodeGroups, workloads: [{ name: "web", cpu: "600m", replicas }] });
    expect(await heldFixed(withReplicas(2))).toContain("a workload at a time");
    expect(await heldFixed(withReplicas(1))).not.toContain("the autoscaler");
  });
});
