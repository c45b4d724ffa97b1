// Puts together the instance types of a node class from all that the input says of them.

import { CAPACITY_TYPE_LABEL, ON_DEMAND, SPOT } from "../../../api/karpenter-names.ts";
import { type Amounts, amountsOf } from "../../../api/pod/resources.ts";
import type { NodeClass } from "../../../api/shapes/karpenter.ts";
import type { Labels, ResourceList } from "../../../api/shapes/meta.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { ARCH_LABEL, INSTANCE_TYPE_LABEL, OS_LABEL, REGION_LABEL, ZONE_LABEL } from "../../../api/well-known.ts";
import { groupBy } from "../../../support/collections.ts";
import { canonicalJson, compareText, own } from "../../../support/json.ts";
import { once } from "../../../support/memo.ts";
import { isWellKnownLabel } from "../scheduling/requirements.ts";
import type { Ec2Instance } from "./ec2-instance.ts";
import { AUTO_MODE_LABELS, AWS_LABELS, factsInName, nodeOfInstance, type Sizing } from "./ec2-node.ts";
import { ec2Table } from "./ec2-table.ts";
import type { InstanceType, Offering } from "./instance-type.ts";

/** An entry of a scenario's `instanceTypes`. */
export interface WrittenType {
  name: string;
  labels: Labels;
  capacity: ResourceList;
  allocatable: ResourceList;
  zones?: readonly string[];
  prices?: Record<string, number>;
}

export interface SpotPrice {
  instanceType: string;
  zone: string;
  price: number;
}

export interface TypeSources {
  written: readonly WrittenType[];
  described: readonly Ec2Instance[];
  spotPrices: readonly SpotPrice[];
  /** Karpenter's own nodes in the input, each with the node class that it was made by and that class's `sizingOf`. */
  nodes: readonly { node: Node; nodeClass: string; sizing: string }[];
  /** By zone: the labels that every node in it has. */
  zones: Readonly<Record<string, Labels>>;
}

type Machine = Omit<InstanceType, "offerings">;

const GIB = 2 ** 30;
/** Rough means over the table's families. */
const ESTIMATE = { vcpu: 0.033, gib: 0.0037, gpu: 0.7, spotShare: 0.4 };
const DOMAINS: Record<string, string> = { EC2NodeClass: AWS_LABELS, NodeClass: AUTO_MODE_LABELS };
const EBS_ZONE_LABEL = "topology.ebs.csi.aws.com/zone";
const PLACE_LABEL = /^(?:karpenter\.sh|topology\.[\w.]+)\//;

/** Nodes made by a class with the same one have the same room. */
export function sizingOf(nodeClass: NodeClass | undefined): string {
  const { kubelet, blockDeviceMappings, instanceStorePolicy, ephemeralStorage } = nodeClass?.spec ?? {};
  return canonicalJson({ kubelet, blockDeviceMappings, instanceStorePolicy, ephemeralStorage });
}

/** Without types from the user, the provider may have some that are not known here. */
export const isComplete = ({ written, described }: TypeSources): boolean => written.length + described.length > 0;

const tablePrices = once(() => new Map(ec2Table().map(({ name, price }) => [name, price])));

function estimatedPrice({ name, capacity }: Machine): number {
  const { cpu = 0, memory = 0, "nvidia.com/gpu": gpus = 0 } = capacity;
  const bySize = (cpu / 1000) * ESTIMATE.vcpu + (memory / GIB) * ESTIMATE.gib + gpus * ESTIMATE.gpu;
  return tablePrices().get(name) ?? Number(bySize.toFixed(5));
}

/** Of an AWS zone. */
export const regionOf = (zone: string): string | undefined => /^([a-z]{2}(?:-[a-z]+)+-\d)[a-z]$/.exec(zone)?.[1];

function labelsOfZone(zones: TypeSources["zones"], zone: string): Labels {
  const region = regionOf(zone);
  return { ...(region && { [REGION_LABEL]: region, [EBS_ZONE_LABEL]: zone }), ...own(zones, zone), [ZONE_LABEL]: zone };
}

function machineOfNode({ metadata: { labels = {} }, status }: Node): Machine {
  const ofType = Object.entries(labels).filter(([key]) => isWellKnownLabel(key) && !PLACE_LABEL.test(key));
  const [allocatable, capacity] = [amountsOf(status.allocatable), amountsOf(status.capacity ?? status.allocatable)];
  const lacks = ["gpu", "accelerator"]
    .flatMap((kind) =>
      ["name", "manufacturer", "count", "memory"].map((part) => `${AWS_LABELS}/instance-${kind}-${part}`),
    )
    .filter((key) => !(key in labels));
  return { name: labels[INSTANCE_TYPE_LABEL]!, labels: Object.fromEntries(ofType), lacks, capacity, allocatable };
}

function machineOfEntry({ name, labels, ...sizes }: WrittenType): Machine {
  const [allocatable, capacity] = [amountsOf(sizes.allocatable), amountsOf(sizes.capacity)];
  const facts = {
    ...factsInName(name),
    cpu: String(Math.ceil(capacity.cpu! / 1000)),
    memory: String(Math.ceil(capacity.memory! / 2 ** 20)),
  };
  const ofProvider = Object.entries(facts).map(([key, value]) => [`${AWS_LABELS}/instance-${key}`, value]);
  const all = {
    [ARCH_LABEL]: "amd64",
    [OS_LABEL]: "linux",
    ...Object.fromEntries(ofProvider),
    ...labels,
    [INSTANCE_TYPE_LABEL]: name,
  };
  return { name, labels: all, lacks: [], capacity, allocatable };
}

/** Where the class is not given, a node whose pod limit is not its type's own shows that the class sets one. */
function sizingShownBy(nodes: readonly Machine[], instances: readonly Ec2Instance[]): Sizing {
  const unusual = nodes.find(({ name, capacity }) =>
    instances.some((one) => one.name === name && one.pods !== capacity.pods),
  );
  return unusual ? { kubelet: { maxPods: unusual.capacity.pods } } : {};
}

/** `ref` names the node class, which the input need not have. */
export function catalogueOf(
  sources: TypeSources,
  ref: string,
  nodeClass: NodeClass | undefined,
  memoryOverhead: number,
): InstanceType[] {
  const { written, described, spotPrices } = sources;
  const domain = own(DOMAINS, ref.split("/")[0]!);
  const instances = isComplete(sources) || !domain ? described : ec2Table();
  const sizing = sizingOf(nodeClass);
  const seen = sources.nodes.filter(({ node }) => node.metadata.labels?.[INSTANCE_TYPE_LABEL]);
  const ofThisClass = seen
    .filter((one) => one.nodeClass === ref && one.sizing === sizing)
    .map(({ node }) => machineOfNode(node));
  const spec = nodeClass?.spec ?? sizingShownBy(ofThisClass, instances);

  // A later source knows better.
  const machines = new Map(seen.map(({ node }) => machineOfNode(node)).map((machine) => [machine.name, machine]));
  for (const instance of instances)
    machines.set(instance.name, nodeOfInstance(instance, spec, domain ?? AWS_LABELS, memoryOverhead));
  for (const real of ofThisClass) {
    const expected = machines.get(real.name)!;
    const atLeastExpected = (amounts: Amounts, part: "capacity" | "allocatable") => ({ ...expected[part], ...amounts });
    machines.set(real.name, {
      ...expected,
      labels: { ...expected.labels, ...real.labels },
      capacity: atLeastExpected(real.capacity, "capacity"),
      allocatable: atLeastExpected(real.allocatable, "allocatable"),
    });
  }
  for (const entry of written) machines.set(entry.name, machineOfEntry(entry));

  const subnetZones = nodeClass?.status?.subnets?.flatMap(({ zone }) => zone ?? []);
  const classZones = subnetZones?.length ? [...new Set(subnetZones)] : Object.keys(sources.zones);
  const spotByType = groupBy(spotPrices, ({ instanceType }) => instanceType);
  const kindsByType = new Map(described.map(({ name, capacityTypes }) => [name, capacityTypes]));

  function offeringsOf(machine: Machine): Offering[] {
    const { zones = classZones, prices } = written.find(({ name }) => name === machine.name) ?? {};
    const kinds = prices ? Object.keys(prices) : (kindsByType.get(machine.name) ?? [ON_DEMAND, SPOT]);
    return zones.toSorted().flatMap((zone) =>
      kinds.map((capacityType) => {
        const spot = capacityType === SPOT ? spotByType.get(machine.name)?.find((one) => one.zone === zone) : undefined;
        const stated = prices?.[capacityType] ?? spot?.price;
        const price =
          stated ?? Number((estimatedPrice(machine) * (capacityType === SPOT ? ESTIMATE.spotShare : 1)).toFixed(5));
        const labels = { ...labelsOfZone(sources.zones, zone), [CAPACITY_TYPE_LABEL]: capacityType };
        return { zone, capacityType, price, isEstimate: stated === undefined, labels };
      }),
    );
  }

  return [...machines.values()]
    .sort((a, b) => compareText(a.name, b.name))
    .map((machine) => ({ ...machine, offerings: offeringsOf(machine) }));
}
