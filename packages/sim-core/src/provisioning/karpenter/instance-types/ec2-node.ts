// The node that Karpenter's AWS provider expects of an instance type: its labels, and what the kubelet leaves to pods.

import { type Amounts, amountsOf } from "../../../api/pod/resources.ts";
import { wholeValue } from "../../../api/quantity.ts";
import type { NodeClass } from "../../../api/shapes/karpenter.ts";
import type { Labels } from "../../../api/shapes/meta.ts";
import { ARCH_LABEL, INSTANCE_TYPE_LABEL, OS_LABEL } from "../../../api/well-known.ts";
import { sumOf } from "../../../support/collections.ts";
import { minus } from "../scheduling/amounts.ts";
import type { Ec2Instance } from "./ec2-instance.ts";
import type { InstanceType } from "./instance-type.ts";

export type Sizing = NonNullable<NodeClass["spec"]>;

export const AWS_LABELS = "karpenter.k8s.aws";
export const AUTO_MODE_LABELS = "eks.amazonaws.com";

const MIB = 2 ** 20;
const STORAGE = "ephemeral-storage";
const AUTO_MODE_MOST_PODS = 110;
/** Of each range of millicores. */
const RESERVED_CPU = [
  [0, 1000, 0.06],
  [1000, 2000, 0.01],
  [2000, 4000, 0.005],
  [4000, Infinity, 0.0025],
] as const;

/** By the part of the label after `instance-`. Empty where the name is not one of EC2's. */
export function factsInName(name: string): Labels {
  const [, family, category, generation, size] = /^(([a-z]+)(?:-\d+tb)?(\d+)[a-z\d-]*)\.([a-z\d-]+)$/.exec(name) ?? [];
  return family ? { family, category: category!, generation: generation!, size: size! } : {};
}

/** Null where it has no such label, undefined where that is not known. */
function factsOf(instance: Ec2Instance): Record<string, string | number | boolean | null | undefined> {
  const device = (kind: string) => {
    const {
      name = null,
      manufacturer = null,
      count = null,
    } = instance.accelerator?.kind === kind ? instance.accelerator : {};
    return { [`${kind}-name`]: name, [`${kind}-manufacturer`]: manufacturer, [`${kind}-count`]: count };
  };
  return {
    ...factsInName(instance.name),
    ...device("gpu"),
    ...device("accelerator"),
    cpu: instance.vcpus,
    memory: instance.memoryMib,
    "cpu-manufacturer": instance.cpuManufacturer,
    "gpu-memory": instance.accelerator?.kind === "gpu" ? instance.accelerator.memoryMib : null,
    hypervisor: instance.hypervisor,
    "local-nvme": instance.localNvmeGb === 0 ? null : instance.localNvmeGb,
    "encryption-in-transit-supported": instance.encryptsInTransit,
    "network-bandwidth": instance.networkMbps,
    "ebs-bandwidth": instance.ebsMbps,
    "capability-flex": instance.name.includes("-flex."),
  };
}

const amiFamilyOf = ({ amiFamily, amiSelectorTerms = [] }: Sizing): string =>
  (amiFamily ?? amiSelectorTerms.find(({ alias }) => alias)?.alias?.split("@")[0] ?? "").toLowerCase();

function storageOf({ localNvmeGb }: Ec2Instance, sizing: Sizing, isAutoMode: boolean): number {
  const { blockDeviceMappings: disks = [], instanceStorePolicy, ephemeralStorage } = sizing;
  if (instanceStorePolicy === "RAID0" && localNvmeGb) return localNvmeGb * 1e9;
  const family = amiFamilyOf(sizing);
  const device = family === "bottlerocket" ? "/dev/xvdb" : "/dev/xvda";
  const disk =
    disks.find(({ rootVolume }) => rootVolume) ??
    (family === "custom" ? disks.at(-1) : disks.find(({ deviceName }) => deviceName === device));
  return wholeValue(ephemeralStorage?.size ?? disk?.ebs?.volumeSize ?? (isAutoMode ? "80Gi" : "20Gi"));
}

function devicesOf({ accelerator }: Ec2Instance): Amounts {
  if (!accelerator) return {};
  const { kind, manufacturer, count, cores = 0 } = accelerator;
  return kind === "gpu"
    ? { [`${manufacturer}.com/gpu`]: count }
    : { "aws.amazon.com/neuron": count, "aws.amazon.com/neuroncore": cores };
}

function overheadOf(instance: Ec2Instance, capacity: Amounts, sizing: Sizing): Amounts[] {
  const { kubeReserved, systemReserved, evictionHard } = sizing.kubelet ?? {};
  const { cpu = 0, memory = 0, pods = 0, [STORAGE]: storage = 0 } = capacity;
  const threshold = (signal: string, total: number) =>
    signal.endsWith("%") ? Math.ceil((total * (Number.parseFloat(signal) % 100)) / 100) : wholeValue(signal);
  return [
    {
      cpu: sumOf(RESERVED_CPU, ([from, to, share]) => Math.floor(Math.max(0, Math.min(cpu, to) - from) * share)),
      memory: (11 * (amiFamilyOf(sizing) === "bottlerocket" ? pods : instance.pods) + 255) * MIB,
      [STORAGE]: wholeValue("1Gi"),
      ...amountsOf(kubeReserved),
    },
    amountsOf(systemReserved),
    {
      memory: threshold(evictionHard?.["memory.available"] ?? "100Mi", memory),
      [STORAGE]: threshold(evictionHard?.["nodefs.available"] ?? "10%", storage),
    },
  ];
}

/** `memoryOverhead` is the share of an instance's memory that its operating system never sees. */
export function nodeOfInstance(
  instance: Ec2Instance,
  sizing: Sizing,
  domain: string,
  memoryOverhead: number,
): Omit<InstanceType, "offerings"> {
  const { name, arch, vcpus } = instance;
  const isAutoMode = domain === AUTO_MODE_LABELS;
  const isWindows = amiFamilyOf(sizing).startsWith("windows");
  const { maxPods = isAutoMode ? Math.min(instance.pods, AUTO_MODE_MOST_PODS) : instance.pods, podsPerCore } =
    sizing.kubelet ?? {};
  const memoryMib = instance.memoryMib - (arch === "arm64" ? 64 : 0);
  const capacity = {
    cpu: vcpus * 1000,
    memory: (memoryMib - Math.ceil(memoryMib * memoryOverhead)) * MIB,
    pods: Math.min(maxPods, podsPerCore ? podsPerCore * vcpus : Infinity),
    [STORAGE]: storageOf(instance, sizing, isAutoMode),
    ...devicesOf(instance),
  };
  const facts = Object.entries(factsOf(instance)).map(([key, value]) => [`${domain}/instance-${key}`, value] as const);
  return {
    name,
    labels: {
      [INSTANCE_TYPE_LABEL]: name,
      [ARCH_LABEL]: arch,
      [OS_LABEL]: isWindows ? "windows" : "linux",
      ...(isAutoMode && { [`${domain}/compute-type`]: "auto" }),
      ...Object.fromEntries(
        facts.flatMap(([key, value]) => (value === null || value === undefined ? [] : [[key, String(value)]])),
      ),
    },
    lacks: [
      ...facts.flatMap(([key, value]) => (value === null ? key : [])),
      ...(isAutoMode ? [] : [`${AUTO_MODE_LABELS}/compute-type`]),
    ],
    capacity,
    allocatable: minus(capacity, overheadOf(instance, capacity, sizing)),
  };
}
