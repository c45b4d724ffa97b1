// Follows Flux's and Argo CD's objects to what they apply, until none is left.

import { makeRef } from "../../../api/ref.ts";
import {
  APPLIED_BY_ANNOTATION,
  INPUTS_ANNOTATION,
  RENDERED_ANNOTATION,
  REQUESTER_ANNOTATION,
  UNRENDERED_ANNOTATION,
} from "../../../api/rendered.ts";
import type { Written } from "../../../scenario/text/origin.ts";
import type { JsonMap } from "../../../support/json.ts";
import { mapsIn } from "../../../support/walk.ts";
import {
  apiGroupOf,
  CannotRender,
  digestOf,
  identityOf,
  isFromCluster,
  itemsAt,
  kindOf,
  mapAt,
  nameOf,
  namespaceOf,
  textAt,
  withEntries,
} from "../documents.ts";
import type { Repository } from "../repository.ts";
import { argoApplication, argoApplicationSet } from "./argo-application.ts";
import { fluxKustomization } from "./flux-kustomization.ts";
import type { Follower } from "./follower.ts";
import { helmRelease } from "./helm-release.ts";
import type { Known } from "./known.ts";

const FOLLOWERS = [fluxKustomization, argoApplication, argoApplicationSet, helmRelease];

const followerOf = (document: Written) =>
  FOLLOWERS.find(({ group, kind }) => kind === kindOf(document) && group === apiGroupOf(document));

/** The cluster's own Kustomization comes first, since it may patch the others, and what lacks an input comes last. */
function nextRelease(known: Known, followed: ReadonlyMap<string, unknown>): Written | undefined {
  const waiting = known.all.filter((one) => followerOf(one) && !isFromCluster(one) && !followed.has(identityOf(one)));
  const makers = waiting.filter((one) => followerOf(one) !== helmRelease);
  const ready = makers.filter((one) => followerOf(one)!.isReady(one, known));
  return ready.find((one) => nameOf(one) === "flux-system") ?? ready[0] ?? makers[0] ?? waiting[0];
}

/** As a chart's `.Capabilities.APIVersions` lists them. */
function customApiVersionsOf(document: Written): string[] {
  const { value } = document;
  const isDefinition = kindOf(document) === "CustomResourceDefinition";
  const kind = isDefinition ? textAt(value, "spec", "names", "kind") : kindOf(document);
  const versions = isDefinition
    ? itemsAt(document, "spec", "versions").map(
        (one) => `${textAt(value, "spec", "group")}/${textAt(one.value, "name")}`,
      )
    : [textAt(value, "apiVersion") ?? ""].filter((version) => version.includes("."));
  return versions.flatMap((version) => [version, `${version}/${kind}`]);
}

function orReason<Result>(work: () => Result): Result | string {
  try {
    return work();
  } catch (error) {
    if (error instanceof CannotRender) return error.problems[0]!.message;
    throw error;
  }
}

/** Gives the annotations that say how it went. */
function followOne(release: Written, follower: Follower, known: Known, repository: Repository): JsonMap {
  const { result, files } = repository.tracking(() => orReason(() => follower.render(release, known, repository)));
  if (typeof result === "string") {
    const folders = orReason(() => follower.folders(release, known, repository));
    const reach = typeof folders === "string" || folders.length === 0 ? [] : [repository.digestOfReach(folders)];
    // The values of a Secret are dropped as it is read, so a change to them shows nowhere else.
    const secrets = [...mapsIn(mapAt(release.value, "spec"))]
      .filter(({ kind }) => kind === "Secret")
      .flatMap((reference) => known.find(reference, namespaceOf(release))?.value ?? []);
    const inputs = [...reach, ...secrets, ...Array.from(files, (file) => repository.bytes(file).toString("base64"))];
    return { [UNRENDERED_ANNOTATION]: result, ...(inputs.length > 0 && { [INPUTS_ANNOTATION]: digestOf(inputs) }) };
  }
  for (const file of files) known.drop(file);
  // They may be of another revision than the work tree.
  if (known.hasGiven(result.objects)) return {};
  const applier = {
    [REQUESTER_ANNOTATION]: follower.requester(release),
    [APPLIED_BY_ANNOTATION]: makeRef(kindOf(release), namespaceOf(release) ?? "default", nameOf(release)),
  };
  known.add(
    identityOf(release),
    result.objects.map((object) => withEntries(object, "annotations", applier)),
  );
  return { [RENDERED_ANNOTATION]: result.from };
}

export function follow(known: Known, repository: Repository): Written[] {
  const followed = new Map<string, JsonMap>();
  for (let release = nextRelease(known, followed); release; release = nextRelease(known, followed)) {
    const next = release;
    for (const version of known.all.flatMap(customApiVersionsOf)) repository.apiVersions.add(version);
    const marks = repository.findings.attempt(() => followOne(next, followerOf(next)!, known, repository), next.origin);
    followed.set(identityOf(next), marks ?? {});
  }
  return known
    .distinct()
    .map((one) => (isFromCluster(one) ? one : withEntries(one, "annotations", followed.get(identityOf(one)) ?? {})));
}
