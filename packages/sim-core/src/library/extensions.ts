// What a caller can add to the simulated cluster.
import type { Cluster, KubeNode, KubeObject, ObjectOfKind, Pod } from "./cluster.ts";

/** Without its status, since a change of status does not make the scheduler try again. */
export type PodToPlace = Omit<Pod, "status">;

/** Runs after the built-in plugins, in every profile: in scheduling, preemption and the autoscaler's trials. */
export interface SchedulerPlugin {
  name: string;
  /** Why the pod cannot go there, or undefined if it can. */
  filter?(pod: PodToPlace, node: KubeNode, podsOnNode: readonly PodToPlace[]): string | undefined;
  /** From 0 to 100; a fraction is dropped. */
  score?(pod: PodToPlace, node: KubeNode, podsOnNode: readonly PodToPlace[]): number;
  /** What its score is multiplied by. Default 1. */
  weight?: number;
}

type Editable<Value> = Value extends object ? { -readonly [Key in keyof Value]: Editable<Value[Key]> } : Value;

interface AdmissionRequest {
  operation: "CREATE" | "UPDATE";
  oldObject?: KubeObject;
}

/** A webhook that comes after those of the scenario. */
export interface AdmissionStep<Kind extends string = string> {
  name: string;
  /** The kinds that it sees, spelled as in manifests. */
  kinds: readonly Kind[];
  /** Edits the object in place; it is a copy. One with `generateName` has no name yet. */
  mutate?(object: Editable<ObjectOfKind<Kind>>, request: AdmissionRequest): void;
  /** Why the object is refused, or undefined to admit it. */
  validate?(object: ObjectOfKind<Kind>, request: AdmissionRequest): string | undefined;
}

/** Each function says what is wrong, or returns undefined if nothing is. `args` is the expectation's `with`. */
export interface CustomCheck<Args = unknown> {
  /** Asked as the expectation's window opens, and after each step in it that changes an object. */
  always?(cluster: Cluster, args: Args): string | undefined;
  /** Asked when the window closes. */
  atEnd?(cluster: Cluster, args: Args): string | undefined;
}

/** Every function must be synchronous and depend on its arguments alone: it is called in many runs, in any order. */
export interface Extensions {
  plugins?: readonly SchedulerPlugin[];
  admissionSteps?: readonly AdmissionStep[];
  /** By the name that a `custom` expectation gives. */
  checks?: Readonly<Record<string, CustomCheck>>;
}
