// A policy comes as a file of its own, or as text in the ConfigMap that the descheduler's chart makes.
import { parseDocument } from "yaml";
import type { ConfigMap } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { isMap } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { policySchema } from "./policy.ts";

export const POLICY_KIND = "DeschedulerPolicy";
const NAMES_THE_KIND = /(?:^|[{,])\s*"?kind"?: *["']?DeschedulerPolicy\b/m;

const withoutNull = (_key: unknown, value: unknown) => value ?? undefined;

function readYaml(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  try {
    return document.errors.length === 0 ? document.toJS({ reviver: withoutNull }) : undefined;
  } catch {
    // An alias that leads nowhere, or too many of them.
    return undefined;
  }
}

/** `value` is undefined for text that is not YAML; `textPath` says where in a ConfigMap the text is. */
export function policyIn(object: KubeObject): { value: unknown; textPath?: FieldPath } | undefined {
  if (object.kind === POLICY_KIND) return { value: object };
  const data = object.kind === "ConfigMap" ? (object as ConfigMap).data : undefined;
  const key = isMap(data) ? Object.keys(data).find((name) => NAMES_THE_KIND.test(data[name]!)) : undefined;
  return key === undefined ? undefined : { value: readYaml(data![key]!), textPath: ["data", key] };
}

export const parsedPolicyIn = memoByIdentity((object: KubeObject) => {
  const found = policyIn(object);
  return found && policySchema.safeParse(found.value, { jitless: true });
});
