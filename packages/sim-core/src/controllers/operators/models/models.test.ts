import { describe, expect, test } from "vitest";
import { podRequests } from "../../../api/pod/resources.ts";
import { refOf } from "../../../api/ref.ts";
import { change, dumpOf, NODES, playWith, requests, resource } from "../testing/cluster.ts";

const monitoring = (kind, spec) => resource("monitoring.coreos.com/v1", kind, "main", spec);
const postgres = (spec, metadata) =>
  resource("postgresql.cnpg.io/v1", "Cluster", "pg", { instances: 3, storage: { size: "1Gi" }, ...spec }, metadata);
const coroot = (spec = {}) => resource("coroot.com/v1", "Coroot", "co", spec);
const kafka = (spec = {}) => resource("kafka.strimzi.io/v1", "Kafka", "bus", { kafka: {}, ...spec });
const pool = (name, spec) =>
  resource(
    "kafka.strimzi.io/v1",
    "KafkaNodePool",
    name,
    { replicas: 3, roles: ["broker"], storage: { type: "ephemeral" }, ...spec },
    { labels: { "strimzi.io/cluster": "bus" } },
  );
const primaryOf = ({ pods }) => pods.find(({ metadata }) => metadata.labels["cnpg.io/instanceRole"] === "primary");
const deleted = ({ said }) => said("SuccessfulDelete").map(({ message }) => /[\w-]+-\d+/.exec(message)[0]);
const sized = { resources: requests("1") };

describe.each([
  ["Prometheus", [monitoring("Prometheus", sized)], (part) => part],
  ["Alertmanager", [monitoring("Alertmanager", sized)], (part) => part],
  ["ThanosRuler", [monitoring("ThanosRuler", sized)], (part) => part],
  ["Coroot", [coroot({ clickhouse: sized })], (clickhouse) => ({ clickhouse })],
  ["CloudNativePG", [postgres(sized)], (part) => part],
  ["Strimzi", [pool("brokers", sized), kafka()], (part) => part],
])("%s", (_, objects, within) => {
  const [subject] = objects;
  const dump = async () => dumpOf((await playWith(objects)).world);

  test("comes up, with nothing in doubt", async () => {
    const { result, pods } = await playWith(objects);
    expect([result.status, result.unmodelled]).toEqual(["ok", []]);
    expect(pods.length).toBeGreaterThan(0);
  });

  test("leaves a dump alone, also when its manifest is applied again", async () => {
    const { result, said } = await playWith(await dump(), { timeline: [{ at: "1m", apply: objects }] });
    expect([result.status, said("SuccessfulCreate"), said("SuccessfulDelete")]).toEqual(["ok", [], []]);
  });

  test("strands a pod that is raised beyond any node, however the change arrives", async () => {
    const entry = change(subject, within({ resources: requests(64) }));
    const raised = JSON.parse(JSON.stringify(subject).replace('"cpu":"1"', '"cpu":64'));
    const live = await dump();
    const variants = (variant) => [{ variants: [{ name: "v", ...variant }] }, { variant: "v" }];
    for (const { result } of [
      await playWith(objects, { timeline: [entry] }),
      await playWith(live, { timeline: [entry] }),
      await playWith([...live, raised]),
      await playWith(live, ...variants({ patch: [entry.patch] })),
      await playWith(live, ...variants({ objects: [raised] })),
    ]) {
      expect([result.status, result.ending, result.unmodelled.map(({ message }) => message).join()]).toEqual([
        "failed",
        "stuck",
        "",
      ]);
      expect(result.waits.flatMap(({ fields }) => fields)).toContainEqual({
        object: refOf(subject),
        path: expect.arrayContaining(["requests", "cpu"]),
      });
    }
  });

  test("doubts a changed field that it does not know, but not one that was there", async () => {
    const entry = change(subject, { sidecars: 3 });
    const { result, doubts, world } = await playWith(objects, { timeline: [entry] });
    expect([result.status, doubts]).toEqual(["inconclusive", [expect.stringContaining("changes spec.sidecars")]]);
    expect((await playWith(dumpOf(world), { workloads: [{ name: "web" }] })).result.status).toBe("ok");
  });
});

describe("the Prometheus Operator", () => {
  test("makes a StatefulSet for each shard, with the sidecars' requests", async () => {
    const spec = {
      replicas: 2,
      shards: 2,
      resources: requests("500m"),
      thanos: { resources: requests("200m") },
      containers: [
        { name: "config-reloader", resources: requests("5m") },
        { name: "proxy", image: "p", resources: requests("30m") },
      ],
    };
    const { names, pods } = await playWith([monitoring("Prometheus", spec)]);
    expect(names).toEqual(["0", "1", "shard-1-0", "shard-1-1"].map((end) => `prometheus-main-${end}`));
    expect(podRequests(pods[0].spec)).toMatchObject({ cpu: 735, memory: 50 * 2 ** 20 });
  });

  test.each(["Prometheus", "Alertmanager", "ThanosRuler"])("passes every placement field of a %s on", async (kind) => {
    const placement = {
      nodeSelector: { pool: "infra" },
      affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: "rack" }] } },
      tolerations: [{ operator: "Exists" }],
      topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "rack", whenUnsatisfiable: "DoNotSchedule" }],
      priorityClassName: "system-cluster-critical",
      schedulerName: "other",
    };
    const { world } = await playWith([monitoring(kind, placement)]);
    expect(world.store.list("StatefulSet")[0].spec.template.spec).toMatchObject(placement);
  });

  test("pins shards to zones, spreads by shard, and deletes a shard that is no longer wanted", async () => {
    const prometheus = monitoring("Prometheus", {
      shards: 3,
      shardingStrategy: { mode: "Topology", topology: { values: ["b", "c"] } },
      topologySpreadConstraints: [
        { maxSkew: 1, topologyKey: "rack", whenUnsatisfiable: "ScheduleAnyway", additionalLabelSelectors: "OnShard" },
      ],
    });
    const nodes = NODES.map((node) => ({ ...node, zone: node.name }));
    const { pods } = await playWith([prometheus], { nodes, timeline: [change(prometheus, { shards: 2 })] });
    expect(pods.map(({ spec }) => spec.nodeName)).toEqual(["b", "c"]);
    expect(pods[1].spec.topologySpreadConstraints[0].labelSelector.matchLabels["operator.prometheus.io/shard"]).toBe(
      "1",
    );
  });

  test.each([
    [{ scrapeInterval: "1m" }, 0, 0],
    [{ retention: "1d" }, 1, 0],
    [{ storage: { volumeClaimTemplate: { spec: { resources: { requests: { storage: "1Gi" } } } } } }, 1, 7],
  ])("after %j has restarted %i times, with %i s of downtime", async (spec, restarts, downtime) => {
    const prometheus = monitoring("Prometheus", { replicas: 2 });
    const { said, result } = await playWith([prometheus], { timeline: [change(prometheus, spec)] });
    expect([result.status, said("Scheduled").length, result.totals.downtime]).toEqual([
      "ok",
      2 + 2 * restarts,
      downtime,
    ]);
  });

  test("keeps what only the real operator knows when it changes a dumped StatefulSet", async () => {
    const prometheus = monitoring("Prometheus", sized);
    const dump = JSON.parse(JSON.stringify(dumpOf((await playWith([prometheus])).world)).replaceAll('"10m"', '"300m"'));
    const { pods } = await playWith(dump, { timeline: [change(prometheus, { resources: requests(2) })] });
    expect(podRequests(pods[0].spec).cpu).toBe(2300);
  });

  test("doubts a manifest whose pods are in a dump that lacks the resource", async () => {
    const prometheus = monitoring("Prometheus", sized);
    const dump = dumpOf((await playWith([prometheus])).world).filter(({ kind }) => kind !== "Prometheus");
    expect((await playWith([...dump, prometheus])).doubts).toEqual([
      expect.stringContaining("not the resource as it was"),
    ]);
  });
});

describe("Coroot", () => {
  test("runs ClickHouse's shards and keepers, a Prometheus, the server and both agents", async () => {
    const { result } = await playWith([coroot({ replicas: 2, clickhouse: { shards: 2, replicas: 2 } })]);
    expect(Object.fromEntries(Object.entries(result.workloads).map(([ref, { ready }]) => [ref, ready]))).toEqual({
      "DaemonSet/default/co-node-agent": 3,
      "Deployment/default/co-cluster-agent": 1,
      "Deployment/default/co-prometheus": 1,
      "StatefulSet/default/co-clickhouse-keeper": 3,
      "StatefulSet/default/co-clickhouse-shard-0": 2,
      "StatefulSet/default/co-clickhouse-shard-1": 2,
      // Several need Postgres.
      "StatefulSet/default/co-coroot": 1,
    });
  });

  test("runs only the agents for a server elsewhere", async () => {
    expect((await playWith([coroot({ agentsOnly: { corootURL: "https://x" } })])).pods).toHaveLength(4);
  });

  test("grows ClickHouse's volume without a restart", async () => {
    const timeline = [change(coroot(), { clickhouse: { storage: { size: "200Gi" } } })];
    const run = await playWith([coroot()], { timeline });
    expect(run.get("PersistentVolumeClaim/default/data-co-clickhouse-shard-0-0").spec.resources.requests.storage).toBe(
      "200Gi",
    );
    expect([run.result.status, deleted(run)]).toEqual(["ok", []]);
  });
});

describe("CloudNativePG", () => {
  const drainOfPrimary = async (cluster) => {
    const first = await playWith([cluster]);
    const node = primaryOf(first).spec.nodeName;
    return { node, ...(await playWith(dumpOf(first.world), { timeline: [{ at: "1m", drain: `node/${node}` }] })) };
  };

  test("switches over so that the primary's node drains", async () => {
    const run = await drainOfPrimary(postgres());
    expect([run.result.status, run.said("PrimaryChanged").length]).toEqual(["ok", 1]);
    expect(run.pods.map(({ spec }) => spec.nodeName)).not.toContain(run.node);
  });

  test("blocks the drain of a lone instance, unless it has no budget", async () => {
    expect((await drainOfPrimary(postgres({ instances: 1 }))).result.waits).toMatchObject([
      { problem: "drainBlocked" },
    ]);
    expect((await drainOfPrimary(postgres({ instances: 1, enablePDB: false }))).result.status).toBe("ok");
  });

  test("does not switch over while a replica has no place", async () => {
    const { result } = await drainOfPrimary(postgres({ instances: 4, affinity: { podAntiAffinityType: "required" } }));
    expect(result.waits.map(({ problem }) => problem)).toContain("drainBlocked");
  });

  test("fails over when the primary's node is lost", async () => {
    const node = primaryOf(await playWith([postgres()])).spec.nodeName;
    const run = await playWith([postgres()], { timeline: [{ at: "1m", fail: `node/${node}` }] });
    expect(primaryOf(run).spec.nodeName).not.toBe(node);
  });

  test("replaces the replicas first, and recovers when a bad change is taken back", async () => {
    const cluster = postgres(sized);
    const timeline = [change(cluster, { resources: requests(64) }), change(cluster, { resources: requests(2) }, "9m")];
    const run = await playWith([cluster], { timeline });
    expect([run.result.ending, deleted(run)]).toEqual(["settled", ["pg-3", "pg-3", "pg-2", "pg-1"]]);
  });

  test("takes a dumped pod's requests from its new limits", async () => {
    const cluster = postgres({ resources: { limits: { cpu: 1 } } });
    const timeline = [change(cluster, { resources: { limits: { cpu: 64 } } })];
    expect((await playWith(dumpOf((await playWith([cluster])).world), { timeline })).result.ending).toBe("stuck");
  });

  test("scales with its claims and budgets", async () => {
    const scaledTo = async (instances) => {
      const { names, world } = await playWith([postgres()], { timeline: [change(postgres(), { instances })] });
      const budgets = world.store.list("PodDisruptionBudget").map(({ spec }) => spec.minAvailable);
      return [names, world.store.count("PersistentVolumeClaim"), budgets];
    };
    expect(await scaledTo(2)).toEqual([["pg-1", "pg-2"], 2, [1]]);
    expect(await scaledTo(4)).toEqual([["pg-1", "pg-2", "pg-3", "pg-4"], 4, [1, 2]]);
  });

  test("sizes the backup sidecar by its ObjectStore", async () => {
    const store = resource("barmancloud.cnpg.io/v1", "ObjectStore", "s3", { configuration: {} });
    const cluster = postgres({
      plugins: [{ name: "barman-cloud.cloudnative-pg.io", parameters: { barmanObjectName: "s3" } }],
    });
    const timeline = [change(store, { instanceSidecarConfiguration: { resources: requests(64) } })];
    expect((await playWith([store, cluster])).result.status).toBe("ok");
    expect((await playWith([store, cluster], { timeline })).result.status).toBe("failed");
  });

  test.each([
    [{ metadata: { annotations: { "cnpg.io/hibernation": "on" } } }, "hibernation"],
    [{ metadata: { annotations: { "cnpg.io/somethingNew": "on" } } }, "cnpg.io/somethingNew"],
    [{ spec: { resources: { request: { cpu: 64 } } } }, "resources.request of Pod/default/pg-1"],
    [{ spec: { plugins: [{ name: "other" }] } }, "a plugin"],
    [{ spec: { storage: { size: "1Mi" } } }, "smaller volumes"],
    [{ spec: { primaryUpdateStrategy: "supervised", imageName: "next" } }, "manual switchover"],
  ])("doubts %j", async (merge, text) => {
    const { result, doubts } = await playWith([postgres()], {
      timeline: [{ at: "5m", patch: { target: "Cluster/pg", merge } }],
    });
    expect([result.status, doubts]).toEqual(["inconclusive", [expect.stringContaining(text)]]);
  });
});

describe("Strimzi", () => {
  const volumes = [0, 1].map((id) => ({ id, type: "persistent-claim", size: "1Gi" }));
  const objects = [
    kafka({ entityOperator: { topicOperator: {} } }),
    pool("brokers", { storage: { type: "jbod", volumes } }),
    pool("quorum", { replicas: 1, roles: ["controller"] }),
  ];

  test("makes each pool's pods and claims, and one budget for them all", async () => {
    const { names, get } = await playWith(objects);
    expect(names).toEqual([
      ...[0, 1, 2].map((id) => `bus-brokers-${id}`),
      expect.stringMatching(/^bus-entity/),
      "bus-quorum-0",
    ]);
    expect(get("PersistentVolumeClaim/default/data-1-bus-brokers-2").status.phase).toBe("Bound");
    expect(get("PodDisruptionBudget/default/bus-kafka").status).toMatchObject({
      expectedPods: 4,
      disruptionsAllowed: 1,
    });
  });

  test("rolls the brokers when the Kafka's configuration changes", async () => {
    const run = await playWith(objects, { timeline: [change(objects[0], { kafka: { config: { a: "b" } } })] });
    expect([run.result.status, deleted(run).length]).toEqual(["ok", 4]);
  });

  test("keeps brokers to nodes that have the rack's label, and takes the Kafka's template", async () => {
    const nodes = [...NODES, { ...NODES[0], name: "racked", labels: { rack: "1" }, taints: ["kafka:NoSchedule"] }];
    const spec = { rack: { topologyKey: "rack" }, template: { pod: { tolerations: [{ operator: "Exists" }] } } };
    const { pods } = await playWith([kafka({ kafka: spec }), pool("brokers")], { nodes });
    expect(pods.map(({ spec }) => spec.nodeName)).toEqual(["racked", "racked", "racked"]);
  });

  test("doubts a pool without its Kafka", async () => {
    expect((await playWith([pool("brokers")])).result.status).toBe("inconclusive");
  });
});
