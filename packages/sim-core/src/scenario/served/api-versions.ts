// Whether the run's version of Kubernetes serves a new manifest's `apiVersion`.

import { OLDEST_MINOR } from "../../api/features.ts";
import { bareKind, groupOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { groupBy } from "../../support/collections.ts";
import { nearest } from "../../support/nearest.ts";
import { listed } from "../../support/phrases.ts";
import type { Findings } from "../findings.ts";
import { problemIn } from "../manifests/provenance.ts";
import { BUILT_IN_APIS, BUILT_IN_GROUPS, type BuiltInApi } from "./built-in-apis.ts";
import type { Submission } from "./submission.ts";

const APIS_BY_KIND = groupBy(BUILT_IN_APIS, ({ kind }) => kind);

/** None for a custom kind that only shares the name, such as Calico's NetworkPolicy. */
function apisMeantBy({ apiVersion, kind }: KubeObject): readonly BuiltInApi[] {
  const [group, apis] = [groupOf(apiVersion), APIS_BY_KIND.get(bareKind(kind)) ?? []];
  const groups = apis.map((api) => api.group);
  return !group.includes(".") || BUILT_IN_GROUPS.has(group) || nearest(group, groups, 1) ? apis : [];
}

function mendFor(asked: BuiltInApi | undefined, served: BuiltInApi | undefined, minor: number): string {
  const write = served
    ? `Write apiVersion: ${served.apiVersion}${served.isOptional ? ", which the cluster must turn on" : ""}.`
    : "Remove the manifest.";
  if (!asked) return write;
  if (asked.until <= minor) return `It was removed in 1.${asked.until}. ${write}`;
  return `It comes with 1.${asked.from}. ${write} If the control plane is newer, give its version with --kubernetes.`;
}

/** A version that a cluster can turn on is assumed to be on. So is that of another release, unless the run's is known. */
export function checkApiVersions({ manifests, stored, features, versionFrom }: Submission, findings: Findings): void {
  const { minor, version } = features;
  const isServed = ({ from, until }: BuiltInApi) => from <= minor && minor < until;
  // The control plane may be ahead of its nodes.
  const isShown = ({ apiVersion, kind, until }: BuiltInApi) =>
    versionFrom === "nodes" &&
    minor < until &&
    stored.some((object) => object.apiVersion === apiVersion && object.kind === kind);
  const assumed: KubeObject[] = [];
  for (const manifest of manifests) {
    const apis = apisMeantBy(manifest);
    if (apis.length === 0) continue;
    const asked = apis.find(({ apiVersion }) => apiVersion === manifest.apiVersion);
    if (asked && isServed(asked)) {
      if (asked.isOptional && versionFrom !== "guess") assumed.push(manifest);
    } else if (asked && asked.until > OLDEST_MINOR && (versionFrom === "guess" || isShown(asked))) {
      assumed.push(manifest);
    } else {
      const message = `Kubernetes ${version} does not serve ${apis[0]!.kind} in ${manifest.apiVersion}`;
      const mend = mendFor(asked, apis.find(isServed), minor);
      findings.add(problemIn(manifest, { path: ["apiVersion"], message, mend }));
    }
  }
  if (assumed.length === 0) return;
  const versions = listed([...new Set(assumed.map(({ apiVersion }) => apiVersion))]);
  const message = `The cluster is assumed to serve ${versions} for ${listed(assumed.map(refOf))}, which Kubernetes ${version} does not by default.`;
  findings.notices.push({ kind: "assumption", id: "input/api-versions", message });
}
