// The real kubectl, applying case after case to an API server that has no controllers.
import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { kindNamed } from "@simsched/core/api/kinds";
import { mergePatch } from "@simsched/core/api/patches/merge-patch";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { collectionPath, objectPath, STRATEGIC_MERGE } from "../api-client.ts";
import { type Applied, contentOf } from "../applied.ts";
import type { ApplyCase } from "../cases/applies.ts";
import { type ControlPlane, startControlPlane } from "../control-plane.ts";
import { SetupError } from "../programs.ts";

export class Kubectl {
  readonly #plane: ControlPlane;

  static async start(): Promise<Kubectl> {
    return new Kubectl(await startControlPlane({ holdScheduler: true }));
  }

  constructor(plane: ControlPlane) {
    this.#plane = plane;
  }

  async play({ history = [], manifest, serverSide }: ApplyCase): Promise<Applied> {
    const { api } = this.#plane;
    let dump: KubeObject | undefined;
    for (const step of history) {
      const reply =
        typeof step === "string"
          ? await this.#apply(step, serverSide)
          : await api("PATCH", objectPath(dump!), step, STRATEGIC_MERGE);
      if (typeof reply === "string") throw new Error(`the history was refused: ${reply}`);
      dump = await api("GET", objectPath(reply));
    }
    const reply = await this.#apply(manifest, serverSide);
    // A file may be refused after its first object was made.
    const collection = collectionPath(kindNamed(/kind"?: "?(?!List)(\w+)/.exec(manifest)![1]!)!.kind, "default");
    for (const { metadata } of (await api<{ items: KubeObject[] }>("GET", collection)).items) {
      await api("PATCH", `${collection}/${metadata.name}`, { metadata: { finalizers: null } });
      await api("DELETE", `${collection}/${metadata.name}?propagationPolicy=Background`);
    }
    const { gitVersion: version } = await api<{ gitVersion: string }>("GET", "/version");
    // kubectl reads managed fields only in a server-side apply.
    const shown = dump && (serverSide ? dump : mergePatch(dump, { metadata: { managedFields: null } }));
    return { version, dump: shown, outcome: typeof reply === "string" ? { refusal: reply } : contentOf(reply) };
  }

  stop(): void {
    this.#plane.stop();
  }

  /** The stored object, or the end of kubectl's complaint. */
  #apply(manifest: string, serverSide = false): Promise<KubeObject | string> {
    const { kubeconfig } = this.#plane;
    const flags = [
      `--kubeconfig=${kubeconfig}`,
      `--cache-dir=${dirname(kubeconfig)}/cache`,
      `--server-side=${serverSide}`,
    ];
    return new Promise((resolve, reject) => {
      execFile("kubectl", ["apply", ...flags, "--filename=-", "--output=json"], (error, stdout, stderr) => {
        if (error?.code === "ENOENT") reject(new SetupError("Not on PATH: kubectl."));
        else resolve(error ? stderr.trim().slice(-200) : JSON.parse(stdout));
      }).stdin?.end(manifest);
    });
  }
}
