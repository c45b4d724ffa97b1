// Why a pool has no node for a pod.

import type { Amounts } from "../../../api/pod/resources.ts";
import type { Taint } from "../../../api/shapes/node.ts";
import type { InstanceType } from "../instance-types/instance-type.ts";
import type { Requirement, Requirements } from "./requirements.ts";
import type { Constraint } from "./topology.ts";

export type Misfit =
  | { rule: "Taints"; taint: Taint }
  | { rule: "HostPorts" }
  | { rule: "Requirements" | "VolumeRequirements"; wanted: Requirement; has: Requirement | undefined }
  | { rule: "Topology"; constraint: Constraint }
  | { rule: "Limits"; resource: string; left: Amounts }
  | { rule: "MinValues"; requirement: Requirement; found: number }
  /** `types` are those that it was left to choose from, and `demand` includes the DaemonSets. */
  | { rule: "InstanceTypes"; requirements: Requirements; demand: Amounts; types: readonly InstanceType[] };

export const isMisfit = (outcome: object): outcome is Misfit => "rule" in outcome;
