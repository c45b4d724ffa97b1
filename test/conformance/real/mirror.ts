// The control plane's objects, kept current by watches.
import { type Ref, refOf } from "@simsched/core/api/ref";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { ControlPlane } from "../control-plane.ts";

export class Mirror {
  /** Called after each change. */
  onChange: (() => void) | undefined;
  changedAtMs = Date.now();
  readonly #byKind = new Map<string, Map<Ref, KubeObject>>();
  #failure: Error | undefined;

  constructor(plane: ControlPlane, kinds: readonly string[], unserved: readonly string[] = []) {
    for (const kind of unserved) this.#byKind.set(kind, new Map());
    for (const kind of kinds.filter((one) => !unserved.includes(one))) {
      this.#follow(plane, kind).catch((error: Error) => {
        this.#failure = error;
      });
    }
  }

  list<T extends KubeObject>(kind: string): T[] {
    return [...this.#byKind.get(kind)!.values()] as T[];
  }

  find<T extends KubeObject>(kind: string, name: string | undefined, namespace?: string): T | undefined {
    return this.list<T>(kind).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
  }

  /** A broken watch would pass for a quiet cluster. */
  throwIfBroken(): void {
    if (this.#failure) throw this.#failure;
  }

  async #follow(plane: ControlPlane, kind: string): Promise<never> {
    const objects = new Map<Ref, KubeObject>();
    this.#byKind.set(kind, objects);
    for await (const { type, object } of plane.watch(kind)) {
      if (type === "DELETED") objects.delete(refOf(object));
      else objects.set(refOf(object), object);
      this.changedAtMs = Date.now();
      this.onChange?.();
    }
    throw new Error(`the watch of ${kind} objects ended`);
  }
}
