import type { FieldPath, Problem, SourceLocation } from "../../support/input-error.ts";
import type { Outline, SourceText } from "./source-text.ts";

const LONGEST_SPELLING = 64;

interface Document {
  file?: string;
  /** Helm rendered it, so `file` is a template and not the text that was read. */
  isFromChart?: boolean;
  /** Absent for a value that a program gave, which has no line. */
  locate?(path: FieldPath, of: "key" | "value"): SourceLocation | undefined;
  spell?(path: FieldPath): string | undefined;
}

/** Where a value came from. It costs nothing until its line is asked for. */
export class Origin {
  readonly path: FieldPath;
  readonly #document: Document;

  constructor(document: Document = {}, path: FieldPath = []) {
    this.#document = document;
    this.path = path;
  }

  get file(): string | undefined {
    return this.#document.file;
  }

  get isFromChart(): boolean {
    return this.#document.isFromChart ?? false;
  }

  at(...keys: FieldPath): Origin {
    return new Origin(this.#document, [...this.path, ...keys]);
  }

  /** For a field that was not written, the nearest thing around it that was. */
  location(of: "key" | "value" = "value"): SourceLocation | undefined {
    return this.#document.locate?.(this.path, of);
  }

  /** The characters of an unquoted number or boolean. */
  spelling(): string | undefined {
    return this.#document.spell?.(this.path);
  }

  problem(message: string, mend?: string, of?: "key" | "value"): Problem {
    return { message, mend, path: this.path.length > 0 ? this.path : undefined, location: this.location(of) };
  }
}

export interface Written<Value = unknown> {
  value: Value;
  origin: Origin;
}

export function originIn(source: SourceText, makeOutline: () => Outline): Origin {
  let root: Outline | undefined;
  function outlineAt(path: FieldPath): Outline {
    root ??= makeOutline();
    let outline = root;
    for (const key of path) {
      const part = outline.part(key);
      if (!part) break;
      outline = part;
    }
    return outline;
  }
  return new Origin({
    file: source.file,
    locate: (path, of) => source.locationAt(outlineAt(path)[of === "key" ? "keyOffset" : "offset"]),
    spell(path) {
      const { offset } = outlineAt(path);
      return /^[\w.+-]+(?=[\s,}]|$)/.exec(source.text.slice(offset, offset + LONGEST_SPELLING))?.[0];
    },
  });
}
