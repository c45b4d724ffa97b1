// The objects that are already there, while they are being completed.

import { makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject, Timestamp } from "../../api/shapes/meta.ts";
import type { Pod, PodStatus } from "../../api/shapes/pod.ts";
import { Calendar } from "../../engine/calendar.ts";
import { generatedName } from "../../engine/names.ts";
import { Store } from "../../engine/state/store.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { deepFreeze } from "../../support/json.ts";

export class InitialObjects {
  readonly store = new Store();
  /** All that the input declares, new objects included. */
  readonly given: readonly KubeObject[];
  readonly #inOrder = new Map<Ref, KubeObject>();
  readonly #calendar: Calendar;
  readonly #namesGiven = new Map<string, number>();

  constructor(given: readonly KubeObject[], epochMs: number) {
    this.given = given;
    this.#calendar = new Calendar(epochMs);
  }

  /** Adds the object, or replaces the one of that name. */
  put<T extends KubeObject>(object: T): T {
    const ref = refOf(object);
    this.store.replace(object.kind, ref, deepFreeze(object));
    this.#inOrder.set(ref, object);
    return object;
  }

  all(): KubeObject[] {
    return [...this.#inOrder.values()];
  }

  /** An object of no stated age is taken to be just old enough for its pods to be available. */
  birthOf({ metadata }: KubeObject, minReadySeconds = 0): Timestamp {
    return metadata.creationTimestamp ?? this.#calendar.timestampOf(-minReadySeconds * SECOND_MS);
  }

  freeName({ metadata: { generateName = "", namespace } }: Pod): string {
    for (let ordinal = this.#namesGiven.get(generateName) ?? 0; ; ordinal++) {
      const name = generatedName(generateName, ordinal);
      if (this.#inOrder.has(makeRef("Pod", namespace, name))) continue;
      this.#namesGiven.set(generateName, ordinal + 1);
      return name;
    }
  }
}

export const runningSince = (time: Timestamp): PodStatus => ({
  phase: "Running",
  startTime: time,
  conditions: ["PodScheduled", "Ready"].map((type) => ({ type, status: "True", lastTransitionTime: time })),
});
