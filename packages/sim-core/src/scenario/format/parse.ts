// Runs a zod schema and words its issues as problems, each at its own line.
import type * as z from "zod";
import type { FieldPath, Problem } from "../../support/input-error.ts";
import { isMap } from "../../support/json.ts";
import { suggestionFor } from "../../support/nearest.ts";
import type { Findings } from "../findings.ts";
import type { Origin, Written } from "../text/origin.ts";

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
  record: "a map",
};
const LONGEST_SHOWN = 60;

function shown(value: unknown): string {
  if (typeof value === "object") return value === null ? "an empty value" : Array.isArray(value) ? "a list" : "a map";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}..."` : text;
}

function wrongType(expected: readonly string[], input: unknown): string {
  const wanted = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? type))].join(" or ");
  if (input === undefined) return `this is missing\nAdd it, as ${wanted}.`;
  const mend =
    (expected.includes("array") && "Write [a, b], or start each item on a line of its own with a dash.") ||
    (expected.includes("string") && typeof input !== "object" && "Put it in quotes.") ||
    (typeof input === "string" && /^(?:[\d.]+|true|false)$/.test(input) && "Leave the quotes out.") ||
    `Write ${wanted} here.`;
  return `${shown(input)} is not ${wanted}\n${mend}`;
}

const isWrongType = (issues: readonly Issue[]) => issues[0]?.code === "invalid_type" && issues[0].path.length === 0;

/** As in `api/field-schemas.ts`, a message's second line is the mend. */
const wording: z.core.$ZodErrorMap = (issue) => {
  const { input } = issue;
  switch (issue.code) {
    case "invalid_type":
      return wrongType([issue.expected], input);
    case "invalid_union": {
      const expected = issue.errors.flat().flatMap((inner) => (inner.code === "invalid_type" ? [inner.expected] : []));
      return expected.length > 0 ? wrongType(expected, input) : undefined;
    }
    case "invalid_value": {
      const allowed = issue.values.map(String);
      const mend =
        allowed.length === 1 ? `Write ${allowed[0]}.` : suggestionFor(typeof input === "string" ? input : "", allowed);
      return `${input === undefined ? "this is missing" : `${shown(input)} is not allowed here`}\n${mend}`;
    }
    case "too_small":
      if (typeof input !== "number") return `this is too short\nGive at least ${issue.minimum}.`;
      return `${input} is too small\nWrite ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    case "too_big":
      if (typeof input !== "number") return `this is too long\nGive at most ${issue.maximum}.`;
      return `${input} is too large\nWrite ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}.`;
    case "unrecognized_keys":
      return ["unknown key", ...Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {})].join("\n");
    default:
      return undefined;
  }
};

export const unknownKey = (origin: Origin, known: readonly string[]): Problem =>
  origin.problem("unknown key", suggestionFor(String(origin.path.at(-1)), known) ?? "Remove it.", "key");

function problemsOf(issue: Issue, base: FieldPath, originAt: (path: FieldPath) => Origin): Problem[] {
  const path = [...base, ...(issue.path as FieldPath)];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => unknownKey(originAt([...path, key]), issue.message.split("\n").slice(1)));
  }
  if (issue.code === "invalid_union") {
    const [closest] = issue.errors.filter((issues) => !isWrongType(issues)).sort((a, b) => a.length - b.length);
    if (closest) return closest.flatMap((inner) => problemsOf(inner, path, originAt));
  }
  const [message = "", mend] = issue.message.split("\n");
  return [originAt(path).problem(message, mend)];
}

/** What is missing because its key is misspelt is one mistake, not two. */
function withoutEchoes(problems: Problem[]): Problem[] {
  const misspelt = problems.filter(({ message, mend }) => message === "unknown key" && mend?.startsWith("Did you"));
  const isEcho = ({ message, mend = "", path }: Problem) =>
    misspelt.some((typo) => {
      const meant = typo.mend!.slice("Did you mean ".length, -1);
      return message === "this is missing"
        ? path?.at(-1) === meant
        : mend.startsWith("Add one of") && mend.includes(meant);
    });
  return problems.filter((problem) => !isEcho(problem));
}

export function parseWith<Output>(
  schema: z.ZodType<Output>,
  { value, origin }: Written,
  findings: Findings,
  originAt = (path: FieldPath) => origin.at(...path),
): Output | undefined {
  const result = schema.safeParse(value, { error: wording, jitless: true });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => problemsOf(issue, [], originAt));
  for (const problem of withoutEchoes(problems)) findings.add(problem);
  return undefined;
}

/** A key with nothing after it, as when all that was under it is commented out, counts as absent. */
export const withoutEmptyKeys = (value: unknown): unknown =>
  isMap(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;
