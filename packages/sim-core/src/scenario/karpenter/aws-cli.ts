// What `aws ec2 describe-instance-types` and `describe-spot-price-history` print.

import * as z from "zod";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { SpotPrice, TypeSources } from "../../provisioning/karpenter/instance-types/catalogue.ts";
import type { Accelerator, Ec2Instance } from "../../provisioning/karpenter/instance-types/ec2-instance.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText, isMap } from "../../support/json.ts";
import type { Findings } from "../findings.ts";
import { parseWith } from "../format/parse.ts";
import type { Written } from "../text/origin.ts";

const memory = z.object({ SizeInMiB: z.number() });
const device = z.object({
  Name: z.string(),
  Count: z.number(),
  Manufacturer: z.string().default("aws"),
  CoreInfo: z.object({ Count: z.number() }).optional(),
});

const described = z.object({
  InstanceType: z.string(),
  VCpuInfo: z.object({ DefaultVCpus: z.number() }),
  MemoryInfo: memory,
  ProcessorInfo: z.object({ SupportedArchitectures: z.array(z.string()), Manufacturer: z.string().optional() }),
  NetworkInfo: z.object({
    MaximumNetworkInterfaces: z.number(),
    Ipv4AddressesPerInterface: z.number(),
    DefaultNetworkCardIndex: z.number().default(0),
    NetworkCards: z
      .array(z.object({ MaximumNetworkInterfaces: z.number(), BaselineBandwidthInGbps: z.number().optional() }))
      .default([]),
    EncryptionInTransitSupported: z.boolean().optional(),
  }),
  Hypervisor: z.string().default(""),
  SupportedUsageClasses: z.array(z.string()).optional(),
  InstanceStorageInfo: z.object({ TotalSizeInGB: z.number(), NvmeSupport: z.string().optional() }).optional(),
  EbsInfo: z.object({ EbsOptimizedInfo: z.object({ MaximumBandwidthInMbps: z.number() }).optional() }).optional(),
  GpuInfo: z.object({ Gpus: z.array(device), TotalGpuMemoryInMiB: z.number().optional() }).optional(),
  NeuronInfo: z.object({ NeuronDevices: z.array(device) }).optional(),
});

const spotPrice = z.object({
  InstanceType: z.string(),
  AvailabilityZone: z.string(),
  SpotPrice: z.coerce.number().min(0),
  ProductDescription: z.string().default("Linux/UNIX"),
  Timestamp: z.coerce.string().default(""),
});

const outputSchema = z.object({
  InstanceTypes: z.array(described).default([]),
  SpotPriceHistory: z.array(spotPrice).default([]),
  NextToken: z.string().nullish(),
});

const ARCHITECTURES: Record<string, string> = { x86_64: "amd64", arm64: "arm64" };
const asLabel = (text: string) => text.toLowerCase().replaceAll(" ", "-");

function acceleratorOf({ GpuInfo, NeuronInfo }: z.output<typeof described>): Accelerator | undefined {
  const found = GpuInfo?.Gpus[0] ?? NeuronInfo?.NeuronDevices[0];
  if (!found) return undefined;
  const { Name, Manufacturer, Count: count, CoreInfo } = found;
  const sizes = { memoryMib: GpuInfo?.TotalGpuMemoryInMiB, cores: CoreInfo && CoreInfo.Count * count };
  return {
    kind: GpuInfo ? "gpu" : "accelerator",
    name: asLabel(Name),
    manufacturer: asLabel(Manufacturer),
    count,
    ...sizes,
  };
}

/** None for a Mac. */
function instancesOf(type: z.output<typeof described>): Ec2Instance[] {
  const { ProcessorInfo, NetworkInfo: network, InstanceStorageInfo: storage } = type;
  const [arch] = ProcessorInfo.SupportedArchitectures.flatMap((name) => ARCHITECTURES[name] ?? []);
  const card = network.NetworkCards[network.DefaultNetworkCardIndex];
  if (!arch) return [];
  return [
    {
      name: type.InstanceType,
      vcpus: type.VCpuInfo.DefaultVCpus,
      memoryMib: type.MemoryInfo.SizeInMiB,
      arch,
      pods: (card ?? network).MaximumNetworkInterfaces * (network.Ipv4AddressesPerInterface - 1) + 2,
      cpuManufacturer: ProcessorInfo.Manufacturer && asLabel(ProcessorInfo.Manufacturer),
      hypervisor: type.Hypervisor,
      localNvmeGb: storage && storage.NvmeSupport !== "unsupported" ? storage.TotalSizeInGB : 0,
      accelerator: acceleratorOf(type),
      encryptsInTransit: network.EncryptionInTransitSupported,
      networkMbps: card?.BaselineBandwidthInGbps && Math.round(card.BaselineBandwidthInGbps * 1000),
      ebsMbps: type.EbsInfo?.EbsOptimizedInfo?.MaximumBandwidthInMbps,
      capacityTypes: type.SupportedUsageClasses?.filter((name) => name === "spot" || name === "on-demand"),
    },
  ];
}

/** It travels among a layer's manifests until the scenario is resolved. */
interface Ec2Facts extends KubeObject {
  spec: { described: Ec2Instance[]; spotPrices: (SpotPrice & { at: string })[] };
}

const FACTS = { apiVersion: "simsched/internal", kind: "Ec2Facts" };

export const isEc2Facts = (object: KubeObject): object is Ec2Facts =>
  object.apiVersion === FACTS.apiVersion && object.kind === FACTS.kind;

export const isAwsOutput = (value: unknown): boolean =>
  isMap(value) && !("kind" in value) && ("InstanceTypes" in value || "SpotPriceHistory" in value);

export function readAwsOutput(written: Written, findings: Findings): KubeObject[] {
  const output = parseWith(outputSchema, written, findings);
  if (!output) return [];
  if (output.NextToken)
    findings.add(
      written.origin
        .at("NextToken")
        .problem(
          "this is only the first page of the answer",
          "Run the command again without --max-items and --no-paginate.",
        ),
    );
  const spotPrices = output.SpotPriceHistory.filter(({ ProductDescription }) =>
    ProductDescription.startsWith("Linux/UNIX"),
  ).map((one) => {
    return { instanceType: one.InstanceType, zone: one.AvailabilityZone, price: one.SpotPrice, at: one.Timestamp };
  });
  return [
    {
      ...FACTS,
      metadata: { name: "ec2" },
      spec: { described: output.InstanceTypes.flatMap(instancesOf), spotPrices },
    } satisfies Ec2Facts,
  ];
}

/** Of a history, the newest price of each type in each zone. */
export function ec2FactsAmong(objects: readonly KubeObject[]): Pick<TypeSources, "described" | "spotPrices"> {
  const all = objects.filter(isEc2Facts).map(({ spec }) => spec);
  const history = all.flatMap(({ spotPrices }) => spotPrices).sort((a, b) => compareText(a.at, b.at));
  const byOffering = groupBy(history, ({ instanceType, zone }) => `${instanceType} ${zone}`);
  return {
    described: all.flatMap((facts) => facts.described),
    spotPrices: Array.from(byOffering.values(), (prices) => prices.at(-1)!),
  };
}
