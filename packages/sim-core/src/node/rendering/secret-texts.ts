// A renderer's complaint may quote its input, and ends up in a log or a comment that many can read.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Findings } from "../../scenario/findings.ts";
import { documentsIn } from "../../scenario/text/documents.ts";
import { isMap } from "../../support/json.ts";
import { mapsIn, textsIn, valuesOfField } from "../../support/walk.ts";
import { filesUnder } from "./repository.ts";

/** Anything shorter would also hide the words of the complaint. */
const SHORTEST = 6;

/** Of the Secrets in a staged kustomization, and of what its generators make Secrets from. */
export function secretTextsUnder(scratch: string): string[] {
  const files = filesUnder(scratch, "**", true);
  return files.flatMap((file) => {
    const text = readFileSync(file, "utf8");
    const documents = /secret/i.test(text)
      ? Array.from(documentsIn(file, text, new Findings()), ({ value }) => value)
      : [];
    const secrets = [...mapsIn(documents)].filter(({ kind }) => kind === "Secret");
    const generators = valuesOfField(documents, "secretGenerator");
    const entries = (...fields: string[]) => [...textsIn(fields.map((field) => valuesOfField(generators, field)))];
    const sources = entries("env", "envs", "files").map((entry) => resolve(dirname(file), entry.split("=").at(-1)!));
    const patches = ["patches", "patchesStrategicMerge", "patchesJson6902"]
      .flatMap((field) => valuesOfField(documents, field).flat())
      .filter((patch) => /\bSecret\b/.test(JSON.stringify(patch)))
      .map((patch) => (isMap(patch) ? patch.patch : patch));
    return [
      ...textsIn(patches),
      ...textsIn(secrets.map(({ data, stringData }) => [data, stringData])),
      ...entries("literals"),
      ...sources.filter((source) => files.includes(source)).map((source) => readFileSync(source, "utf8")),
    ];
  });
}

export function withoutTexts(message: string, texts: readonly string[]): string {
  const parts = texts.flatMap((text) => [text, ...text.split(/[\s={}[\],"']+/), text.replace(/^[^=]*=/, "")]);
  return [...new Set(parts)]
    .filter(({ length }) => length >= SHORTEST)
    .flatMap((part) => [part, Buffer.from(part).toString("base64")])
    .sort((a, b) => b.length - a.length)
    .reduce((rest, part) => rest.replaceAll(part, "***"), message);
}
