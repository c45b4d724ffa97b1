// Names the cause of a syntax error. It never quotes the file, which may hold secrets.
import type { Problem } from "../../support/input-error.ts";
import { DEEPEST_NESTING, MOST_ALIASED_VALUES } from "../limits.ts";
import { type Passage, textOf } from "./source-text.ts";

const DESCRIBE_TEXT = /^Name:\s{2,}\S+\r?\n(?:.*\r?\n){0,40}?(?:Labels|Annotations):\s{2,}/m;
const TABLE_TEXT = /^\s*(?:NAMESPACE +)?NAME {2,}[A-Z]/;
const SNIFFED_LENGTH = 4096;

/** For text that people take for manifests, whether or not it happens to parse. */
export function mistakenText({ source, start, end }: Passage): Problem | undefined {
  const head = source.text.slice(start, Math.min(end, start + SNIFFED_LENGTH));
  const problem = (message: string, mend: string) => ({ message, mend, location: source.locationAt(start) });
  const dump = "Save the objects with kubectl get ... -o yaml, or with simsched snapshot.";
  if (DESCRIBE_TEXT.test(head)) return problem("this is kubectl describe text, not a manifest", dump);
  if (TABLE_TEXT.test(head)) return problem("this is a kubectl get table, not a manifest", dump);
  if (!/\{\{-?\s*(?:\.|\$|if |include |range |with |define |toYaml |template )/.test(head)) return undefined;
  return problem(
    "this is a Helm template, not a manifest",
    "Render it first: helm template NAME CHART > rendered.yaml",
  );
}

/** What pasting and merging leave behind. Each is looked for only once the text has failed to parse. */
const DEBRIS: [RegExp, message: string, mend: string][] = [
  [/^(?:<{7}|>{7}) /m, "this is a Git conflict marker", "Finish the merge."],
  [/^```/m, "this is a Markdown code fence", "Remove the ``` lines."],
  [
    /(?<=^ {0,80}|[:-])\u00a0/m,
    "this is a non-breaking space, as pasted from a web page",
    "Replace each with a space.",
  ],
  [/^[ \t]*(?:\/\/|\/\*)/m, "this comment is not valid in YAML or JSON", "Remove it; YAML comments start with #."],
  [/\p{Cc}\[[\d;]+m/u, "this is a terminal colour code", "Save the output without colours."],
];

function debrisIn(passage: Passage): Problem | undefined {
  for (const [pattern, message, mend] of DEBRIS) {
    const index = textOf(passage).search(pattern);
    if (index >= 0) return { message, mend, location: passage.source.locationAt(passage.start + index) };
  }
  return undefined;
}

function explain(reason: string, line: string, atEnd: boolean): [message: string, mend?: string] {
  if (reason.includes("duplicated mapping key")) {
    const key = /^[\s"']*([\w./-]{1,100})/.exec(line)?.[1];
    return [`duplicate key${key ? ` ${key}` : ""}`, "Keep one of the two."];
  }
  if (/\btabs?\b/i.test(reason)) return ["a tab is used for indentation", "YAML takes only spaces there."];
  if (reason === "key in value")
    return [
      "this key is inside the value before it",
      "Line it up with the other keys, or quote a value that has a colon.",
    ];
  if (/depth/i.test(reason)) return [`this is nested more than ${DEEPEST_NESTING} levels deep, which is the limit`];
  if (/merge/i.test(reason) && /exceed/i.test(reason)) return ["merge keys (<<) expand this document past the limit"];
  if (/unidentified alias/.test(reason)) {
    return ["this alias has no anchor before it", "Define the anchor earlier in the document, or quote the value."];
  }
  if (/\btag\b/.test(reason)) return ["a value starts with !, which YAML reads as a tag", "Put the value in quotes."];
  if (/non-printable|null byte/.test(reason)) return ["the file holds a control character", "Is it a text file?"];
  const message = `this is not valid YAML or JSON: ${reason.replace(/ ?["'].{3,}/s, "")}`;
  if (atEnd) return [message, "Is the file cut off, or a quote or bracket left open?"];
  return [message, "Check the indentation, quotes and brackets here and just above."];
}

export const aliasProblem = ({ source, start }: Passage): Problem => ({
  message: `aliases expand this document past the limit of ${MOST_ALIASED_VALUES} values and ${DEEPEST_NESTING} levels`,
  mend: "Look for an alias inside its own anchor, or aliases of aliases that multiply.",
  location: source.locationAt(start),
});

export function syntaxProblem(passage: Passage, reason: string, position = 0): Problem {
  const { source, start, end } = passage;
  const offset = Math.min(start + position, end);
  const text = textOf(passage);
  const location = source.locationAt(offset);
  const isRepeat = reason.includes("duplicated");
  const lineStart = Math.max(0, position - location.column + 1);
  const indent = /^[ \t]*/.exec(text.slice(lineStart, lineStart + 200))![0];
  const cause = !isRepeat && indent.includes("\t") && !/^\s*[[{]/.test(text) ? "tab" : reason;
  const [message, mend] = explain(cause, text.slice(position, position + 120), offset >= end - 1);
  return (isRepeat ? undefined : (mistakenText(passage) ?? debrisIn(passage))) ?? { message, mend, location };
}
