// Resource claims: which devices one pod gets, and how they pass from pod to pod.

import { CLAIM_FINALIZER } from "@simsched/core/api/devices/claims";
import { ZONE_LABEL } from "@simsched/core/api/well-known";
import type { JsonMap } from "@simsched/core/support/json";
import type { Dice } from "./dice.ts";
import { manifest, type Plot, priorityClass, workers } from "./parts.ts";

const [GPU, NIC] = ["gpu.example.com", "nic.example.com"];
const ROOT = "bus.example.com/root";

const selector = (expression: string) => ({ cel: { expression } });
const ofDriver = (driver: string) => selector(`device.driver == "${driver}"`);
const isLarge = selector(`device.capacity["${GPU}"].memory.compareTo(quantity("40Gi")) >= 0`);
const GPU_SELECTORS = [
  isLarge,
  selector(`device.attributes["${GPU}"].model == "a"`),
  selector(`device.attributes["${GPU}"].index in [0, 2]`),
  selector(`device.attributes["${GPU}"].firmware.isGreaterThan(semver("1.9.0"))`),
  selector(`cel.bind(gpu, device.attributes["${GPU}"], !has(gpu.cooled) || gpu.cooled)`),
  selector(`device.attributes["bus.example.com"].?root.orValue("none") != "r1"`),
];

const CLASSES = [
  manifest("DeviceClass", "gpu", { spec: { selectors: [ofDriver(GPU)] } }),
  manifest("DeviceClass", "large", { spec: { selectors: [ofDriver(GPU), isLarge] } }),
  manifest("DeviceClass", "nic", { spec: { selectors: [ofDriver(NIC)] } }),
];

const onBus = (dice: Dice) => (dice.oneIn(6) ? {} : { [ROOT]: { string: dice.pick("r0", "r1") } });

const gpu = (dice: Dice, index: number) => ({
  name: `gpu-${index}`,
  attributes: {
    model: { string: dice.pick("a", "a", "b") },
    index: { int: index },
    firmware: { version: dice.pick("1.2.0", "1.10.0") },
    cooled: dice.sometimes(2, { bool: dice.oneIn(2) }),
    ...onBus(dice),
  },
  capacity: { memory: { value: dice.pick("16Gi", "40Gi", "80Gi") } },
});

function slicesOf(driver: string, name: string, reach: JsonMap, parts: JsonMap[][]) {
  const pool = { name, generation: 2, resourceSliceCount: parts.length };
  return parts.map((devices, at) =>
    manifest("ResourceSlice", `${name}-${at}`, { spec: { driver, pool, ...reach, devices } }),
  );
}

function gpuSlices(dice: Dice, nodeName: string, most: number) {
  const devices = dice.several(1, most, (index) => gpu(dice, index));
  const parts = devices.length > 1 && dice.oneIn(4) ? [devices.slice(0, 1), devices.slice(1)] : [devices];
  const pool = { name: nodeName, generation: 1, resourceSliceCount: 1 };
  const outdated = manifest("ResourceSlice", `${nodeName}-old`, {
    spec: { driver: GPU, pool, nodeName, devices: [gpu(dice, 9)] },
  });
  return [...slicesOf(GPU, nodeName, { nodeName }, parts), ...(dice.oneIn(8) ? [outdated] : [])];
}

function nicSlices(dice: Dice) {
  const inZone = { matchExpressions: [{ key: ZONE_LABEL, operator: "In", values: [dice.pick("a", "b")] }] };
  const reach = dice.pick(
    { allNodes: true },
    { nodeSelector: { nodeSelectorTerms: [inZone] } },
    { nodeName: "worker-1" },
  );
  return slicesOf(NIC, "fabric", reach, [
    dice.several(1, 3, (index) => ({ name: `nic-${index}`, attributes: onBus(dice) })),
  ]);
}

function exactRequest(dice: Dice, mayTakeAll: boolean): JsonMap {
  const deviceClassName = dice.oneIn(40) ? "absent" : dice.pick("gpu", "gpu", "gpu", "large", "nic");
  return {
    deviceClassName,
    selectors: deviceClassName === "nic" ? undefined : dice.sometimes(2, [dice.pick(...GPU_SELECTORS)]),
    ...(mayTakeAll && dice.oneIn(4) ? { allocationMode: "All" } : { count: dice.pick(undefined, 1, 1, 2, 2, 3) }),
  };
}

/** All devices under a constraint, or as a later alternative, are reported and not simulated. */
function claimSpec(dice: Dice): JsonMap {
  const isConstrained = dice.oneIn(3);
  const requests = dice.several(1, 2, (index) => ({
    name: `r${index}`,
    ...(dice.oneIn(3)
      ? {
          firstAvailable: dice.several(2, 3, (at) => ({
            name: `s${at}`,
            ...exactRequest(dice, !isConstrained && at === 0),
          })),
        }
      : { exactly: exactRequest(dice, !isConstrained) }),
  }));
  const constraint = {
    matchAttribute: dice.pick(ROOT, ROOT, `${GPU}/model`, `${GPU}/firmware`),
    requests: dice.sometimes(3, ["firstAvailable" in requests[0]! && dice.oneIn(2) ? "r0/s0" : "r0"]),
  };
  return { devices: { requests, constraints: isConstrained ? [constraint] : undefined } };
}

const asking = (count: number) => ({
  devices: { requests: [{ name: "r0", exactly: { deviceClassName: "gpu", count } }] },
});

/** It has the node's first GPU, and no pod has reserved it. */
const allocatedClaim = (nodeName: string) =>
  manifest("ResourceClaim", "", {
    metadata: { name: `on-${nodeName}`, finalizers: [CLAIM_FINALIZER] },
    spec: asking(1),
    status: {
      allocation: {
        devices: { results: [{ request: "r0", driver: GPU, pool: nodeName, device: "gpu-0" }] },
        nodeSelector: {
          nodeSelectorTerms: [{ matchFields: [{ key: "metadata.name", operator: "In", values: [nodeName] }] }],
        },
      },
    },
  });

const pod = (name: string, cpu: string, spec: JsonMap) =>
  manifest("Pod", name, {
    spec: { containers: [{ name, image: "example.com/app:1", resources: { requests: { cpu } } }], ...spec },
  });

export function deviceDecision(dice: Dice): Plot {
  const nodes = workers(dice, 2, 4);
  const equipped = nodes.filter((_, at) => at === 0 || !dice.oneIn(5)).map(({ name }) => name);
  const held = equipped.filter(() => dice.oneIn(3));
  const residents = nodes.flatMap(({ name }) => {
    const resourceClaims = held.includes(name) ? [{ name: "own", resourceClaimName: `on-${name}` }] : undefined;
    const place = {
      nodeSelector: { "kubernetes.io/hostname": name },
      resourceClaims: dice.sometimes(2, resourceClaims),
    };
    return dice.oneIn(2) ? [pod(`old-${name}`, dice.pick("1", "3500m"), place)] : [];
  });
  const sources = [
    { resourceClaimTemplateName: "template" },
    { resourceClaimName: "named" },
    ...held.map((name) => ({ resourceClaimName: `on-${name}` })),
  ];
  const first = dice.between(0, sources.length - 1);
  const used = [sources[first], ...(dice.oneIn(4) ? [sources[(first + 1) % sources.length]] : [])];
  const probe = pod("probe", dice.pick("100m", "1"), {
    resourceClaims: used.map((source, at) => ({ name: `c${at}`, ...source })),
    priorityClassName: dice.sometimes(3, "high"),
    nodeSelector: dice.sometimes(5, { [ZONE_LABEL]: dice.pick("a", "b") }),
  });
  return {
    nodes,
    objects: [
      priorityClass("high", 1000),
      ...CLASSES,
      ...equipped.flatMap((name) => gpuSlices(dice, name, 6)),
      ...nicSlices(dice),
      ...held.map(allocatedClaim),
      manifest("ResourceClaimTemplate", "template", { spec: { spec: claimSpec(dice) } }),
      manifest("ResourceClaim", "named", { spec: claimSpec(dice) }),
      ...residents,
    ],
    steps: [{ apply: [probe] }],
  };
}

export function deviceRelease(dice: Dice): Plot {
  const nodes = workers(dice, 2, 2);
  const workload = (name: string, source: JsonMap) => ({
    name,
    kind: dice.pick("Deployment", "Deployment", "StatefulSet"),
    replicas: dice.between(1, 3),
    pod: { resourceClaims: [{ name: "gpu", ...source }] },
  });
  const workloads = [
    workload("own", { resourceClaimTemplateName: "template" }),
    workload("sharing", { resourceClaimName: "shared" }),
  ];
  const target = () => dice.pick(...workloads.map(({ kind, name }) => `${kind.toLowerCase()}/${name}`));
  const step = (index: number) =>
    dice.pick(
      { scale: { target: target(), replicas: dice.between(0, 4) } },
      { scale: { target: target(), replicas: 0 } },
      { restart: target() },
      { drain: "node/worker-1" },
      { apply: slicesOf(GPU, `late-${index}`, { nodeName: "worker-2" }, [[gpu(dice, 0)]]) },
    );
  return {
    nodes,
    objects: [
      ...CLASSES,
      ...nodes.flatMap(({ name }) => gpuSlices(dice, name, 2)),
      manifest("ResourceClaimTemplate", "template", { spec: { spec: asking(dice.pick(1, 1, 2)) } }),
      manifest("ResourceClaim", "shared", { spec: asking(1) }),
    ],
    workloads,
    steps: dice.several(1, 2, step),
  };
}
