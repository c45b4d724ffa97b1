// The policy engines are large, so each is loaded only for a scenario that holds its kinds.

import { groupOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Component } from "../../engine/component.ts";
import { InputError, type Problem } from "../../support/input-error.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { Policy, PolicyEngine } from "./policy.ts";

export interface PolicyEngines {
  /** The kinds of policy that the scenario holds. */
  kinds: readonly string[];
  compile(object: KubeObject): Policy | undefined;
  /** What acts in the background, on the objects that it `sees`. */
  components(sees: (object: KubeObject) => boolean): readonly Component[];
}

const POLICY_OR_COMPANION = /Policy(?:Binding|Exception)?$/;

function engineFor({ apiVersion, kind }: KubeObject): "kyverno" | "cel" | undefined {
  if (!POLICY_OR_COMPANION.test(kind)) return undefined;
  const group = groupOf(apiVersion);
  if (group === "kyverno.io") return /^(?:ClusterPolicy|Policy|PolicyException)$/.test(kind) ? "kyverno" : undefined;
  return group === "policies.kyverno.io" || group === "admissionregistration.k8s.io" ? "cel" : undefined;
}

/** Compiles every policy now, so that all the broken ones are reported together and before the run. */
export async function loadEngines(objects: readonly KubeObject[]): Promise<PolicyEngines> {
  const policies = objects.filter(engineFor);
  const needed = new Set(policies.map(engineFor));
  const [kyverno, cel] = await Promise.all([
    needed.has("kyverno") ? import("../kyverno/engine.ts") : undefined,
    needed.has("cel") ? import("../cel/engine.ts") : undefined,
  ]);
  const engines: Record<string, PolicyEngine | undefined> = { kyverno: kyverno?.kyvernoEngine, cel: cel?.celEngine };
  for (const engine of Object.values(engines)) await engine?.prepare?.(policies);
  const compile = memoByIdentity((object: KubeObject) => engines[engineFor(object) ?? ""]?.compile(object));

  const problems: Problem[] = [];
  for (const policy of policies) {
    try {
      compile(policy);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems.map((problem) => ({ object: refOf(policy), ...problem })));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  const kinds = [...new Set(policies.map(({ kind }) => kind))].filter((kind) => kind.endsWith("Policy"));
  return { kinds, compile, components: (sees) => engines.kyverno?.components?.(sees) ?? [] };
}
