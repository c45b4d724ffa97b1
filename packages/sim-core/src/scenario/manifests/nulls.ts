// A null is an absent field to the API server, but `kubectl apply` sends it as an order to remove the live value.
// Manifests lose their nulls when they are read, so where those were is kept beside them.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { hasNull, type JsonMap } from "../../support/json.ts";
import { isDumped } from "./live.ts";

const documents = new WeakMap<KubeObject, JsonMap>();

/** `document` is the manifest as it was written. */
export function rememberNulls(manifest: KubeObject, document: JsonMap | undefined): KubeObject {
  if (document && !isDumped(manifest) && manifest.kind !== "Secret" && hasNull(document))
    documents.set(manifest, document);
  return manifest;
}

/** The manifest as it was written, if it had nulls. */
export const withNulls = (manifest: KubeObject): JsonMap | undefined => documents.get(manifest);
