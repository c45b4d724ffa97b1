// What can be wrong with a document's `apiVersion` and `kind`.

import { addOnTypeOf } from "../../api/fields/add-ons.ts";
import { groupOf, isKnownKind, type KindInfo, KNOWN_KINDS, kindNamed, versionOf } from "../../api/kinds.ts";
import type { Typed } from "../../api/shapes/meta.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { type JsonMap, valueAt } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";
import { BUILT_IN_APIS } from "../served/built-in-apis.ts";

export interface Fault {
  path: FieldPath;
  message: string;
  mend?: string;
}

const KNOWN_GROUPS = new Set(KNOWN_KINDS.map(({ group }) => group));
/** A custom group has a dot in it. Of the others, these too serve each known kind in just one version. */
const ONE_VERSION_GROUP = /^(?:[^.]*|(?:scheduling|storage|node|rbac\.authorization|apiextensions)\.k8s\.io)$/;
const SERVED_TOO = new Set(["autoscaling/v1"]);
const VERSION = /^v\d+(?:(?:alpha|beta)\d+)?$/;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

export function renderingFault(document: JsonMap): Fault | undefined {
  const { apiVersion, kind, name, version, resources } = document;
  const isFlux = isText(apiVersion) && apiVersion.includes("fluxcd.io");
  if ((kind === "Kustomization" && !isFlux) || (!kind && Array.isArray(resources))) {
    const mend = "Render it first: kubectl kustomize FOLDER > rendered.yaml";
    return { path: [], message: "this is a kustomization, not its output", mend };
  }
  if (kind || !name || !version) return undefined;
  const mend = "Render it first: helm template NAME CHART > rendered.yaml";
  return { path: [], message: "this describes a Helm chart, and is not its output", mend };
}

export function typeFault(document: JsonMap, anyVersion = false): Fault | undefined {
  const { apiVersion, kind } = document;
  if (!isText(kind) || !isText(apiVersion)) {
    const known = isText(kind) ? kindNamed(kind) : undefined;
    if (known)
      return { path: ["apiVersion"], message: "this is missing", mend: `Add apiVersion: ${known.apiVersion}.` };
    const mend =
      "A manifest starts with apiVersion and kind; a scenario with apiVersion: simsched/v1 and kind: Scenario.";
    return { path: [isText(kind) ? "apiVersion" : "kind"], message: "this is missing", mend };
  }
  if (!/^[a-z][a-z\d-]*$/i.test(kind) || !/^(?:[a-z\d.-]+\/)?[a-z\d]+$/.test(apiVersion)) {
    const path = [/^[\w-]+$/.test(kind) ? "apiVersion" : "kind"];
    return {
      path,
      message: "this has a character that cannot be in it",
      mend: "Type it again, as in apps/v1 and Deployment.",
    };
  }
  // A dump's custom kinds are served, however much they look like others.
  const isServed = valueAt(document, ["metadata", "uid"]) !== undefined && apiVersion.includes(".");
  if (anyVersion || isServed) return undefined;
  const info = kindNamed(kind);
  return info?.kind === kind ? apiVersionFault({ apiVersion, kind }, info) : kindFault({ apiVersion, kind });
}

function isMisaddressed(typed: Typed, info: KindInfo): boolean {
  const { apiVersion } = typed;
  const group = groupOf(apiVersion);
  if (info.apiVersion === apiVersion) return false;
  if (isKnownKind(typed) || addOnTypeOf(typed)) {
    const isRetired = ONE_VERSION_GROUP.test(group) && !SERVED_TOO.has(apiVersion) && group !== "descheduler";
    return isRetired || !VERSION.test(versionOf(apiVersion));
  }
  // Any other group may have a kind of the same name, as Longhorn has a Node.
  const spellings = [info.group, `${info.group}.k8s.io`, `${info.group || "core"}.kubernetes.io`];
  return !group.includes(".") || KNOWN_GROUPS.has(group) || nearest(group, spellings, 2) !== undefined;
}

function apiVersionFault(typed: Typed, info: KindInfo): Fault | undefined {
  if (!isMisaddressed(typed, info)) return undefined;
  const message = `Kubernetes does not serve ${typed.kind} in ${typed.apiVersion}`;
  return { path: ["apiVersion"], message, mend: `Write apiVersion: ${info.apiVersion}.` };
}

function kindFault({ apiVersion, kind }: Typed): Fault | undefined {
  const group = groupOf(apiVersion);
  const isBuiltIn = !group.includes(".") && (KNOWN_GROUPS.has(group) || group === "extensions");
  const candidates = [...KNOWN_KINDS, ...BUILT_IN_APIS]
    .filter((known) => isBuiltIn || known.group === group)
    .map((known) => known.kind);
  if (candidates.includes(kind)) return undefined;
  const named = kindNamed(kind)?.kind;
  // ResourceClass, of the alpha versions, is two edits from ResourceClaim.
  const meant =
    candidates.find((known) => known === named) ?? nearest(kind, candidates, apiVersion.includes("alpha") ? 1 : 2);
  return meant ? { path: ["kind"], message: `there is no kind ${kind}`, mend: `Did you mean ${meant}?` } : undefined;
}
