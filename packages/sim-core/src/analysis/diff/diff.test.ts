import { describe, expect, test } from "vitest";
import { fixBudgetOf } from "../../library/time-budget.ts";
import { filesInMemory } from "../../scenario/files.ts";
import { loadManifests, scenarioFromText } from "../../scenario/load.ts";
import { claimsOf } from "./comparison.ts";
import { diff } from "./diff.ts";

const HOST = "kubernetes.io/hostname";
const ZONE = "topology.kubernetes.io/zone";
const THREE_NODES = { nodes: ["a", "b", "c"].map((name) => ({ name, zone: name, cpu: 4, memory: "16Gi" })) };

const object = (apiVersion, kind, name, fields = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

const templateOf = (name, { cpu = "100m", image = "app:1", pod = {}, container = {} }) => ({
  metadata: { labels: { app: name } },
  spec: { containers: [{ name: "main", image, resources: { requests: { cpu } }, ...container }], ...pod },
});

function app(name, { kind = "Deployment", replicas = 3, spec = {}, metadata = {}, ...template } = {}) {
  const selector = { matchLabels: { app: name } };
  return object(
    "apps/v1",
    kind,
    name,
    { spec: { replicas, selector, template: templateOf(name, template), ...spec } },
    metadata,
  );
}

const jobSpec = (name, template) => ({ template: templateOf(name, { ...template, pod: { restartPolicy: "Never" } }) });
const budget = (name, fields = {}) =>
  object("policy/v1", "PodDisruptionBudget", name, {
    spec: { maxUnavailable: 0, selector: { matchLabels: { app: name } } },
    ...fields,
  });
const apart = (name) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey: HOST, labelSelector: { matchLabels: { app: name } } },
      ],
    },
  },
});
const RECREATE = { strategy: { type: "Recreate" } };
const NO_SURGE = { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } };

const denial = (resources, expression, operations = ["CREATE", "UPDATE"]) => [
  object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "rule", {
    spec: {
      matchConstraints: { resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], operations, resources }] },
      validations: [{ expression }],
    },
  }),
  object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "rule", {
    spec: { policyName: "rule", validationActions: ["Deny"] },
  }),
];

function diffOf(base, head, cluster = THREE_NODES, options = {}) {
  const side = (file, objects) =>
    objects.length === 0
      ? { objects, notices: [] }
      : loadManifests([file], filesInMemory({ [file]: objects.map((one) => JSON.stringify(one)).join("\n---\n") }));
  const source = scenarioFromText(
    JSON.stringify({ apiVersion: "simsched/v1", kind: "Scenario", name: "test", ...cluster }),
  );
  return diff({ base: side("base.yaml", base), head: side("head.yaml", head), cluster: source }, options);
}

/** `web stranded on drain node` */
const told = (findings) =>
  findings.map(({ workload, signature: { problem, on } }) => `${workload.split("/").at(-1)} ${problem} on ${on}`);
const open = ({ unmodelled }) => unmodelled.filter(({ affects }) => affects.length > 0).map(({ id }) => id);

describe("making the change", () => {
  test("fails a rollout with no room to surge, though any rollout would stall, and names the line and a fix", async () => {
    const result = await diffOf([app("api", { cpu: "3" })], [app("api", { cpu: "3", image: "app:2" })], THREE_NODES, {
      fixBudget: fixBudgetOf(600_000),
    });
    expect(told(result.findings)).toEqual(["api stranded on apply", "api rolloutStalled on apply"]);
    expect(result).toMatchObject({
      status: "failed",
      changes: [{ object: "Deployment/default/api", change: "changed" }],
    });
    expect(result.findings[1]).toMatchObject({
      phase: "deploy",
      causedBy: { field: "spec.template.spec.containers[0].image", location: { file: "head.yaml" } },
    });
    expect(JSON.stringify(result.findings[1].fix.variant)).toContain("maxUnavailable");
  });

  test("passes no change on a cluster with weaknesses, and tries nothing", async () => {
    const weak = [app("api", { cpu: "3" }), budget("api")];
    expect(await diffOf(weak, weak)).toMatchObject({ status: "ok", changes: [], triedByKind: {} });
  });

  test("does not take a removed or renamed workload for an outage", async () => {
    const result = await diffOf([app("old"), app("gone")], [app("new")]);
    expect(result.findings.filter(({ phase }) => phase === "deploy")).toEqual([]);
    expect(result.changes.map(({ change }) => change)).toEqual(["added", "removed", "removed"]);
  });

  test("finds what goes with a removed namespace, unless that is not pruned", async () => {
    const web = app("web", { metadata: { namespace: "shop" } });
    const namespace = (annotations) => object("v1", "Namespace", "shop", {}, { annotations });
    expect(told((await diffOf([namespace(), web], [web])).findings)).toContain("web outage on apply");
    expect((await diffOf([namespace({ "kustomize.toolkit.fluxcd.io/prune": "disabled" }), web], [web])).status).toBe(
      "ok",
    );
  });

  test("finds a refused update, unless the controller is told to create the object again", async () => {
    const job = (image, annotations) =>
      object("batch/v1", "Job", "migrate", { spec: jobSpec("migrate", { image }) }, { annotations });
    expect((await diffOf([job("app:1")], [job("app:2")])).findings[0].detail).toContain("immutable");
    const forced = await diffOf([job("app:1")], [job("app:2", { "kustomize.toolkit.fluxcd.io/force": "enabled" })]);
    expect(forced.findings).toEqual([]);
  });

  test("finds an unchanged object that a new policy refuses, and a refused removal", async () => {
    const service = object("v1", "Service", "web", { spec: { type: "NodePort", ports: [{ port: 80 }] } });
    const result = await diffOf([service], [service, ...denial(["services"], "object.spec.type != 'NodePort'")]);
    expect(result.findings).toMatchObject([{ workload: "Service/default/web", phase: "deploy" }]);
    const guard = denial(["services"], "false", ["DELETE"]);
    expect((await diffOf([service, ...guard], guard)).findings[0].detail).toContain("delete");
  });

  test("makes its requests as the scenario's user", async () => {
    const policy = denial(["deployments"], "'platform' in request.userInfo.groups");
    const statusAs = async (user) =>
      (
        await diffOf(policy, [...policy, app("web", { replicas: 1 })], {
          ...THREE_NODES,
          settings: { admission: { user } },
        })
      ).status;
    expect([await statusAs("ada"), await statusAs({ name: "ada", groups: ["platform"] })]).toEqual(["failed", "ok"]);
  });

  test("finds a bystander that is preempted, even if it comes back", async () => {
    const high = object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 1000 });
    const cluster = {
      nodes: [
        { name: "a", cpu: 4, memory: "8Gi" },
        { name: "b", cpu: 4, memory: "8Gi" },
      ],
      workloads: [{ name: "db", kind: "StatefulSet", cpu: 3, runningOn: ["a"] }],
    };
    const big = app("big", {
      replicas: 1,
      cpu: "3",
      pod: { priorityClassName: "high", nodeSelector: { [HOST]: "a" } },
    });
    expect(told((await diffOf([high], [high, big], cluster)).findings)).toContain("db outage on apply");
  });

  test("plays the restart that a Secret's new value brings, and does not show the value", async () => {
    const secret = (password) => object("v1", "Secret", "login", { stringData: { password } });
    const metadata = { annotations: { "reloader.stakater.com/auto": "true" } };
    const api = app("api", { cpu: "3", metadata, container: { envFrom: [{ secretRef: { name: "login" } }] } });
    const result = await diffOf([secret("first-value"), api], [secret("second-value"), api]);
    expect(told(result.findings)).toContain("api rolloutStalled on apply");
    expect(JSON.stringify(result)).not.toContain("-value");
    expect((await diffOf([secret("first-value"), api], [secret("first-value"), api])).changes).toEqual([]);
  });

  test("starts no rollout of BASE over a snapshot's trimmed workload, which would hide the change's own", async () => {
    const live = { ...app("api", { cpu: "3", metadata: { uid: "1" } }), status: { replicas: 3, readyReplicas: 3 } };
    live.spec.template.metadata.annotations = { "simsched/trimmed-template": "1" };
    const api = (image) => app("api", { cpu: "3", image, container: { env: [{ name: "MODE", value: "live" }] } });
    const result = await diffOf([api("app:1")], [api("app:2")], { ...THREE_NODES, objects: [live] });
    expect([result.earlier, told(result.findings)]).toEqual([
      [],
      ["api stranded on apply", "api rolloutStalled on apply"],
    ]);
  });

  test("gives the cost before and after", async () => {
    const cluster = {
      nodeGroups: [{ name: "pool", min: 2, max: 9, node: { cpu: 4, memory: "8Gi" }, costPerHour: 0.5 }],
    };
    const result = await diffOf(
      [app("web", { replicas: 2, cpu: "3" })],
      [app("web", { replicas: 4, cpu: "3" })],
      cluster,
    );
    expect(result.costPerHour).toEqual({ before: 1, after: 2 });
  });
});

describe("drilling both sides", () => {
  test("finds a budget that blocks a drain, with or without the status that kubectl writes, and its removal resolves that", async () => {
    for (const added of [budget("web"), budget("web", { status: { currentHealthy: 0 } })]) {
      const { findings } = await diffOf([app("web")], [app("web"), added]);
      expect(findings).toMatchObject([
        {
          phase: "drill",
          problem: "drainBlocked",
          causedBy: { object: "PodDisruptionBudget/default/web", change: "added" },
        },
      ]);
    }
    const back = await diffOf([app("web"), budget("web")], [app("web")]);
    expect([back.status, told(back.resolved)]).toEqual(["ok", ["web drainBlocked on drain node"]]);
  });

  test("finds what a removed class or ConfigMap does to the next pod", async () => {
    const pairs = [
      [object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 10 }), { pod: { priorityClassName: "high" } }],
      [object("v1", "ConfigMap", "settings"), { container: { envFrom: [{ configMapRef: { name: "settings" } }] } }],
    ];
    for (const [needed, options] of pairs) {
      const { findings } = await diffOf([needed, app("web", options)], [app("web", options)]);
      expect(told(findings)).toContain("web rolloutStalled on restart");
      expect(findings[0].causedBy).toMatchObject({ change: "removed", location: { file: "base.yaml" } });
    }
  });

  test("finds that a change takes the room that another workload needs", async () => {
    const cluster = {
      ...THREE_NODES,
      workloads: [{ name: "api", namespace: "other", cpu: "1500m", runningOn: ["a", "b", "c"] }],
    };
    const web = (cpu) => app("web", { cpu, spec: NO_SURGE, pod: apart("web") });
    expect(told((await diffOf([web("100m")], [web("2")], cluster)).findings)).toContain(
      "api rolloutStalled on restart",
    );
  });

  test("finds a budget on an operator's pods", async () => {
    const pg = object("postgresql.cnpg.io/v1", "Cluster", "pg", { spec: { instances: 3, storage: { size: "1Gi" } } });
    const disk = object(
      "storage.k8s.io/v1",
      "StorageClass",
      "disk",
      { provisioner: "nfs.csi.k8s.io" },
      { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    );
    const guard = budget("extra", {
      spec: { minAvailable: 3, selector: { matchLabels: { "cnpg.io/cluster": "pg" } } },
    });
    expect(told((await diffOf([disk, pg], [disk, pg, guard])).findings)).toContain("pg drainBlocked on drain node");
  });

  test("finds that a NodePool's lower limit leaves no node for a rollout", async () => {
    const cluster = {
      instanceTypes: [{ name: "m", cpu: 4, memory: "16Gi", zones: ["a"], prices: { "on-demand": 0.1 } }],
    };
    const template = {
      spec: { requirements: [], nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" } },
    };
    const pool = (cpu) => object("karpenter.sh/v1", "NodePool", "default", { spec: { limits: { cpu }, template } });
    const web = app("web", { replicas: 2, cpu: "3" });
    expect(told((await diffOf([pool(100), web], [pool(8), web], cluster)).findings)).toContain(
      "web rolloutStalled on restart",
    );
    expect((await diffOf([pool(100), web], [pool(200), web], cluster)).status).toBe("ok");
  });

  test("runs a Job of a changed CronJob", async () => {
    const report = (cpu) =>
      object("batch/v1", "CronJob", "report", {
        spec: { schedule: "0 3 * * *", jobTemplate: { spec: jobSpec("report", { cpu }) } },
      });
    expect(told((await diffOf([report("1")], [report("64")])).findings)).toEqual(["report stranded on run"]);
    expect((await diffOf([report("1")], [report("2")])).status).toBe("ok");
  });

  test("only notes what is true of every cluster for a new workload, and finds it where an old one gets it", async () => {
    const added = await diffOf([], [app("db", { kind: "StatefulSet", replicas: 1 }), app("web", { replicas: 1 })]);
    expect(added.findings).toEqual([]);
    expect(told(added.notes)).toEqual(expect.arrayContaining(["db outage on fail node", "web outage on drain node"]));
    expect(told((await diffOf([app("web", { replicas: 2 })], [app("web", { replicas: 1 })])).findings)).toContain(
      "web outage on drain node",
    );
  });

  test("only notes an outage that every rollout of BASE has, unless it gets far longer or passes the tolerance", async () => {
    const web = (image, initialDelaySeconds = 0) =>
      app("web", {
        image,
        spec: RECREATE,
        container: { readinessProbe: { tcpSocket: { port: 80 }, initialDelaySeconds } },
      });
    const usual = await diffOf([web("app:1")], [web("app:2")]);
    expect([usual.status, told(usual.notes)]).toEqual(["ok", ["web outage on apply"]]);
    expect(told((await diffOf([web("app:1")], [web("app:2", 300)])).findings)).toContain("web outage on apply");
    expect((await diffOf([web("app:1")], [web("app:2", 50)], THREE_NODES, { toleratedOutageMs: 40_000 })).status).toBe(
      "failed",
    );
  });

  test.each([1, 2, 3, 4, 5, 6])("blames no bad luck on a harmless change, from seed %i", async (turn) => {
    const apps = (cpu) => [
      app("a", { replicas: 2, cpu }),
      app("b", { replicas: 2, cpu: "1100m" }),
      app("c", { replicas: 2, cpu: "700m" }),
      app("d", { replicas: 1, cpu: "1900m" }),
    ];
    expect((await diffOf(apps("500m"), apps("501m"), THREE_NODES, { seed: turn * 100 })).findings).toEqual([]);
  });

  test("accepts what the baseline has", async () => {
    const accepted = [{ workload: "Deployment/default/web", problem: "drainBlocked", on: "drain node" }];
    const result = await diffOf([app("web")], [app("web"), budget("web")], THREE_NODES, { baseline: { accepted } });
    expect([result.status, result.accepted.length]).toEqual(["ok", 1]);
  });
});

describe("what cannot be judged", () => {
  test("a change without a cluster", async () => {
    expect(await diffOf([], [app("web")], {})).toMatchObject({ status: "inconclusive" });
    expect(await diffOf([app("web")], [app("web", { cpu: "64" })], {})).toMatchObject({ status: "inconclusive" });
  });

  test("a change to a workload that is stuck in BASE, unless it makes that worse or mends it", async () => {
    const after = (head) =>
      diffOf([app("web", { cpu: "8", spec: RECREATE })], [app("web", { spec: RECREATE, ...head })]);
    expect(open(await after({ cpu: "64" }))).toEqual(["untried/Deployment/default/web"]);
    expect((await after({ cpu: "8", replicas: 5 })).status).toBe("failed");
    expect(told((await after({ cpu: "1" })).resolved)).toContain("web stranded on apply");
  });

  test("a change to a paused Deployment", async () => {
    const paused = (cpu) => app("web", { cpu, spec: { paused: true } });
    expect((await diffOf([paused("1")], [paused("64")])).ok).toBe(false);
    expect((await diffOf([app("web")], [paused("64")])).ok).toBe(false);
  });

  test("a budget for a workload that has no Ready pod", async () => {
    const web = app("web", { cpu: "8" });
    expect(open(await diffOf([web], [web, budget("web")]))).toEqual(["untried/Deployment/default/web"]);
  });

  test("a change to the first of two manifests for one object", async () => {
    expect(open(await diffOf([app("web", { cpu: "1" }), app("web")], [app("web", { cpu: "64" }), app("web")]))).toEqual(
      ["duplicate/Deployment/default/web"],
    );
  });

  test("an unknown operator's resource, when it changes or goes or more room is needed, and not otherwise", async () => {
    const cache = (size) => object("example.com/v1", "CacheCluster", "cache", { spec: { size } });
    const db = (options) => app("db", { kind: "StatefulSet", ...options });
    const statusOf = async (...head) => (await diffOf([cache(1), db()], head)).status;
    expect(await statusOf(cache(9), db())).toBe("inconclusive");
    expect(await statusOf(db())).toBe("inconclusive");
    expect(await statusOf(cache(1), db({ cpu: "1" }))).toBe("inconclusive");
    expect(await statusOf(cache(1), db())).toBe("ok");
    expect(await statusOf(cache(1), db({ image: "app:2" }))).toBe("ok");
  });

  test("a change to the autoscaler's flags", async () => {
    const autoscaler = (flag) =>
      app("cluster-autoscaler", {
        replicas: 1,
        image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.0",
        container: { command: ["./cluster-autoscaler", flag] },
      });
    const result = await diffOf([autoscaler("--max-nodes-total=50")], [autoscaler("--max-nodes-total=3")]);
    expect(open(result)).toContain("untried/Deployment/default/cluster-autoscaler");
  });

  test("a readiness gate, only where the change meets it", async () => {
    const gated = (image) =>
      app("gated", { image, pod: { readinessGates: [{ conditionType: "example.com/in-service" }] } });
    const web = (image) => app("web", { image });
    expect((await diffOf([gated("app:1"), web("app:1")], [gated("app:1"), web("app:2")])).status).toBe("ok");
    expect((await diffOf([gated("app:1")], [gated("app:2")])).status).toBe("inconclusive");
  });
});

describe("in a large cluster", () => {
  const nodes = (name, count, fields = {}) =>
    ["a", "b", "c"].map((zone) => ({ name: `${name}-${zone}`, count, zone, cpu: 8, memory: "32Gi", ...fields }));
  const fillers = Array.from({ length: 70 }, (_, at) => ({
    name: `app-${at}`,
    namespace: "other",
    replicas: 10,
    cpu: "200m",
  }));
  const web = (cpu, pod) => app("web", { replicas: 2, cpu, spec: NO_SURGE, pod: { ...apart("web"), ...pod } });

  test("tries only the nodes of a workload that grows, and only its restart for a new image", async () => {
    const cluster = { nodes: nodes("n", 20), workloads: fillers };
    const { status, triedByKind, notices } = await diffOf([web("100m")], [web("200m")], cluster);
    expect([status, triedByKind.restart, triedByKind["fail zone"]]).toEqual(["ok", 1, 3]);
    expect(triedByKind["drain node"]).toBeLessThanOrEqual(4);
    expect(notices.map(({ id }) => id)).toContain("diff/large-zones");
    expect((await diffOf([app("web")], [app("web", { image: "app:2" })], cluster)).triedByKind).toEqual({ restart: 1 });
  });

  test("still finds a workload that is tied to a zone, and a bystander in a small pool", async () => {
    const pool = { nodeSelector: { pool: "small" }, tolerations: [{ key: "small", operator: "Exists" }] };
    const cluster = {
      nodes: [
        ...nodes("n", 20),
        ...nodes("small", 1, { cpu: "1", labels: { pool: "small" }, taints: ["small:NoSchedule"] }),
      ],
      workloads: [...fillers, { name: "picky", namespace: "third", cpu: "800m", runningOn: ["small-a-1"], pod: pool }],
    };
    const tied = await diffOf([web("100m")], [web("100m", { nodeSelector: { [ZONE]: "a" } })], cluster);
    expect(told(tied.findings)).toContain("web stranded on fail zone");
    const crowded = await diffOf([web("100m")], [web("300m", pool)], cluster);
    expect(told(crowded.findings)).toEqual(
      expect.arrayContaining(["picky rolloutStalled on restart", "picky stranded on fail zone"]),
    );
  });
});

const warnings = ({ notices }) => notices.filter(({ kind }) => kind === "warning").map(({ message }) => message);

describe("a lasting finding that BASE has too", () => {
  test("is new when it takes more pods", async () => {
    const { findings } = await diffOf(
      [app("web", { cpu: "1", replicas: 9 })],
      [app("web", { cpu: "1", replicas: 12 })],
    );
    expect(told(findings)).toContain("web stranded on drain node");
    expect(findings[0].remark).toContain("4 of 12 pods missing");
  });

  test("is new when it has another cause", async () => {
    const base = [app("web"), budget("web")];
    const { findings } = await diffOf(base, [...base, budget("web", { metadata: { name: "second" } })]);
    expect(told(findings)).toEqual(["web drainBlocked on drain node"]);
  });

  test("is not new when a neighbour shrinks, or a StatefulSet grows", async () => {
    const tight = app("web", { cpu: "1", replicas: 9 });
    expect((await diffOf([tight, app("b", { cpu: "300m" })], [tight, app("b", { cpu: "200m" })])).status).toBe("ok");
    const db = (replicas) => [app("db", { kind: "StatefulSet", replicas })];
    expect((await diffOf(db(3), db(4))).status).toBe("ok");
  });
});

describe("a VPA without a recommendation", () => {
  const targetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
  const vpa = (more) =>
    object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", { spec: { targetRef, ...more } });

  test("does not excuse a pod that fits no node", async () => {
    const result = await diffOf([app("web"), vpa()], [app("web", { cpu: "64" }), vpa()]);
    expect(result.status).toBe("failed");
    expect(result.findings[0].remark).toContain("keeps the requests in its manifest");
  });

  test("leaves open only a change to it, or one that needs room", async () => {
    const settings = (a) => object("v1", "ConfigMap", "settings", { data: { a } });
    const base = [app("web"), vpa(), settings("1")];
    const resourcePolicy = { containerPolicies: [{ containerName: "*", minAllowed: { cpu: "64" } }] };
    expect((await diffOf(base, base.with(2, settings("2")))).status).toBe("ok");
    expect(open(await diffOf(base, base.with(1, vpa({ resourcePolicy }))))).toEqual(["vpa/web"]);
    expect(open(await diffOf(base, base.with(0, app("web", { replicas: 4 }))))).toEqual(["vpa/web"]);
  });
});

describe("a name that nothing provides", () => {
  const reading = (name) => app("web", { container: { envFrom: [{ secretRef: { name } }] } });

  test.each([
    ["Secret/default/typo", [reading("typo")]],
    ["Secret/default/pull", [app("web", { pod: { imagePullSecrets: [{ name: "pull" }] } })]],
    ["ServiceAccount/default/typo", [app("web", { pod: { serviceAccountName: "typo" } })]],
    ["Namespace/typo", [object("v1", "Namespace", "shop"), app("web", { metadata: { namespace: "typo" } })]],
  ])("is doubted: %s", async (missing, head) => {
    expect(open(await diffOf([app("web")], head))).toEqual([`missing/${missing}`]);
  });

  test("is not doubted if BASE uses it, or a custom resource makes it", async () => {
    expect((await diffOf([reading("old")], [{ ...reading("old"), metadata: { name: "next" } }])).status).toBe("ok");
    const maker = object("external-secrets.io/v1", "ExternalSecret", "login", { spec: {} });
    expect((await diffOf([app("web")], [maker, reading("login")])).status).toBe("ok");
  });

  test("is doubted when the custom resource that made it goes", async () => {
    const maker = object("external-secrets.io/v1", "ExternalSecret", "login", { spec: {} });
    expect(open(await diffOf([maker, reading("login")], [reading("login")]))).toEqual(["missing/Secret/default/login"]);
  });
});

test("a DaemonSet that no node suits any more is down", async () => {
  const agent = (pod) => [app("agent", { kind: "DaemonSet", pod, spec: { replicas: undefined } })];
  expect(told((await diffOf(agent({}), agent({ nodeSelector: { a: "b" } }))).findings)).toEqual([
    "agent outage on apply",
  ]);
});

describe("a warning", () => {
  test("tells of a higher maxReplicas that cannot fit", async () => {
    const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
    const upTo = (maxReplicas) => [
      app("web", { cpu: "1" }),
      object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
        spec: { scaleTargetRef, minReplicas: 3, maxReplicas },
      }),
    ];
    expect(warnings(await diffOf(upTo(6), upTo(12)))).toEqual([]);
    expect(warnings(await diffOf(upTo(6), upTo(13)))).toEqual([expect.stringContaining("to 13, and only 12 can run")]);
  });

  test("tells of a workload that is scaled to zero", async () => {
    expect(warnings(await diffOf([app("web")], [app("web", { replicas: 0 })]))).toEqual([
      "Deployment/default/web goes from 3 pods to none.",
    ]);
  });

  test("tells of the volumes that a StatefulSet leaves behind, or can no longer get", async () => {
    const disk = object("storage.k8s.io/v1", "StorageClass", "disk", { provisioner: "nfs.csi.k8s.io" });
    const claim = {
      storageClassName: "disk",
      accessModes: ["ReadWriteOnce"],
      resources: { requests: { storage: "1Gi" } },
    };
    const spec = { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim }] };
    const db = (name) => [disk, app(name, { kind: "StatefulSet", replicas: 1, spec })];
    expect(warnings(await diffOf(db("old"), db("new")))).toEqual([
      expect.stringContaining("default/data-old-0 any more"),
    ]);
    expect(warnings(await diffOf(db("old"), db("old").slice(1)))).toEqual([expect.stringContaining("disk is gone")]);
  });
});

test("names an operator's request, and not the limit that rose with it", async () => {
  const sized = (memory) => [
    object("monitoring.coreos.com/v1", "Prometheus", "main", {
      spec: { resources: { limits: { memory }, requests: { memory } } },
    }),
  ];
  expect((await diffOf(sized("1Gi"), sized("500Gi"))).findings[0].causedBy.field).toBe(
    "spec.resources.requests.memory",
  );
});

test("a cause that only some samples show counts as chance, though its problem comes every time", () => {
  const because = (rule) => ({ signature: { workload: "web", problem: "stranded", on: "drain node" }, rules: [rule] });
  const [usual, rare] = [because("PodTopologySpread"), because("InterPodAffinity")];
  expect(claimsOf(usual, [[usual], [usual, rare]])).toEqual([usual]);
  expect(claimsOf(rare, [[usual], [usual, rare]])).toMatchObject([{ ...rare, byChance: true }, { rules: [] }]);
});

test("offers no fix that only moves the pod away from the node that was drained", async () => {
  const { findings } = await diffOf(
    [app("web", { replicas: 2 }), budget("none")],
    [app("web", { replicas: 1 }), budget("none")],
    THREE_NODES,
    {
      fixBudget: fixBudgetOf(600_000),
    },
  );
  const titles = findings.flatMap(({ fix }) => fix?.title ?? []);
  expect(new Set(titles)).toEqual(new Set(["Give web one more replica"]));
});

test("does not call a degradation resolved because too few replicas are left to have one", async () => {
  const twoNodes = { nodes: THREE_NODES.nodes.slice(0, 2) };
  const resolved = async (replicas) =>
    told((await diffOf([app("web")], [app("web", { replicas })], twoNodes)).resolved);
  expect(await resolved(4)).toContain("web degraded on fail node");
  expect(await resolved(2)).toEqual([]);
});
