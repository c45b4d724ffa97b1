// When a release's manifests are not what reaches the cluster: it is suspended, or it has another source or destination.

import { groupOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import { renderedFrom, whyUnrendered } from "../../api/rendered.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Notice } from "../../engine/notices.ts";
import { valueAt } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { listed } from "../../support/phrases.ts";
import { type Edit, identityOf } from "./edits.ts";
import { releasesAmong } from "./releases.ts";

const ARGO_HOME = { name: "in-cluster", server: "https://kubernetes.default.svc" };

const isSuspended = (release?: KubeObject) => valueAt(release, ["spec", "suspend"]) === true;

/**
 * `compared` lacks what the change resumes, which is then applied like a new object. `synced` also lacks what stays
 * suspended and is in the cluster, whose version counts.
 */
export function baseAsApplied(base: readonly KubeObject[], head: readonly KubeObject[], cluster: () => KubeObject[]) {
  const [former, later] = [releasesAmong(base), releasesAmong(head)];
  const flowing = new Set(head.filter((object) => !isSuspended(later(object))).map(identityOf));
  const held = once(() => new Set(cluster().map(identityOf)));
  const without = (objects: readonly KubeObject[], identities: () => Set<string>) =>
    objects.filter((object) => !isSuspended(former(object)) || !identities().has(identityOf(object)));
  const compared = without(base, () => flowing);
  return { compared, synced: without(compared, held) };
}

/** What a release gave in BASE is not known to be gone when HEAD's release cannot be rendered. */
export function withoutUnknownRemovals(edits: readonly Edit[], base: readonly KubeObject[]): Edit[] {
  const former = releasesAmong(base);
  const unknown = new Set(edits.filter(({ after }) => after && whyUnrendered(after)).map(({ before }) => before));
  return edits.filter(({ before, after }) => {
    const releases = new Set(after ? [] : [former(before!)]);
    for (const release of releases) if (release) releases.add(former(release));
    return ![...releases].some((release) => release && unknown.has(release));
  });
}

function onSuspended(edits: readonly Edit[], base: readonly KubeObject[], head: readonly KubeObject[]): Notice[] {
  const [former, later] = [releasesAmong(base), releasesAmong(head)];
  const suspended = new Set(head.filter(isSuspended).map(refOf));
  const releases = edits.flatMap(({ before, after }) => (after ? later(after) : former(before!)) ?? []).map(refOf);
  return [...new Set(releases)]
    .filter((release) => suspended.has(release))
    .map((release) => ({
      kind: "unmodelled",
      id: `suspended/${release}`,
      object: release,
      message: `${release} is suspended, so its part of the change waits while the rest goes out. Here all went out at once.`,
      impact: { effect: "delay" },
    }));
}

const onMovedSources = (edits: readonly Edit[]): Notice[] =>
  edits.flatMap(({ object, before, after }) => {
    const [was, is] = [before, after].map((release) => release && renderedFrom(release));
    if (!was || !is || was === is) return [];
    const message = `${object} changes from "${was}" to "${is}". That was not followed: only the local files were read, for this one cluster.`;
    return { kind: "unmodelled", id: `resource/${object}`, object, message, impact: { effect: "any" } };
  });

/** An Application that only gives more of Argo CD's objects may well go to a cluster of its own. */
function onDestinations(head: readonly KubeObject[]): Notice[] {
  const releaseOf = releasesAmong(head);
  const isArgos = ({ apiVersion, kind }: KubeObject) => groupOf(apiVersion) === "argoproj.io" && kind.startsWith("App");
  const destinations = new Set(
    head.flatMap((object) => {
      const [name, server] = ["name", "server"].map((key) => valueAt(releaseOf(object), ["spec", "destination", key]));
      if (isArgos(object) || !(name || server)) return [];
      // An address may hold a password.
      return server === ARGO_HOME.server ? ARGO_HOME.name : String(name || server).replace(/^.*\/\/(?:[^/]*@)?/, "");
    }),
  );
  if (destinations.size < 2) return [];
  const message = `Argo CD's Applications deploy to ${listed([...destinations])}, but all were simulated on --cluster. Name only the Applications of one cluster.`;
  return [{ kind: "unmodelled", id: "input/several-clusters", message, impact: { effect: "any" } }];
}

export const noticesOnSyncing = (
  edits: readonly Edit[],
  base: readonly KubeObject[],
  head: readonly KubeObject[],
): Notice[] =>
  edits.length === 0 ? [] : [...onSuspended(edits, base, head), ...onMovedSources(edits), ...onDestinations(head)];
