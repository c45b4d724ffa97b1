// What kubectl or the API server checks in a new manifest, and the simulation does not.

import { isKnownKind } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import { unknownFields } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Notice } from "../../engine/notices.ts";
import { formatPath } from "../../support/input-error.ts";
import { listed } from "../../support/phrases.ts";
import { isLive } from "./live.ts";

const CEL_POLICY = /^(?:Namespaced)?(?:Validating|Mutating)(?:Admission)?Policy$/;

function noticeOnUnknownFields(manifest: KubeObject): Notice[] {
  const paths = isKnownKind(manifest) ? unknownFields(manifest).map(({ path }) => formatPath(path)) : [];
  if (paths.length === 0) return [];
  const object = refOf(manifest);
  const message = `${object} has ${listed(paths)}, which Kubernetes 1.34 does not know and which is passed over here. kubectl refuses such a manifest, and a newer cluster may act on it.`;
  const impact = { effect: "delay", workload: object } as const;
  return [{ kind: "unmodelled", id: `unknown-fields/${manifest.metadata.name}`, message, object, impact }];
}

function noticeOnTypes(manifests: readonly KubeObject[]): Notice[] {
  const policies = manifests.filter(({ kind }) => CEL_POLICY.test(kind)).map(refOf);
  const message = `The CEL of ${listed(policies)} is not type-checked, and is taken to compile. Check that with kubectl apply --dry-run=server.`;
  return policies.length > 0 ? [{ kind: "assumption", id: "input/cel-types", message }] : [];
}

/** `given` are there at time 0, and `applied` change a running cluster. */
export const noticesOnUnchecked = (given: readonly KubeObject[], applied: readonly KubeObject[]): Notice[] => [
  ...[...given.filter((object) => !isLive(object)), ...applied]
    .filter(({ metadata }) => metadata.uid === undefined)
    .flatMap(noticeOnUnknownFields),
  ...noticeOnTypes(applied),
];
