// The common EC2 families, for those who give no instance types. Prices are on-demand, in US dollars an hour in us-east-1.

import { once } from "../../../support/memo.ts";
import type { Accelerator, Ec2Instance } from "./ec2-instance.ts";

export type PricedInstance = Ec2Instance & { price: number };

/** Within each of these families, memory, local disk and price go by the number of vCPUs. */
const FAMILIES: [family: string, cpu: string, pricePerVcpu: number, vcpus: string, nvmeGbPerVcpu?: number][] = [
  ["c5", "intel", 0.0425, "2 4 8 16 36 48 72 96"],
  ["c5a", "amd", 0.0385, "2 4 8 16 32 48 64 96"],
  ["c6a", "amd", 0.03825, "2 4 8 16 32 48 64 96 128 192"],
  ["c6g", "aws", 0.034, "1 2 4 8 16 32 48 64"],
  ["c6i", "intel", 0.0425, "2 4 8 16 32 48 64 96 128"],
  ["c7a", "amd", 0.05132, "1 2 4 8 16 32 48 64 96 128 192"],
  ["c7g", "aws", 0.03625, "1 2 4 8 16 32 48 64"],
  ["c7i", "intel", 0.044625, "2 4 8 16 32 48 64 96 192"],
  ["c7i-flex", "intel", 0.042394, "2 4 8 16 32 48 64"],
  ["c8g", "aws", 0.03988, "1 2 4 8 16 32 48 64 96 192"],
  ["m5", "intel", 0.048, "2 4 8 16 32 48 64 96"],
  ["m5a", "amd", 0.043, "2 4 8 16 32 48 64 96"],
  ["m6a", "amd", 0.0432, "2 4 8 16 32 48 64 96 128 192"],
  ["m6g", "aws", 0.0385, "1 2 4 8 16 32 48 64"],
  ["m6i", "intel", 0.048, "2 4 8 16 32 48 64 96 128"],
  ["m7a", "amd", 0.05796, "1 2 4 8 16 32 48 64 96 128 192"],
  ["m7g", "aws", 0.0408, "1 2 4 8 16 32 48 64"],
  ["m7i", "intel", 0.0504, "2 4 8 16 32 48 64 96 192"],
  ["m7i-flex", "intel", 0.04788, "2 4 8 16 32 48 64"],
  ["m8g", "aws", 0.04488, "1 2 4 8 16 32 48 64 96 192"],
  ["r5", "intel", 0.063, "2 4 8 16 32 48 64 96"],
  ["r5a", "amd", 0.0565, "2 4 8 16 32 48 64 96"],
  ["r6a", "amd", 0.0567, "2 4 8 16 32 48 64 96 128 192"],
  ["r6g", "aws", 0.0504, "1 2 4 8 16 32 48 64"],
  ["r6i", "intel", 0.063, "2 4 8 16 32 48 64 96 128"],
  ["r7a", "amd", 0.07608, "1 2 4 8 16 32 48 64 96 128 192"],
  ["r7g", "aws", 0.05355, "1 2 4 8 16 32 48 64"],
  ["r7i", "intel", 0.06615, "2 4 8 16 32 48 64 96 192"],
  ["r8g", "aws", 0.05891, "1 2 4 8 16 32 48 64 96 192"],
  ["i4i", "intel", 0.0858, "2 4 8 16 32 48 64 128", 234.375],
];
const GIB_PER_VCPU: Record<string, number> = { c: 2, m: 4, r: 8, i: 8 };
const PODS_UP_TO_VCPUS = [
  [1, 8],
  [2, 29],
  [8, 58],
  [48, 234],
  [Infinity, 737],
] as const;

const BURSTABLE_FAMILIES = [
  ["t3", "intel", 0.0104],
  ["t3a", "amd", 0.0094],
  ["t4g", "aws", 0.0084],
] as const;
const BURSTABLE_SIZES = [
  ["small", 2, 2, 11],
  ["medium", 2, 4, 17],
  ["large", 2, 8, 35],
  ["xlarge", 4, 16, 58],
  ["2xlarge", 8, 32, 58],
] as const;

const nvidia = (name: string, memoryMib: number) => ({ kind: "gpu", manufacturer: "nvidia", name, memoryMib }) as const;
const neuron = (name: string) => ({ kind: "accelerator", manufacturer: "aws", name, cores: 2 }) as const;

/** Each size is `vCPUs/GiB/devices/pods/price`. */
const ACCELERATED: [family: string, cpu: string, device: Omit<Accelerator, "count">, sizes: string][] = [
  [
    "g4dn",
    "intel",
    nvidia("t4", 16384),
    "4/16/1/29/0.526 8/32/1/29/0.752 16/64/1/29/1.204 32/128/1/58/2.176 48/192/4/234/3.912 64/256/1/58/4.352",
  ],
  [
    "g5",
    "amd",
    nvidia("a10g", 22888),
    "4/16/1/58/1.006 8/32/1/58/1.212 16/64/1/234/1.624 32/128/1/234/2.448 48/192/4/737/5.672 64/256/1/234/4.096 96/384/4/737/8.144 192/768/8/345/16.288",
  ],
  [
    "g6",
    "amd",
    nvidia("l4", 22888),
    "4/16/1/58/0.805 8/32/1/58/0.978 16/64/1/234/1.323 32/128/1/234/2.014 48/192/4/234/4.602 64/256/1/737/3.397 96/384/4/737/6.675 192/768/8/737/13.35",
  ],
  [
    "g6e",
    "amd",
    nvidia("l40s", 45776),
    "4/32/1/58/1.861 8/64/1/58/2.242 16/128/1/234/3.004 32/256/1/234/4.529 48/384/4/292/10.49 64/512/1/737/7.577 96/768/4/492/15.07 192/1536/8/492/30.13",
  ],
  ["p4d", "intel", nvidia("a100", 40960), "96/1152/8/737/21.96"],
  ["inf2", "amd", neuron("inferentia2"), "4/16/1/58/0.758 32/128/1/234/1.968 96/384/6/737/6.491 192/768/12/737/12.98"],
  ["trn1", "intel", neuron("trainium"), "8/32/1/58/1.344 128/512/16/247/21.5"],
];

const sizeOf = (vcpus: number) => ["medium", "large", "xlarge"][Math.log2(vcpus)] ?? `${vcpus / 4}xlarge`;

const instance = (
  name: string,
  cpuManufacturer: string,
  vcpus: number,
  gib: number,
  pods: number,
  price: number,
): PricedInstance => ({
  name,
  cpuManufacturer,
  arch: cpuManufacturer === "aws" ? "arm64" : "amd64",
  hypervisor: "nitro",
  vcpus,
  memoryMib: gib * 1024,
  pods,
  price: Number(price.toFixed(5)),
});

export const ec2Table = once((): PricedInstance[] => [
  ...FAMILIES.flatMap(([family, cpu, pricePerVcpu, sizes, nvmeGbPerVcpu = 0]) =>
    sizes
      .split(" ")
      .map(Number)
      .map((vcpus) => {
        const [, pods] = PODS_UP_TO_VCPUS.find(([most]) => vcpus <= most)!;
        const gib = vcpus * GIB_PER_VCPU[family[0]!]!;
        return {
          ...instance(`${family}.${sizeOf(vcpus)}`, cpu, vcpus, gib, pods, vcpus * pricePerVcpu),
          localNvmeGb: Math.floor(vcpus * nvmeGbPerVcpu),
        };
      }),
  ),
  ...BURSTABLE_FAMILIES.flatMap(([family, cpu, pricePerGib]) =>
    BURSTABLE_SIZES.map(([size, vcpus, gib, pods]) => {
      const name = `${family}.${size}`;
      return { ...instance(name, cpu, vcpus, gib, name === "t3a.small" ? 8 : pods, gib * pricePerGib), localNvmeGb: 0 };
    }),
  ),
  ...ACCELERATED.flatMap(([family, cpu, device, sizes]) =>
    sizes.split(" ").map((size) => {
      const [vcpus = 0, gib = 0, count = 0, pods = 0, price = 0] = size.split("/").map(Number);
      const accelerator = {
        ...device,
        count,
        memoryMib: device.memoryMib && device.memoryMib * count,
        cores: device.cores && device.cores * count,
      };
      return { ...instance(`${family}.${sizeOf(vcpus)}`, cpu, vcpus, gib, pods, price), accelerator };
    }),
  ),
]);
