// A scenario as the simulation takes it: one variant, with includes read and shorthands expanded. It is plain data.

import type { Features } from "../api/features.ts";
import type { Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { RunningWorkload } from "../controllers/bootstrap/running-workload.ts";
import type { OperatorInput } from "../controllers/operators/load.ts";
import type { Notice } from "../engine/notices.ts";
import type { Expectation } from "../expectations/expectation.ts";
import type { NodeGroup } from "../provisioning/cloud/node-group.ts";
import type { KarpenterInput } from "../provisioning/karpenter/config.ts";
import type { FieldPath, SourceLocation } from "../support/input-error.ts";
import type { JsonMap } from "../support/json.ts";
import type { LastApplied } from "./manifests/last-applied.ts";
import type { InferredGroup } from "./manifests/snapshot.ts";
import type { Settings } from "./settings.ts";
import type { NodeGroupEntry } from "./shorthands/node-groups.ts";
import type { NodesEntry } from "./shorthands/nodes.ts";
import type { WorkloadEntry } from "./shorthands/workloads.ts";
import type { Origin, Written } from "./text/origin.ts";

export interface TimelineEntry {
  atMs: number;
  /** If `at` is a range: how much later than `atMs` the entry may come. */
  slackMs?: number;
  /** Repeats with this period until the run ends. */
  everyMs?: number;
  /** The action's name, and its arguments as its schema gives them. Those of `apply` are objects by now. */
  action: string;
  args: unknown;
  location?: SourceLocation;
}

export interface Scenario {
  name: string;
  /** `base` for the file as it stands. */
  variant: string;
  description?: string;
  seed: number;
  /** The Unix time of instant 0. */
  epochMs: number;
  untilMs?: number;
  /** Already there. Namespaces that are only used are added. All objects are frozen, and have their namespace. */
  existing: readonly KubeObject[];
  /** Which of the existing workloads were given with `runningOn`, and still need their pods. */
  running: readonly RunningWorkload[];
  /** Created at time 0 through admission, in this order. One that is also `existing` is an update. */
  created: readonly KubeObject[];
  /** Applied, in this order, once the rest has settled. The times of the scenario count from then. */
  applied: readonly KubeObject[];
  /** Of the dumped objects that a manifest updates. */
  lastApplied: Readonly<Record<Ref, LastApplied>>;
  operators: OperatorInput;
  features: Features;
  nodeGroups: readonly NodeGroup[];
  karpenter?: KarpenterInput;
  settings: Settings;
  /** In order of their earliest time. */
  timeline: readonly TimelineEntry[];
  /** Where an expectation's window opens by default: the earlier of the base's and the variant's first timeline entries. */
  windowOpensAtMs: number;
  /** Where the figures of a run start to count, if it is compared with a variant whose window opens earlier. */
  figuresFromMs?: number;
  expect: readonly Expectation[];
  violates: readonly string[];
  sometimesViolates: readonly string[];
  assume: readonly string[];
  /** Found while reading the input. */
  notices: readonly Notice[];
  /** The cluster without `patch` and `remove`, where there are any: what those break is new. */
  unpatched?: Pick<Scenario, "existing" | "running" | "created">;
  /** Of a variant that declares a violation: it is excused what is stuck in the base too. */
  base?: Scenario;
}

/** Finds the line behind a field, or behind the nearest thing around it that the user wrote. */
export type Locate = (object: Ref, path?: FieldPath) => SourceLocation | undefined;

/** An entry as its schema gives it, and as the user wrote it, which is the form that an extra variant takes. */
export interface Shorthand<Entry> {
  entry: Entry;
  written: JsonMap;
  origin: Origin;
}

export interface Resolved {
  scenario: Scenario;
  locate: Locate;
  /** The manifest that a variant's patch would change, and then those that the timeline applies. */
  manifestsOf(object: Ref): KubeObject[];
  /** The keys of the variant, or of the scenario for its base, as they are written. */
  topLayer: Written<JsonMap>;
  /** The entries in force for this variant. */
  shorthands: {
    nodes: readonly Shorthand<NodesEntry>[];
    nodeGroups: readonly Shorthand<NodeGroupEntry>[];
    workloads: readonly Shorthand<WorkloadEntry>[];
  };
}

/** What a file, a folder or a repository holds. */
export interface Manifests {
  objects: readonly KubeObject[];
  /** Found while reading them. */
  notices: readonly Notice[];
}

/** A change to a cluster that is kept in step with a repository. */
export interface PlannedChange {
  /** What the repository holds before it. They are applied at time 0, over what the cluster has. */
  synced: readonly KubeObject[];
  /** Applied once that has settled. */
  applied: readonly KubeObject[];
  notices: readonly Notice[];
}

/** What the file says of a variant, without what it inherits. */
export interface VariantEntry {
  description?: string;
  parent: string;
  sameFixAs?: string;
  /** It has manifests, patches or settings, and not only other nodes, workloads, timeline entries or expectations. */
  editsObjects: boolean;
  settings: JsonMap[];
  replacesTimeline: boolean;
}

/** A scenario file, or plain manifests read as one. */
export interface ScenarioSource {
  name: string;
  /** The scenario file; absent for plain manifests. */
  file?: string;
  /** Every file that was read for it, includes too. */
  files: readonly string[];
  /** `base` first. */
  variants: readonly string[];
  /** Of all but `base`. */
  definitions: ReadonlyMap<string, VariantEntry>;
  /** The node groups that its snapshots suggest. They are not in force. */
  inferredGroups?: readonly InferredGroup[];
  /** Absent for a scenario file. */
  manifests?: Manifests;
  /** The same cluster with that change, in place of its own timeline and expectations. */
  withChange(change: PlannedChange): ScenarioSource;
  /**
   * `extra` is one more variant on top, written as in a file; its `name` is optional, and without `violates` it has
   * none. Throws `InputError`.
   */
  resolve(variant: string, extra?: JsonMap): Resolved;
}
