// What a scheduler plugin is: the extension points of kube-scheduler that decide a placement.

import type { Features } from "../../api/features.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import type { PodInfo, SchedulerCache } from "../cache/scheduler-cache.ts";
import type { PluginArgs } from "../config.ts";
import type { Filter, Rejection } from "./filter.ts";
import type { NodeAnswers } from "./node-answers.ts";
import type { RejectionCounts } from "./rejection-counts.ts";

export const MAX_SCORE = 100;

/** The pod being placed, and all that a plugin may consult. */
export interface SchedulingContext extends PodInfo {
  readonly cache: SchedulerCache;
  readonly store: StoreReader;
  readonly args: PluginArgs;
  readonly features: Features;
}

/** Per change, whether a pod that the plugin rejected is worth another attempt. `other` has, or had, a node. */
export interface QueueingHints {
  podArrived?(pod: Pod, other: Pod): boolean;
  podLeft?(pod: Pod, other: Pod): boolean;
  podChanged?(pod: Pod, before: Pod, after: Pod): boolean;
  nodeChanged?(pod: Pod, before: Node | undefined, after: Node | undefined): boolean;
  objectChanged?(pod: Pod, object: KubeObject, change: Change<KubeObject>): boolean;
  /** The waiting pod's own labels. */
  readonly ownLabelsChanged?: true;
}

export const isNewOrRelabelled = (_pod: Pod, before: Node | undefined, after: Node | undefined): boolean =>
  after !== undefined && (!before || !deepEqual(before.metadata.labels, after.metadata.labels));

/** A pod's filters together. */
export interface Filters {
  readonly context: SchedulingContext;
  readonly preFilterRejection: Rejection | undefined;
  check(slot: number): Rejection | undefined;
  /** Looks at the node with those pods added (1) or removed (-1), and then puts it back as it was. */
  withPods<Result>(others: readonly PodInfo[], slot: number, sign: 1 | -1, look: () => Result): Result;
}

/** Why a pod fits nowhere. */
export interface Diagnosis {
  readonly filters: Filters;
  readonly tally: RejectionCounts;
  /** How many nodes there are where removing pods could help. */
  readonly potentialCount: number;
  potentialNodes(): number[];
  /** Each answer is kept for the pod's replicas while that node, and what the filters know of others, stay as they are. */
  askPotentialNodes<Other extends object>(asker: string, ask: (slot: number) => Rejection | Other): NodeAnswers<Other>;
}

/** A node that takes the pod once the victims have left it. */
export interface Nomination {
  slot: number;
  /** The most important first. */
  victims: PodInfo[];
  /** How many of them a disruption budget would have protected. */
  pdbViolations: number;
}

export interface PostFilterResult {
  /** Ends the cycle. `null` takes back an earlier nomination. */
  nomination?: Nomination | null;
  /** For the `FailedScheduling` event. */
  message?: string;
  /** An object that it changes for the sake of the next attempt. */
  write?: KubeObject;
  /** The plugin failed, so the later ones do not run. */
  isError?: boolean;
  /** Why it could not help, as the nodes said once pods had been taken off them. */
  tally?: RejectionCounts;
}

/** One cycle, as far as it decides what a plugin has read. */
export interface ReadScope {
  readonly context: SchedulingContext;
  /** The plugin's own, if it had one for this pod. */
  readonly filter: Filter | undefined;
  /** The nodes that would take the pod if no other pod were anywhere. */
  readonly nodesFeasibleIfEmpty: readonly number[];
  /** The plugin scores, and there may be more than one node to choose from. */
  readonly isScored: boolean;
  /** The pod fits nowhere, and the plugin's PostFilter runs. */
  readonly isPostFiltered: boolean;
  readonly withPods: Filters["withPods"];
}

export interface Plugin {
  readonly name: string;
  /** What a pod that it rejects needs, to end "The pod needs ...". */
  readonly needs?: string;

  /** False keeps the pod out of the queue. */
  preEnqueue?(pod: Pod): boolean;
  /** Undefined when it has nothing to ask of this pod's node. */
  preFilter?(context: SchedulingContext): Filter | undefined;
  /** Runs when no node fits. It may use the world's chooser, and must not change the world. */
  postFilter?(diagnosis: Diagnosis, world: World): PostFilterResult;
  /**
   * Scores the nodes from 0 to 100: by filling in and returning `scores`, or with one number for them all.
   * Undefined when it has no opinion on this pod.
   */
  score?(context: SchedulingContext, slots: Int32Array, scores: Int32Array): Int32Array | number | undefined;
  /** Claims what the pod needs on its node, just before it is bound. */
  reserve?(pod: Pod, node: Node, world: World): void;

  /**
   * The keys of all that its answers rested on, besides the pod and the nodes: kinds, and those of `read-keys.ts`.
   * A proof tries both orders of two steps only if one writes what the other reads, so a missing key is a false proof.
   */
  reads(scope: ReadScope): string[];
  /** The kinds that it looks up in the store. A change to one empties the caches, and goes to its hints. */
  readonly kinds?: readonly string[];
  readonly queueingHints?: QueueingHints;
  /** Changes that can help and that upstream does not watch for: the pod waits for the periodic flush. */
  readonly flushHints?: QueueingHints;

  /** Its filter looks at the node, never at the pods on it. */
  readonly ignoresPods?: boolean;
  /** It may tell apart the replicas of one template, so no answer is carried from one to the next. */
  readonly readsWholePod?: boolean;
}

export interface WeightedPlugin {
  plugin: Plugin;
  weight?: number;
}

/** The plugins that run for one schedulerName, at each extension point in their order. */
export interface Profile {
  name: string;
  features: Features;
  preEnqueue: readonly Plugin[];
  filters: readonly Plugin[];
  postFilters: readonly Plugin[];
  scorers: readonly Required<WeightedPlugin>[];
  reserve: readonly Plugin[];
  args: PluginArgs;
  /** 0 lets the size of the cluster decide. */
  percentageOfNodesToScore: number;
  /** What the settings ask for that is not simulated. */
  unmodelled: string[];
}
