import { describe, expect, it } from "vitest";
import { scenarioOf } from "../../../scenario/testing/scenarios.ts";
import { configOf } from "../config.ts";
import { app, CAPACITY, dumpedNode, nodeClass, oneOf, onKarpenter, pool, TYPE, ZONE } from "../testing/scenarios.ts";

const AWS = "karpenter.k8s.aws/instance-";
const ON_DEMAND = oneOf(CAPACITY, "on-demand");
const MIB = 2 ** 20;

const onAws = (requirements, workload = app("web", 1), ...objects) =>
  onKarpenter({
    instanceTypes: undefined,
    objects: [pool({ requirements: [ON_DEMAND, ...requirements] }), ...objects],
    workloads: [workload],
  });

const sizeOf = ({ world }) => world.store.list("Node")[0].status.allocatable;

describe("the built-in table", () => {
  it("sizes m5.large as Karpenter's documentation does", async () => {
    expect(sizeOf(await onAws([oneOf(TYPE, "m5.large")]))).toMatchObject({
      cpu: "1930m",
      memory: "6903Mi",
      pods: "29",
      "ephemeral-storage": "17Gi",
    });
  });

  it("follows the node class's kubelet and disk", async () => {
    const kubelet = { maxPods: 110, systemReserved: { cpu: "100m" }, evictionHard: { "memory.available": "500Mi" } };
    const custom = nodeClass({
      kubelet,
      blockDeviceMappings: [{ deviceName: "/dev/xvda", ebs: { volumeSize: "100Gi" } }],
    });
    expect(sizeOf(await onAws([oneOf(TYPE, "m5.large")], undefined, custom))).toMatchObject({
      cpu: "1830m",
      memory: "6503Mi",
      pods: "110",
      "ephemeral-storage": "89Gi",
    });
  });

  it("answers the provider's labels, and marks its prices as estimates", async () => {
    const { fleet, result, messagesOf } = await onAws([
      oneOf(`${AWS}category`, "m", "r"),
      { key: `${AWS}generation`, operator: "Gt", values: ["6"] },
      oneOf(`${AWS}cpu-manufacturer`, "intel"),
    ]);
    expect([fleet, result.status]).toEqual([["m7i-flex.large/on-demand"], "ok"]);
    expect(messagesOf("Launched")[0]).toContain("at an estimated 0.09576 an hour");
  });

  it("has GPUs", async () => {
    expect((await onAws([], app("train", 1, { resources: { "nvidia.com/gpu": 1 } }))).fleet).toEqual([
      "g4dn.xlarge/on-demand",
    ]);
  });

  it.each([
    ["a family that it lacks", [oneOf(`${AWS}family`, "x2idn")]],
    ["a label that it does not know", [{ key: `${AWS}network-bandwidth`, operator: "Gt", values: ["9999"] }]],
    ["more memory than its types have", [], { name: "huge", cpu: 1, memory: "3Ti" }],
    ["a zone that nothing shows", [], app("web", 1, { pod: { nodeSelector: { [ZONE]: "us-east-1f" } } })],
  ])("leaves %s unmodelled", async (_, ...given) => {
    const { result, unmodelled } = await onAws(...given);
    expect([result.status, unmodelled]).toEqual(["inconclusive", ["karpenter/instance-types/default"]]);
  });

  it.each([[oneOf(TYPE, "m5.large")], [oneOf(`${AWS}cpu`, "2", "4")]])(
    "is sure that a pod is too large for %j",
    async (requirement) => {
      const { result, waits } = await onAws([requirement], app("web", 6));
      expect(result.status).toBe("failed");
      expect(waits).toMatch(/a node needs 6 cpu, 100Mi memory, and its types offer at most [\d.]+m? cpu/);
    },
  );
});

it("doubts a drift that only its own few types block", async () => {
  const merge = { spec: { template: { spec: { requirements: [oneOf(`${AWS}category`, "x")] } } } };
  const timeline = [{ at: "5m", patch: { target: "nodepool/default", merge } }];
  const [node, claim] = dumpedNode("old", { type: "m6i.2xlarge" });
  const workloads = [app("web", 1, { runningOn: ["old"] })];
  const { result } = await onKarpenter({
    instanceTypes: undefined,
    objects: [pool(), node, claim],
    workloads,
    timeline,
  });
  expect(result.status).toBe("inconclusive");
});

it("takes a type, and its real size, from a dump's nodes", async () => {
  const objects = dumpedNode("old", { type: "z9.huge", cpu: "31" });
  const { fleet } = await onKarpenter({
    instanceTypes: undefined,
    objects: [pool({ requirements: [ON_DEMAND, oneOf(TYPE, "z9.huge")] }), ...objects],
    workloads: [app("web", 30, { replicas: 2 })],
  });
  expect(fleet).toEqual(["z9.huge/on-demand", "z9.huge/on-demand"]);
});

it("decides by a NodeOverlay's price, and bills the real one", async () => {
  const spec = { requirements: [oneOf(TYPE, "small")], priceAdjustment: "+500%" };
  const overlay = { apiVersion: "karpenter.sh/v1alpha1", kind: "NodeOverlay", metadata: { name: "dear" }, spec };
  const { fleet, world } = await onKarpenter({
    flags: { "feature-gates": { NodeOverlay: true } },
    objects: [pool(), overlay],
    workloads: [app("web", 1)],
  });
  expect([fleet, world.store.list("Node")[0].metadata.annotations["simsched/cost-per-hour"]]).toEqual([
    ["large/on-demand"],
    "0.4",
  ]);
});

describe("the AWS CLI's JSON", () => {
  const described = {
    InstanceType: "x2idn.16xlarge",
    SupportedUsageClasses: ["on-demand", "spot"],
    Hypervisor: "nitro",
    ProcessorInfo: { SupportedArchitectures: ["x86_64"], Manufacturer: "Intel" },
    VCpuInfo: { DefaultVCpus: 64 },
    MemoryInfo: { SizeInMiB: 1048576 },
    NetworkInfo: {
      MaximumNetworkInterfaces: 15,
      Ipv4AddressesPerInterface: 50,
      NetworkCards: [{ MaximumNetworkInterfaces: 15, BaselineBandwidthInGbps: 50 }],
    },
  };
  const price = (SpotPrice, Timestamp, ProductDescription = "Linux/UNIX") => ({
    InstanceType: "x2idn.16xlarge",
    AvailabilityZone: "eu-west-1a",
    SpotPrice,
    Timestamp,
    ProductDescription,
  });
  const history = [
    price("2.5", "2025-01-02T00:00:00+00:00"),
    price("9", "2025-01-03T00:00:00+00:00", "Windows"),
    price("1.5", "2025-01-01T00:00:00+00:00"),
  ];
  const resolved = (types) =>
    scenarioOf(`include: [types.json, spot.json]\nobjects: [${JSON.stringify(pool())}]`, {
      files: {
        "types.json": JSON.stringify(types),
        "spot.json": JSON.stringify({ SpotPriceHistory: history, NextToken: "" }),
      },
    });

  it("replaces the table, with the newest Linux spot price", () => {
    const [type, ...others] = configOf(resolved({ InstanceTypes: [described] }).karpenter, 0).catalogueOf(
      "EC2NodeClass/default",
    );
    expect(others).toEqual([]);
    expect(type).toMatchObject({
      labels: { "kubernetes.io/arch": "amd64", [`${AWS}family`]: "x2idn", [`${AWS}network-bandwidth`]: "50000" },
      capacity: { cpu: 64000, pods: 737, memory: 969932 * MIB },
      offerings: [
        { capacityType: "on-demand", isEstimate: true },
        { capacityType: "spot", zone: "eu-west-1a", price: 2.5, isEstimate: false },
      ],
    });
  });

  it.each([
    [{ InstanceTypes: [described], NextToken: "abc" }, "only the first page"],
    [{ InstanceTypes: [{ InstanceType: "m5.large" }] }, "VCpuInfo"],
  ])("refuses a part of an answer", (types, message) => {
    expect(() => resolved(types)).toThrow(message);
  });
});

it.each([
  [pool({ disruption: { consolidationPolicy: "WhenUnderutilized" } }), "not one of WhenEmpty"],
  [pool({ disruption: { budgets: [{ nodes: "0", schedule: "0 9 * * *" }] } }), "both a schedule and a duration"],
  [pool({ disruption: { budgets: [{ nodes: 1 }] } }), "expected text"],
  [pool({ disruption: { consolidateAftr: "1m" } }), "unknown field"],
  [pool({ requirements: [{ key: `${AWS}cpu`, operator: "Gt", values: ["many"] }] }), "one whole number"],
  [pool({ expireAfter: "30d" }), "not a duration"],
])("refuses a NodePool that its CRD would", async (object, message) => {
  await expect(onKarpenter({ objects: [object] })).rejects.toThrow(message);
});
