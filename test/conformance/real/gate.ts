// A control plane that is asked, case after case, what it would admit.
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { AdmissionCase } from "../admission-cases.ts";
import { type Answer, admitted } from "../answer.ts";
import { ApiError, collectionPath, objectPath } from "../api-client.ts";
import { type ControlPlane, startControlPlane } from "../control-plane.ts";
import { serverVersion } from "../programs.ts";

const MUTATING_POLICIES = [
  "--feature-gates=MutatingAdmissionPolicy=true",
  "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
];
/** Earlier servers have at most an alpha form. */
export const hasMutatingPolicies = (): boolean => serverVersion().startsWith("1.34.");

/** Policies are compiled once a second, and nothing tells when one is in force. Other objects only have to be seen. */
const POLICY_DELAY_MS = 1500;
const CACHE_DELAY_MS = 300;

export class Gate {
  readonly #plane: ControlPlane;
  #hadPolicies = false;

  static async start(): Promise<Gate> {
    return new Gate(
      await startControlPlane({
        holdScheduler: true,
        controllers: ["resourcequota"],
        apiserverFlags: hasMutatingPolicies() ? MUTATING_POLICIES : [],
      }),
    );
  }

  constructor(plane: ControlPlane) {
    this.#plane = plane;
  }

  /** `patience` multiplies the time that the server has to take the case's objects in. */
  async ask({ cluster, object }: AdmissionCase, patience: number): Promise<Answer> {
    const { api, create } = this.#plane;
    const hasPolicies = cluster.some(({ kind }) => kind.endsWith("Policy"));
    for (const other of cluster) await create(other);
    for (const quota of cluster.filter(({ kind }) => kind === "ResourceQuota")) await this.#whenCounted(quota);
    await sleep(patience * (hasPolicies || this.#hadPolicies ? POLICY_DELAY_MS : CACHE_DELAY_MS));
    this.#hadPolicies = hasPolicies;

    const path = `${collectionPath(object.kind, object.metadata.namespace)}?dryRun=All`;
    const answer = await api("POST", path, object).then(admitted, (error: unknown) => {
      if (error instanceof ApiError) return { refusal: error.message };
      throw error;
    });
    for (const other of cluster.filter(({ kind }) => kind !== "Namespace")) await api("DELETE", objectPath(other));
    return answer;
  }

  stop(): void {
    this.#plane.stop();
  }

  async #whenCounted(quota: KubeObject): Promise<void> {
    for (let tries = 0; tries < 600; tries++, await sleep(100)) {
      const { status } = await this.#plane.api<{ status: { used?: object } }>("GET", objectPath(quota));
      if (status.used) return;
    }
    throw new Error("the quota controller did not count a quota in a minute");
  }
}
