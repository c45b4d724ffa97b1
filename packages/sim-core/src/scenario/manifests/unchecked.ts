// What kubectl or the API server checks in a new manifest, and the simulation does not.

import type { Features } from "../../api/features.ts";
import { addOnTypeOf } from "../../api/fields/add-ons.ts";
import { controllerOf, refOf } from "../../api/ref.ts";
import { unknownFields } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Notice } from "../../engine/notices.ts";
import { formatPath } from "../../support/input-error.ts";
import { listed } from "../../support/phrases.ts";
import { isDumped, isLive } from "./live.ts";
import { isPolicy } from "./relevance.ts";
import { isChecked } from "./stray-fields.ts";

const CEL_POLICY = /^(?:Namespaced)?(?:Validating|Mutating)(?:Admission)?Policy$/;

const unknownIn = (object: KubeObject, features: Features) =>
  isChecked(object) ? unknownFields(object, features).filter(({ path }) => path[0] !== "status") : [];

/** For a manifest that is sent to the API server. */
export function noticesOnUnknownFields(manifest: KubeObject, features: Features): Notice[] {
  const paths = unknownIn(manifest, features).map(({ path }) => formatPath(path));
  if (paths.length === 0) return [];
  const object = refOf(manifest);
  const knower = addOnTypeOf(manifest) ? "simsched" : `Kubernetes ${features.version}`;
  const message = `${object} has ${listed(paths)}, which ${knower} does not know. kubectl refuses a manifest with an unknown field, and another version may act on it.`;
  // A policy bears on workloads that it does not name.
  const workload = isPolicy(manifest) ? undefined : object;
  const impact = { effect: "delay", workload } as const;
  return [{ kind: "unmodelled", id: `unknown-fields/${manifest.metadata.name}`, message, object, impact }];
}

/** What a controller made repeats its owner's fields. A field of another version says only that the server is newer. */
function noticeOnDumpedFields(existing: readonly KubeObject[], features: Features): Notice[] {
  const places = existing
    .filter((object) => !controllerOf(object))
    .flatMap((object) =>
      unknownIn(object, features).flatMap(({ path, isOfOtherVersion }) =>
        isOfOtherVersion ? [] : `${formatPath(path)} of ${refOf(object)}`,
      ),
    );
  const message = `Ignored fields that simsched does not know: ${listed(places)}.`;
  return places.length > 0 ? [{ kind: "warning", id: "input/unknown-fields", message }] : [];
}

function noticeOnTypes(manifests: readonly KubeObject[]): Notice[] {
  const policies = manifests.filter(({ kind }) => CEL_POLICY.test(kind)).map(refOf);
  const message = `The CEL of ${listed(policies)} is not type-checked, and is assumed to compile. Check that with kubectl apply --dry-run=server.`;
  return policies.length > 0 ? [{ kind: "assumption", id: "input/cel-types", message }] : [];
}

/** `given` are there at time 0, and `applied` change a running cluster. */
export function noticesOnUnchecked(
  given: readonly KubeObject[],
  applied: readonly KubeObject[],
  features: Features,
): Notice[] {
  const isThere = (object: KubeObject) => isLive(object) || isDumped(object);
  return [
    ...[...given.filter((object) => !isThere(object)), ...applied].flatMap((manifest) =>
      noticesOnUnknownFields(manifest, features),
    ),
    ...noticeOnDumpedFields(given.filter(isThere), features),
    ...noticeOnTypes(applied),
  ];
}
