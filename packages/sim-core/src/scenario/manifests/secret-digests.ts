// A Secret loses its values when it is read. A digest is kept beside it, so that a change to one can still be seen.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { hashText } from "../../support/hash.ts";
import { canonicalJson, type JsonMap } from "../../support/json.ts";
import { isDumped } from "./live.ts";

const digests = new WeakMap<KubeObject, number>();

/** `document` is the manifest as it was written. */
export function rememberDigest(manifest: KubeObject, { data, stringData }: JsonMap): KubeObject {
  if (manifest.kind === "Secret" && !isDumped(manifest))
    digests.set(manifest, hashText(canonicalJson({ data, stringData })));
  return manifest;
}

export const haveSameValues = (a: KubeObject, b: KubeObject): boolean => digests.get(a) === digests.get(b);
