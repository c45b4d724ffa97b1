// Flux's ArtifactGenerator, which publishes parts of a repository as sources of their own.
import type { Written } from "../../../scenario/text/origin.ts";
import { itemsAt, kindOf, mapAt, textAt } from "../documents.ts";
import type { Known } from "./known.ts";

export interface Part {
  /** A reference to the source that it is copied from. */
  source: unknown;
  /** Its folder there. */
  folder: string;
  /** The folder there that the artifact's paths start from, if it is copied whole and keeps its place. */
  top?: string;
}

function partOf(copy: Written, generator: Written): Part {
  const [, alias, folder = "", rest] = /^@([^/]*)\/((?:[^*{]*\/)?)(.*)/.exec(textAt(copy.value, "from") ?? "") ?? [];
  const source = itemsAt(generator, "spec", "sources").find(({ value }) => textAt(value, "alias") === alias)?.value;
  const target = (textAt(copy.value, "to") ?? "").replace(/^@artifact\//, "");
  const keepsPlace = rest === "**" && !mapAt(copy.value).exclude && `/${folder}`.endsWith(`/${target}`);
  return { source, folder, top: keepsPlace ? folder.slice(0, folder.length - target.length) : undefined };
}

/** None, unless the reference is to an ExternalArtifact that the input generates. */
export function partsOfArtifact(reference: unknown, known: Known): Part[] {
  if (textAt(reference, "kind") !== "ExternalArtifact") return [];
  return known.all
    .filter((one) => kindOf(one) === "ArtifactGenerator")
    .flatMap((generator) =>
      itemsAt(generator, "spec", "artifacts")
        .filter(({ value }) => textAt(value, "name") === textAt(reference, "name"))
        .flatMap((artifact) => itemsAt(artifact, "copy").map((copy) => partOf(copy, generator))),
    );
}
