// Those of Kyverno's own functions that need nothing but the simulated cluster.

import { groupOf, kindNamed, pluralOf } from "../../../api/kinds.ts";
import { refOf } from "../../../api/ref.ts";
import { hasLabels } from "../../../api/selector.ts";
import type { KubeObject, Labels } from "../../../api/shapes/meta.ts";
import { compareText } from "../../../support/json.ts";
import { regexReplaceAll } from "../../../support/regex.ts";
import { namespaceNamed } from "../../namespace.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { fail } from "../language/errors.ts";
import type { Activation } from "../language/library.ts";
import { define } from "../language/library.ts";
import { fromJson, Opaque, type Payloads, toJson, type Value } from "../language/values.ts";
import { NANOS_PER_MS } from "./standard.ts";
import { withRegex } from "./strings.ts";

const LONGEST_IMAGE = 1000;

function kindOf(resource: string, { context }: Activation): string {
  const kind = kindNamed(resource)?.kind ?? context.store.kinds().find((other) => pluralOf(other) === resource);
  if (kind === undefined) throw new Unmodelled(`it looks up ${resource}, and the scenario has none`);
  return kind;
}

function getResource(
  apiVersion: string,
  resource: string,
  namespace: string,
  name: string,
  activation: Activation,
): Value {
  const [kind, { store }] = [kindOf(resource, activation), activation.context];
  const found = kind === "Namespace" ? namespaceNamed(store, name) : store.find(kind, namespace, name);
  if (found) return fromJson(found);
  return fail(
    `failed to get resource: ${[resource, groupOf(apiVersion)].filter(Boolean).join(".")} "${name}" not found`,
  );
}

function listResources(
  apiVersion: string,
  resource: string,
  namespace: string,
  activation: Activation,
  labels?: Labels,
): Value {
  const kind = kindOf(resource, activation);
  const all = activation.context.store.list<KubeObject>(kind);
  activation.meter.charge(all.length);
  const items = all
    .filter(
      ({ metadata }) => (namespace === "" || metadata.namespace === namespace) && hasLabels(labels, metadata.labels),
    )
    .sort((a, b) => compareText(refOf(a), refOf(b)));
  return fromJson({ apiVersion, kind: `${kind}List`, items });
}

function parseImage(text: string): Payloads["image"] | undefined {
  const match =
    text.length > LONGEST_IMAGE ? null : /^([^@]+?)(?::([\w.-]{1,128}))?(?:@(sha256:[\da-f]{64}))?$/.exec(text);
  const [, name = "", tag, digest = ""] = match ?? [];
  const [, host = "docker.io", path = name] = /^([^/.:]*[.:][^/]*|localhost)\/(.*)$/.exec(name) ?? [];
  if (!/^[a-z\d_./-]{2,255}$/.test(path)) return undefined;
  const registry = host === "docker.io" ? "index.docker.io" : host;
  const repository = registry === "index.docker.io" && !path.includes("/") ? `library/${path}` : path;
  return { registry, repository, tag: tag ?? (digest ? "" : "latest"), digest };
}

function parseServiceAccount(username: string): Value {
  const [, Namespace = "", Name = ""] = /^system:serviceaccount:([^:]*):([^:]*)$/.exec(username) ?? [];
  return fromJson({ Name, Namespace });
}

function decoded<T>(decode: () => T, message: string): T {
  try {
    return decode();
  } catch {
    return fail(message);
  }
}

export const kyvernoLibrary = [
  define("resource.Get", ["string", "string", "string", "string"], getResource),
  define("resource.List", ["string", "string", "string"], listResources),
  define(
    "resource.List",
    ["string", "string", "string", "map"],
    (apiVersion, resource, namespace, labels, activation) =>
      listResources(apiVersion, resource, namespace, activation, toJson(labels, activation.meter) as Labels),
  ),
  define(
    "image",
    ["string"],
    (text) => new Opaque("image", parseImage(text) ?? fail(`could not parse reference: ${text}`)),
  ),
  define("isImage", ["string"], (text) => parseImage(text) !== undefined),
  ...(["registry", "repository", "tag", "digest"] as const).map((part) =>
    define(`.${part}`, ["image"], (image) => image[part]),
  ),
  define(".identifier", ["image"], ({ tag, digest }) => digest || tag),
  define(".containsDigest", ["image"], ({ digest }) => digest !== ""),
  define("parseServiceAccount", ["string"], parseServiceAccount),
  define("time.now", [], ({ context }) => new Opaque("timestamp", BigInt(context.unixMs) * NANOS_PER_MS)),
  define("json.unmarshal", ["string"], (text) => decoded(() => fromJson(JSON.parse(text)), "invalid JSON")),
  define("base64.encode", ["bytes"], (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))),
  define("base64.decode", ["string"], (text) =>
    decoded(() => Uint8Array.from(atob(text), (char) => char.charCodeAt(0)), "illegal base64 data"),
  ),
  define("regex.replace", ["string", "string", "string"], (text, pattern, replacement, activation) => {
    const inGoSyntax = replacement.replace(/\$|\\(\d)/g, (_, group?: string) => (group ? `\${${group}}` : "$$"));
    const replaced = withRegex(pattern, text, activation, () => regexReplaceAll(pattern, text, inGoSyntax));
    activation.meter.chargeText(replaced.length);
    return replaced;
  }),
];
