/** A way into a document: `["spec", "containers", 0, "name"]`. */
export type FieldPath = readonly (string | number)[];

/** Lines and columns count from 1. */
export interface SourceLocation {
  file: string;
  line: number;
  column: number;
}

/** One mistake in what the user gave. */
export interface Problem {
  message: string;
  /** What to write instead. */
  mend?: string;
  /** The object that the mistake is in, as a reference. With `path`, it lets a caller fill in `location`. */
  object?: string;
  path?: FieldPath;
  location?: SourceLocation;
}

/** Bad input, as opposed to a simulated outcome (which is data) or a bug (any other error). */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: readonly Problem[];

  constructor(problems: Problem | readonly Problem[]) {
    const all = "message" in problems ? [problems] : problems;
    super(all.map(describeProblem).join("\n"));
    this.problems = all;
  }
}

export function formatPath(path: FieldPath): string {
  const step = (key: string | number) => {
    if (typeof key === "number") return `[${key}]`;
    return /^[\w$-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  };
  return path.map(step).join("").replace(/^\./, "");
}

export const formatLocation = ({ file, line, column }: SourceLocation): string => `${file}:${line}:${column}`;

export function describeProblem({ location, object, path, message, mend }: Problem): string {
  const head = [location && formatLocation(location), object, path && formatPath(path), message].filter(Boolean);
  return head.join(": ") + (mend ? `\n  ${mend}` : "");
}
