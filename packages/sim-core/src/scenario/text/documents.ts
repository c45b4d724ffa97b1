// From a file's text to its documents, with lists opened up into their items.

import { isOperatorModel } from "../../controllers/operators/model.ts";
import { formatLocation, InputError } from "../../support/input-error.ts";
import { isMap, type JsonMap, valueAt } from "../../support/json.ts";
import { Findings } from "../findings.ts";
import { mayRepeatKey, parseJson } from "./json-text.ts";
import type { Written } from "./origin.ts";
import { type Passage, SourceText, textOf } from "./source-text.ts";
import { mistakenText } from "./syntax-problem.ts";
import { splitList } from "./yaml-list.ts";
import { type ParsedDocument, parseYaml } from "./yaml-text.ts";

const DOCUMENT_MARKER = /(?<=^|\n)(?:---|\.\.\.)(?=\s|$)/g;
const LEADING_FILLER = /[ \t\r]*(?:[#%].*)?\r?(?:\n|$)/y;
/** Broken JSON up to this length goes to the YAML parser, which takes comments and knows where it fails. */
const LONGEST_FLOW_YAML = 20_000_000;

export const isSnapshot = (value: unknown): boolean =>
  isMap(value) && value.kind === "Snapshot" && value.apiVersion === "simsched/v1";

export const isScenario = (value: unknown): value is JsonMap =>
  isMap(value) &&
  !isSnapshot(value) &&
  !isOperatorModel(value) &&
  (value.kind === "Scenario" || value.apiVersion === "simsched/v1");

const isListKind = (kind: unknown) => typeof kind === "string" && kind.endsWith("List");

function* passagesOf(source: SourceText): Generator<Passage> {
  const { text } = source;
  const markers = text.includes("\n---") || text.includes("\n...") || text.startsWith("---");
  const ends = markers ? Array.from(text.matchAll(DOCUMENT_MARKER), ({ index }) => index) : [];
  let start = 0;
  for (const end of [...ends, text.length]) {
    LEADING_FILLER.lastIndex = start;
    while (start < end && LEADING_FILLER.test(text)) start = LEADING_FILLER.lastIndex;
    if (start < end) yield { source, start, end };
    start = end + "---".length;
  }
}

/** What kubectl never reads. A Node that was written, not dumped, only stands in for a machine. */
function isOwnFormat(value: unknown): boolean {
  if (!isMap(value)) return Array.isArray(value) && value.some(isOwnFormat);
  const { kind, items } = value;
  const isStandIn = kind === "Node" && valueAt(value, ["metadata", "uid"]) === undefined;
  return isScenario(value) || isSnapshot(value) || isOperatorModel(value) || isStandIn || isOwnFormat(items);
}

function parseDocument(passage: Passage): ParsedDocument {
  const document = parseYaml(passage);
  return isOwnFormat(document.value) ? parseYaml(passage, "scenario") : document;
}

function parse(passage: Passage): ParsedDocument[] {
  const indent = textOf(passage).search(/\S/);
  const start = passage.start + indent;
  if (!/[[{]/.test(passage.source.text[start] ?? "")) return [parseDocument(passage)];
  const values = parseJson({ ...passage, start });
  if (values?.length === 1 && mayRepeatKey(passage, values[0]!.value)) {
    return [{ ...values[0]!, repeatedKey: new Findings().attempt(() => parseDocument(passage))?.repeatedKey }];
  }
  if (values || passage.end - start <= LONGEST_FLOW_YAML) return values ?? [parseDocument(passage)];
  const location = passage.source.locationAt(start);
  throw new InputError({ message: "this is not valid JSON", mend: "Is the file cut off? Save it again.", location });
}

/** The API leaves `kind` and `apiVersion` off the items of a typed list such as `PodList`. */
function typedBy({ apiVersion, kind }: JsonMap, item: unknown): unknown {
  if (!isMap(item) || item.kind !== undefined || kind === "List") return item;
  return { apiVersion, kind: String(kind).replace(/List$/, ""), ...item };
}

/** The document itself, or the items of a list or array. Empty ones are left out. */
export function* itemsOf({ value, origin }: Written): Generator<Written> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* itemsOf({ value: item, origin: origin.at(index) });
  } else if (isMap(value) && isListKind(value.kind) && (Array.isArray(value.items) || value.items === null)) {
    yield* itemsOf({ value: value.items?.map((item) => typedBy(value, item)), origin: origin.at("items") });
  } else if (value !== null && value !== undefined && !(isMap(value) && isBlank(value))) yield { value, origin };
}

/** Empty, or only the lines that Helm prints when it fetches a chart from a registry. */
function isBlank(map: JsonMap): boolean {
  for (const key in map) if (key !== "Pulled" && key !== "Digest") return false;
  return true;
}

function noteRepeatedKey({ value, repeatedKey }: ParsedDocument, findings: Findings): void {
  if (!repeatedKey?.location) return;
  const { location, message } = repeatedKey;
  const remark = `${formatLocation(location)}: ${message}; the later value counts, as with kubectl.`;
  if (isScenario(value)) findings.add(repeatedKey);
  else findings.warn(`duplicate-key/${location.file}`, remark);
}

/** A document that does not parse is a problem among the findings, and the rest are still read. */
export function* documentsIn(file: string, text: string, findings: Findings): Generator<Written> {
  if (/^---\r?\n\.\.\.\r?$/m.test(text))
    findings.warn(
      `empty-document/${file}`,
      `${file} has "..." straight after "---". kubectl stops there with an error.`,
    );
  for (const whole of passagesOf(new SourceText(file, text))) {
    const split = splitList(whole);
    for (const passage of split?.items ?? [whole]) {
      for (const document of findings.attempt(() => parse(passage)) ?? []) {
        const { value, origin } = document;
        const mistaken = split || (isMap(value) && typeof value.kind === "string") ? undefined : mistakenText(passage);
        if (mistaken) {
          findings.add(mistaken);
          return;
        }
        noteRepeatedKey(document, findings);
        yield* itemsOf(
          split ? { value: (value as unknown[]).map((item) => typedBy(split.list, item)), origin } : document,
        );
      }
    }
  }
}
