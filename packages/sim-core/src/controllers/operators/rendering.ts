// What a model makes of one resource.

import type { KubeObject, Labels, Typed } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import type { Content } from "./fields.ts";
import type { Model, ObjectRule } from "./model.ts";

/** On a pod template: a hash of the fields that only restart it. */
export const SETTINGS_ANNOTATION = "simsched/operator-settings";

/** All that a rendering depends on. */
export interface Inputs {
  resource: Typed & { namespace?: string };
  content: Content;
  related: Record<string, (Content & { digest: string })[]>;
}

export interface Member {
  pod: Pod;
  claims: PersistentVolumeClaim[];
}

export interface PrimaryRule {
  labels: Labels;
  replicaLabels: Labels;
  onUpdate: "restart" | "switchover" | "wait";
}

export interface WantedPods {
  /** Absent where the resource itself owns them. */
  owner?: KubeObject;
  namePrefix: string;
  firstOrdinal: number;
  replicas: number;
  startsInOrder: boolean;
  primary?: PrimaryRule;
  member(name: string): Member;
}

export interface Rendering {
  objects: { object: KubeObject; rule: ObjectRule }[];
  pods?: WantedPods;
  /** The messages of the `unmodelled` rules that hold. */
  doubts: string[];
}

export interface Operator {
  model: Model;
  /** The user behind its requests. */
  requester: string;
  /** Throws `InputError`. */
  render(inputs: Inputs): Rendering;
}
