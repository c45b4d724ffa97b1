// Timeline actions, as the requests that kubectl would make.
import { setTimeout as sleep } from "node:timers/promises";
import { controllerOf, kindOfRef, nameOfRef, namespaceOfRef, type Ref } from "@simsched/core/api/ref";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Pod } from "@simsched/core/api/shapes/pod";
import type { TimelineEntry } from "@simsched/core/scenario/scenario";
import type { Patch } from "@simsched/core/scenario/timeline/patch";
import { ApiError, collectionPath, objectPath, STRATEGIC_MERGE } from "../api-client.ts";
import type { ControlPlane } from "../control-plane.ts";

export const PLAYED_ACTIONS = ["apply", "delete", "restart", "scale", "patch", "cordon", "uncordon", "drain"];
export const DRAIN_RETRY_MS = 5000;

/** A kubelet sets it on its node; without it, nothing is attached there. */
const ATTACH_ANNOTATION = "volumes.kubernetes.io/controller-managed-attach-detach";

const pathOf = (ref: Ref) => `${collectionPath(kindOfRef(ref), namespaceOfRef(ref))}/${nameOfRef(ref)}`;

export class User {
  readonly #plane: ControlPlane;
  /** Pods whose eviction has not been granted yet, with their node. */
  readonly #evicting = new Map<Pod, Ref>();

  constructor(plane: ControlPlane) {
    this.#plane = plane;
  }

  get isDraining(): boolean {
    return this.#evicting.size > 0;
  }

  async apply({ status, ...object }: KubeObject): Promise<void> {
    const { api } = this.#plane;
    const annotations = {
      ...object.metadata.annotations,
      ...(object.kind === "Node" && { [ATTACH_ANNOTATION]: "true" }),
    };
    const manifest = { ...object, metadata: { ...object.metadata, annotations } };
    await api("PATCH", `${objectPath(object)}?fieldManager=user&force=true`, manifest, "application/apply-patch+yaml");
    if (status) await api("PATCH", `${objectPath(object)}/status`, { status });
  }

  async perform({ action, args }: TimelineEntry): Promise<void> {
    const { api } = this.#plane;
    if (action === "apply") for (const object of args as KubeObject[]) await this.apply(object);
    else if (action === "delete") await api("DELETE", pathOf(args as Ref), { propagationPolicy: "Background" });
    else if (action === "patch") await this.#patch(args as Patch);
    else if (action === "scale") {
      const { target, replicas } = args as { target: Ref; replicas: number };
      await api("PATCH", `${pathOf(target)}/scale`, { spec: { replicas } });
    } else if (action === "restart") {
      const annotations = { "kubectl.kubernetes.io/restartedAt": new Date().toISOString() };
      await api("PATCH", pathOf(args as Ref), { spec: { template: { metadata: { annotations } } } });
    } else {
      await api("PATCH", pathOf(args as Ref), { spec: { unschedulable: action !== "uncordon" } });
      if (action === "drain") await this.#drain(args as Ref);
      if (action === "uncordon") this.abandonDrains(args as Ref);
    }
  }

  abandonDrains(ofNode?: Ref): void {
    for (const [pod, node] of this.#evicting) if (node === (ofNode ?? node)) this.#evicting.delete(pod);
  }

  #patch({ target, merge, strategic, json }: Patch): Promise<unknown> {
    const contentType = strategic ? STRATEGIC_MERGE : json && "application/json-patch+json";
    return this.#plane.api("PATCH", pathOf(target), merge ?? strategic ?? json, contentType);
  }

  async #drain(node: Ref): Promise<void> {
    const onNode = `${collectionPath("Pod")}?fieldSelector=spec.nodeName=${nameOfRef(node)}`;
    const { items } = await this.#plane.api<{ items: Pod[] }>("GET", onNode);
    for (const pod of items.filter((item) => controllerOf(item)?.kind !== "DaemonSet")) {
      this.#evicting.set(pod, node);
      void this.#evict(pod);
    }
  }

  async #evict(pod: Pod): Promise<void> {
    const { name, namespace, uid } = pod.metadata;
    const path = `${collectionPath("Pod", namespace)}/${name}/eviction`;
    const eviction = {
      apiVersion: "policy/v1",
      kind: "Eviction",
      metadata: { name },
      deleteOptions: { preconditions: { uid } },
    };
    const isGone = (error: unknown) => error instanceof ApiError && [404, 409].includes(error.status);
    while (this.#evicting.has(pod)) {
      if (await this.#plane.api("POST", path, eviction).then(() => true, isGone)) this.#evicting.delete(pod);
      else await sleep(DRAIN_RETRY_MS, undefined, { ref: false });
    }
  }
}
