// Which images an ImageValidatingPolicy is about. Where it is about none, it needs no registry.
import type { Ref } from "../../../api/ref.ts";
import { podSpecOf } from "../../../api/workload.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import type { PolicyContext } from "../../policies/policy.ts";
import { Compiler, Dependencies } from "../compiler.ts";
import { KYVERNO } from "../libraries/dialects.ts";
import { CelScope } from "../scope.ts";
import type { KyvernoPolicySpec } from "../specs.ts";

/** What expressions see when no image is selected. */
export function globalsWithoutImages({ images }: KyvernoPolicySpec): Record<string, unknown> {
  const lists = ["containers", "initContainers", "ephemeralContainers", ...images.map(({ name }) => name)];
  return { images: Object.fromEntries(lists.map((list) => [list, []])), attestors: {}, attestations: {} };
}

/** From its first class, alternative or escape on, a glob is taken to match anything. */
function expressionOfGlob(glob: string): string {
  const pattern = glob
    .replace(/[[{\\].*/s, "*")
    .replace(/[^\w/]/g, (character) => ({ "*": ".*", "?": "." })[character] ?? `\\Q${character}\\E`);
  return `ref.matches(${JSON.stringify(`^${pattern}$`)})`;
}

/** The test also holds where an expression fails, since an image may then be selected. */
export function compileImageSelection(spec: KyvernoPolicySpec, policy: Ref, compiler: Compiler) {
  const extractors = compiler.expressions(spec.images, ["spec", "images"]);
  const matcher = new Compiler(policy, KYVERNO, new Dependencies(), ["ref"]);
  const references = spec.matchImageReferences.map(({ glob, expression }, at) =>
    matcher.expression(expression || expressionOfGlob(glob ?? "*"), ["spec", "matchImageReferences", at]),
  );
  return (request: PolicyRequest, context: PolicyContext, scope: CelScope): boolean => {
    const { containers = [], initContainers = [] } = podSpecOf(request.object) ?? {};
    const images: unknown[] = [...containers, ...initContainers].map(({ image }) => image);
    for (const extractor of extractors) {
      const found = scope.evaluate(extractor, (value) => value);
      if (!Array.isArray(found)) return true;
      images.push(...found);
    }
    return images.some((ref) => {
      if (references.length === 0 || typeof ref !== "string") return true;
      const withRef = new CelScope(request, context, new Map(), { ref });
      return references.some((reference) => withRef.evaluate(reference, (value) => value) !== false);
    });
  };
}
