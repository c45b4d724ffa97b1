import { describe, expect, test } from "vitest";
import { capacity } from "../../../analysis/capacity/capacity.ts";
import { noticesOf } from "../../../engine/notices.ts";
import { play, sourceOf } from "../../../testing/play.ts";

const DRIVER = "gpu.example.com";
const object = (kind, name, spec, more = {}) => ({
  apiVersion: "resource.k8s.io/v1",
  kind,
  metadata: { name },
  spec,
  ...more,
});
const cel = (expression) => [{ cel: { expression } }];
const model = (name) => cel(`device.attributes["${DRIVER}"].model == "${name}"`);
const gpus = (...models) => models.map((one, at) => ({ name: `gpu-${at}`, attributes: { model: { string: one } } }));
const slice = (nodeName, devices, pool = {}) =>
  object("ResourceSlice", pool.name ?? nodeName, {
    driver: DRIVER,
    nodeName,
    pool: { name: nodeName, generation: 1, resourceSliceCount: 1, ...pool },
    devices,
  });
const gpuClass = (more = {}) =>
  object("DeviceClass", "gpu", { selectors: cel(`device.driver == "${DRIVER}"`), ...more });
const exactly = (more = {}, name = "gpu") => ({ name, exactly: { deviceClassName: "gpu", ...more } });
const template = (requests = [exactly()], constraints?) =>
  object("ResourceClaimTemplate", "gpu", { spec: { devices: { requests, constraints } } });
const shared = object("ResourceClaim", "shared", { devices: { requests: [exactly()] } });
const train = (more = {}, source: object = { resourceClaimTemplateName: "gpu" }) => ({
  name: "train",
  pod: { resourceClaims: [{ name: "main", ...source }] },
  ...more,
});
const NODES = [
  { name: "a", cpu: 4, memory: "4Gi" },
  { name: "b", cpu: 4, memory: "4Gi" },
];

async function run(objects, { kubernetes, seed, ...more } = {}) {
  const { world, result, simulation } = await play(
    { nodes: NODES, workloads: [train()], objects, settings: { kubernetes }, ...more },
    { seed },
  );
  const running = world.store.list("Pod").filter(({ status }) => status.phase === "Running");
  return {
    world,
    status: result.status,
    places: running
      .map(({ spec }) => spec.nodeName)
      .sort()
      .join(""),
    doubts: [...new Set(noticesOf(world).flatMap(({ kind, id }) => (kind === "unmodelled" ? id : [])))],
    why: JSON.stringify(simulation.ending()),
  };
}

describe("why a pod gets no devices", () => {
  test.each(
    [
      [[exactly({ count: 3 })], "claim main: request gpu needs 3 devices of class gpu: the node has 2"],
      [[exactly({ selectors: model("z") })], "the node has 2, with 2 ruled out by its selectors"],
      [[exactly({ deviceClassName: "gup" })], "request gpu: device class gup does not exist"],
      [[exactly({ count: 2 }), exactly({}, "more")], "requests gpu and more compete for the same free devices"],
      [[exactly({ count: 2 })], `have the same ${DRIVER}/model`, [{ matchAttribute: `${DRIVER}/model` }]],
      [
        [exactly({ selectors: cel(`device.attributes["${DRIVER}"].size > 1`) })],
        "fails on device gpu-0 (no such key: size)",
      ],
    ].map(([requests, words, constraints]) => ({ requests, words, constraints })),
  )("$words", async ({ requests, words, constraints }) => {
    const { status, why } = await run([gpuClass(), slice("a", gpus("x", "y")), template(requests, constraints)]);
    expect([status, why]).toEqual(["failed", expect.stringContaining(words)]);
  });

  test("a selector that does not compile is bad input", async () => {
    await expect(run([gpuClass({ selectors: cel("device.drvier == 'x'") })])).rejects.toThrow(
      "undefined field 'drvier'",
    );
  });

  test.each([
    [object("ResourceSlice", "a", { driver: DRIVER }), /pool/],
    [slice("a", [{ name: "gpu", basic: { taints: "all" } }]), /taints/],
    [template([exactly({ allocationMode: "all" })]), /All/],
  ])("a malformed object is bad input, case %#", (bad, words) => expect(run([bad])).rejects.toThrow(words));
});

describe("a claim's life", () => {
  const ONE_GPU = [gpuClass(), slice("a", gpus("x")), template()];

  test("a rollout that surges waits for a device for ever, and one that recreates does not", async () => {
    const timeline = [{ at: "1m", restart: "deployment/train" }];
    const surging = await run(ONE_GPU, { timeline });
    expect([surging.status, surging.why]).toEqual(["failed", expect.stringContaining("the node has 1, with 1 in use")]);
    const recreating = await run(ONE_GPU, {
      timeline,
      workloads: [train({ spec: { strategy: { type: "Recreate" } } })],
    });
    expect([recreating.status, recreating.world.store.count("ResourceClaim")]).toEqual(["ok", 1]);
  });

  test("the pods of a Job take turns, and leave no claim behind", async () => {
    const job = train({
      kind: "Job",
      annotations: { "simsched/run-for": "1m" },
      spec: { completions: 3, parallelism: 3 },
    });
    const { status, world } = await run(ONE_GPU, { workloads: [job] });
    expect([status, world.store.get("Job/default/train").status.succeeded]).toEqual(["ok", 3]);
    expect(world.store.count("ResourceClaim")).toBe(0);
  });

  test("a pod given with runningOn holds a device", async () => {
    const workloads = [train({ name: "old", runningOn: ["a"] }), train()];
    expect(await run(ONE_GPU, { workloads })).toMatchObject({ status: "failed", places: "a", doubts: [] });
  });

  test("a pod waits for a template that comes later", async () => {
    const timeline = [{ at: "10s", apply: [template()] }];
    expect(await run(ONE_GPU.slice(0, 2), { timeline })).toMatchObject({ places: "a", doubts: [] });
  });

  test.each(["ResourceClaimTemplate/default/gpu", "DeviceClass/gpu", "ResourceSlice/a"])(
    "once %s is deleted, a new pod is stuck",
    async (ref) => {
      const timeline = [
        { at: "1m", delete: ref },
        { at: "2m", scale: { target: "deployment/train", replicas: 1 } },
      ];
      expect(await run(ONE_GPU, { timeline, workloads: [train({ replicas: 0 })] })).toMatchObject({
        status: "failed",
        doubts: [],
      });
    },
  );

  test("a shared claim that is deleted stays until its pods have gone", async () => {
    const more = { workloads: [train({ replicas: 2 }, { resourceClaimName: "shared" })] };
    const timeline = [
      { at: "1m", delete: "resourceclaim/shared" },
      { at: "2m", delete: "deployment/train" },
    ];
    const claimsAfter = async (count) =>
      (await run([...ONE_GPU, shared], { ...more, timeline: timeline.slice(0, count) })).world.store.count(
        "ResourceClaim",
      );
    expect([await claimsAfter(1), await claimsAfter(2)]).toEqual([1, 0]);
  });
});

describe("by version", () => {
  const overSeeds = async (objects, more, read = ({ places }) => places) => {
    const seen = new Set();
    for (let seed = 1; seed <= 12; seed++) seen.add(read(await run(objects, { ...more, seed })));
    return [...seen].sort();
  };

  test("v1beta1 objects turn claims on in 1.32", async () => {
    const devices = gpus("x", "y").map(({ name, ...basic }) => ({ name, basic }));
    const request = { name: "gpu", deviceClassName: "gpu", selectors: model("y") };
    const objects = [gpuClass(), slice("b", devices), template([request])].map((one) => ({
      ...one,
      apiVersion: "resource.k8s.io/v1beta1",
    }));
    expect(await run(objects, { kubernetes: "1.32", workloads: [train({ replicas: 2 })] })).toMatchObject({
      places: "b",
      doubts: [],
    });
  });

  test("from 1.35 the node that meets an earlier alternative wins", async () => {
    const firstAvailable = ["y", "x"].map((name) => ({ name, deviceClassName: "gpu", selectors: model(name) }));
    const objects = [
      gpuClass(),
      slice("a", gpus("x")),
      slice("b", gpus("y")),
      template([{ name: "gpu", firstAvailable }]),
    ];
    expect(await overSeeds(objects, { kubernetes: "1.34" })).toEqual(["a", "b"]);
    expect(await overSeeds(objects, { kubernetes: "1.35" })).toEqual(["b"]);
  });

  test("before 1.36 any pool may come first", async () => {
    const objects = [gpuClass(), ...["p", "q"].map((name) => slice("a", gpus("x"), { name })), template()];
    const pool = ({ world }) => world.store.list("ResourceClaim")[0].status.allocation.devices.results[0].pool;
    expect(await overSeeds(objects, { kubernetes: "1.35" }, pool)).toEqual(["p", "q"]);
    expect(await overSeeds(objects, { kubernetes: "1.36" }, pool)).toEqual(["p"]);
  });

  test.each([
    ["1.34", "a"],
    ["1.35", ""],
  ])("in %s, an incomplete pool serves %j", async (kubernetes, places) => {
    const objects = [gpuClass(), slice("a", gpus("x"), { resourceSliceCount: 2 }), template()];
    expect(await run(objects, { kubernetes })).toMatchObject({ places });
  });

  test.each([
    ["1.35", {}, undefined, "a"],
    ["1.35", { uid: "stored" }, undefined, ""],
    ["1.36", {}, undefined, ""],
    ["1.36", {}, [{ key: "broken", operator: "Exists" }], "a"],
  ])("a tainted device in %s, with %j and %j", async (kubernetes, metadata, tolerations, places) => {
    const tainted = slice("a", [{ name: "gpu", taints: [{ key: "broken", effect: "NoSchedule" }] }]);
    const objects = [
      gpuClass(),
      { ...tainted, metadata: { name: "a", ...metadata } },
      template([exactly({ tolerations })]),
    ];
    expect(await run(objects, { kubernetes })).toMatchObject({ places, doubts: [] });
  });

  test.each([
    ["1.35", "b"],
    ["1.36", "aab"],
  ])("in %s, an extended resource is had on %j", async (kubernetes, places) => {
    const resources = { "example.com/gpu": 1 };
    const objects = [
      gpuClass({ extendedResourceName: "example.com/gpu" }),
      slice("a", gpus("x", "x")),
      slice("b", gpus("x", "x")),
    ];
    const more = {
      kubernetes,
      nodes: [NODES[0], { ...NODES[1], resources }],
      workloads: [{ name: "train", replicas: 4, resources }],
    };
    expect(await run(objects, more)).toMatchObject({ places, doubts: [] });
    const timeline = [{ at: "1m", delete: "deployment/train" }];
    expect((await run(objects, { ...more, timeline })).world.store.count("ResourceClaim")).toBe(0);
  });
});

describe("what is not simulated", () => {
  const withDevice = (traits) => [gpuClass(), slice("a", [{ name: "gpu", ...traits }]), template()];
  const [CLASS, SLICE, TEMPLATE] = withDevice({});
  const dumped = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "old" },
    spec: { nodeName: "a", containers: [{ name: "app", image: "app" }], ...train().pod },
    status: { phase: "Running", resourceClaimStatuses: [{ name: "main", resourceClaimName: "old-main" }] },
  };
  const quota = {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { name: "gpus" },
    spec: { hard: { "gpu.deviceclass.resource.k8s.io/devices": 0 } },
  };
  const burst = {
    nodeGroups: [{ name: "burst", max: 1, node: { cpu: 4, memory: "4Gi" } }],
    workloads: [train({ replicas: 2 })],
  };
  const broken = slice("a", [{ name: "gpu", taints: [{ key: "broken", effect: "NoExecute" }] }]);

  test.each(
    [
      ["no template", "resource-claims", [CLASS, SLICE]],
      ["no class", "resource-claims", [SLICE, TEMPLATE]],
      [
        "another driver's slices",
        "resource-claims",
        [CLASS, { ...SLICE, spec: { ...SLICE.spec, driver: "nic" } }, TEMPLATE],
      ],
      ["a running pod's claim left out", "resource-claims", [CLASS, SLICE, TEMPLATE, dumped]],
      ["partitions", "device-features", withDevice({ consumesCounters: [{ counterSet: "memory" }] })],
      ["consumable capacity", "device-features", withDevice({ allowMultipleAllocations: true })],
      ["binding conditions", "device-features", withDevice({ bindingConditions: ["Attached"] })],
      [
        "all devices as a later alternative",
        "device-features",
        [
          CLASS,
          SLICE,
          template([
            {
              name: "gpu",
              firstAvailable: ["ExactCount", "All"].map((allocationMode, at) => ({
                name: `s${at}`,
                deviceClassName: "gpu",
                allocationMode,
              })),
            },
          ]),
        ],
      ],
      ["admin access", "device-features", [CLASS, SLICE, template([exactly({ adminAccess: true })])]],
      ["an unknown function", "device-features", [CLASS, SLICE, template([exactly({ selectors: cel("withheld()") })])]],
      [
        "an error on another node",
        "device-errors",
        [CLASS, SLICE, slice("b", gpus("x")), template([exactly({ selectors: model("x") })])],
      ],
      ["a quota on devices", "device-quotas", [CLASS, SLICE, TEMPLATE, quota]],
      ["a node group", "devices-on-new-nodes", [CLASS, SLICE, TEMPLATE], burst],
      [
        "an eviction",
        "device-evictions",
        [CLASS, SLICE, TEMPLATE],
        { kubernetes: "1.36", timeline: [{ at: "1m", apply: [broken] }] },
      ],
    ].map(([name, id, objects, more]) => ({ name, id, objects, more })),
  )("$name", async ({ id, objects, more }) => {
    expect(await run(objects, more)).toMatchObject({ status: "inconclusive", doubts: [`scheduler/${id}`] });
  });

  test("devices that no pod asks for cost no pass", async () => {
    const objects = [...withDevice({ allowMultipleAllocations: true }), dumped, quota];
    expect(await run(objects, { workloads: [{ name: "web" }] })).toMatchObject({ status: "ok", doubts: [] });
  });
});

describe("capacity", () => {
  const ask = (workload, question?) =>
    capacity(
      sourceOf({
        nodes: [{ name: "n", count: 2, cpu: 4, memory: "4Gi" }],
        objects: [gpuClass(), slice("n-1", gpus("x", "x")), slice("n-2", gpus("x", "x")), template()],
        workloads: [train(workload)],
      }),
      question,
    );

  test("the headroom counts devices by class", async () => {
    const [{ allocatable, free }] = (await ask({ replicas: 1 })).headroom.pools;
    expect([allocatable["devices/gpu"], free["devices/gpu"]]).toEqual([4, 3]);
  });

  test.each([
    [{ replicas: 1 }, { replicasOf: "train" }, 4],
    [{ replicas: 1 }, { replicasOf: "train", survive: "node" }, 2],
    [{ replicas: 7 }, { nodesOf: "n" }, 4],
    [{ replicas: 2, runningOn: ["n-1", "n-2"] }, { nodesOf: "n" }, 1],
  ])("%j, asked %j", async (workload, question, answer) => {
    expect(await ask(workload, question)).toMatchObject({ answer, status: "ok" });
  });
});
