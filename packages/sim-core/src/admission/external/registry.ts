// The hooks that a cluster has, and those of them that a request reaches.

import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import { entryOf } from "../../support/collections.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { valuesOfField } from "../../support/walk.ts";
import type { PolicyContext } from "../policies/policy.ts";
import { KindVersions } from "../policies/versions.ts";
import type { ExternalAdmitter } from "./admitter.ts";
import { hooksOfGatekeeperPolicy, isEntranceFor } from "./gatekeeper.ts";
import { isGatekeeperPolicy, isWebhookConfiguration } from "./kinds.ts";
import { hooksOfConfiguration } from "./webhook-match.ts";

export interface Reached {
  hook: ExternalAdmitter;
  isCertain: boolean;
}

export interface HookReader {
  kinds: readonly string[];
  hooksOf(object: KubeObject): ExternalAdmitter[];
}

/** Reads them all now, so that a broken one is reported before the run. Throws `InputError`. */
export async function hookReaderFor(sources: readonly KubeObject[]): Promise<HookReader> {
  const hasConditions = valuesOfField(sources, "expression").length > 0;
  const cel = hasConditions ? await import("../cel/webhook-conditions.ts") : undefined;
  const hooksOf = memoByIdentity((object: KubeObject) => {
    if (isWebhookConfiguration(object)) return hooksOfConfiguration(object, cel?.compileCondition);
    return isGatekeeperPolicy(object) ? hooksOfGatekeeperPolicy(object) : [];
  });
  for (const source of sources) hooksOf(source);
  return { kinds: [...new Set(sources.map(({ kind }) => kind))], hooksOf };
}

/** So that no webhook can stand in the way of its own repair. */
const isExempt = ({ apiVersion }: KubeObject) => apiVersion.startsWith("admissionregistration.k8s.io/");

export class HookRegistry {
  readonly #reader: HookReader;
  #versions: KindVersions | undefined;
  #hooks: ExternalAdmitter[] = [];
  #covering = new Map<string, ExternalAdmitter[]>();

  constructor(reader: HookReader) {
    this.#reader = reader;
  }

  reachedBy(request: PolicyRequest, context: PolicyContext): Reached[] {
    const { kinds, hooksOf } = this.#reader;
    const { store } = context;
    if (!this.#versions?.areCurrentIn(store)) {
      this.#versions = new KindVersions(kinds, store);
      this.#hooks = kinds.flatMap((kind) => store.list(kind).flatMap(hooksOf));
      this.#covering = new Map();
    }
    const [{ operation, subresource }, object] = [request, targetOf(request)];
    const key = `${operation} ${object.apiVersion} ${object.kind} ${subresource?.name} ${!object.metadata.namespace}`;
    const covering = entryOf(this.#covering, key, () =>
      isExempt(object) ? [] : this.#hooks.filter((hook) => hook.covers(request)),
    );
    const reached = covering.flatMap((hook) => {
      const match = hook.match(request, context);
      return match === "no" ? [] : { hook, isCertain: match === "yes" };
    });
    return reached.filter(({ hook }) => hook.webhook || this.#getsToGatekeeper(hook, request, reached));
  }

  /** Without its webhook in the input, Gatekeeper is taken to get what it does by default. */
  #getsToGatekeeper(policy: ExternalAdmitter, { operation }: PolicyRequest, reached: readonly Reached[]): boolean {
    return this.#hooks.some((hook) => isEntranceFor(policy, hook))
      ? reached.some(({ hook }) => isEntranceFor(policy, hook))
      : operation !== "DELETE";
  }
}
