// What EC2 says of an instance type, before a node class has made a node of it.

export interface Accelerator {
  kind: "gpu" | "accelerator";
  manufacturer: string;
  name: string;
  count: number;
  /** Of all of them together. */
  memoryMib?: number;
  /** Neuron cores, likewise. */
  cores?: number;
}

export interface Ec2Instance {
  name: string;
  vcpus: number;
  memoryMib: number;
  arch: string;
  /** As many as its network interfaces have addresses for. */
  pods: number;
  cpuManufacturer?: string;
  /** Empty on bare metal. */
  hypervisor?: string;
  /** 0 where it has none. */
  localNvmeGb?: number;
  accelerator?: Accelerator;
  encryptsInTransit?: boolean;
  networkMbps?: number;
  ebsMbps?: number;
  /** Default: both on-demand and spot. */
  capacityTypes?: string[];
}
