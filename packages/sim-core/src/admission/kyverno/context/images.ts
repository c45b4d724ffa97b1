import type { KubeObject } from "../../../api/shapes/meta.ts";
import { isPod, isWorkload, templatePathOf } from "../../../api/workload.ts";
import { isMap, type JsonMap, own, setOwn } from "../../../support/json.ts";
import type { RuleSpec } from "../schema.ts";
import { fieldOf, textOf } from "../values.ts";
import { type ImageInfo, parseImage } from "./image-reference.ts";
import type { RuleScope } from "./scope.ts";

export const CONTAINER_LISTS = ["initContainers", "containers", "ephemeralContainers"] as const;

/** The pod, or the pod template, of an object that has one. */
export function podPartOf(object: KubeObject): unknown {
  if (!isPod(object) && !isWorkload(object) && object.kind !== "ReplicationController") return undefined;
  return templatePathOf(object.kind).map(String).reduce<unknown>(fieldOf, object);
}

/** The variable `images`: by list, then by container name. */
export function imagesOf(object: KubeObject): Record<string, Record<string, ImageInfo>> | undefined {
  const spec = fieldOf(podPartOf(object), "spec");
  const images: Record<string, Record<string, ImageInfo & JsonMap>> = {};
  for (const list of CONTAINER_LISTS) {
    const containers = fieldOf(spec, list);
    for (const [index, container] of Array.isArray(containers) ? containers.entries() : []) {
      if (!isMap(container) || typeof container.image !== "string" || container.image.trim() === "") continue;
      const jsonPointer = ["", ...templatePathOf(object.kind), "spec", list, index, "image"].join("/");
      images[list] ??= {};
      setOwn(images[list], textOf(container.name), { ...parseImage(container.image), jsonPointer });
    }
  }
  return Object.keys(images).length > 0 ? images : undefined;
}

/** `*` stands for each entry of a list or a map. */
const valuesAt = (root: unknown, keys: readonly string[]): unknown[] =>
  keys.reduce(
    (values, key) => values.flatMap((value) => (key === "*" ? Object.values(value ?? {}) : [fieldOf(value, key)])),
    [root],
  );

/** The images that a `verifyImages` rule looks at. Its extractors for the object's kind take the place of the usual ones. */
export function imagesToVerify({ imageExtractors }: RuleSpec, object: KubeObject, scope: RuleScope): ImageInfo[] {
  const extractors = own(imageExtractors, object.kind);
  if (!extractors) return Object.values(imagesOf(object) ?? {}).flatMap((byName) => Object.values(byName));
  return extractors.flatMap(({ path, value = "", jmesPath }) =>
    valuesAt(object, [...path.split("/"), value].map((key) => key.trim()).filter(Boolean))
      .filter((image) => typeof image === "string" && image.trim() !== "")
      .map((image) => parseImage(textOf(jmesPath ? scope.queryIn(image, jmesPath) : image))),
  );
}
