// Builds a folder with kustomize, and traces each object to its file and to the patches on it.
import { existsSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { Findings } from "../../scenario/findings.ts";
import { documentsIn } from "../../scenario/text/documents.ts";
import { Origin, type Written } from "../../scenario/text/origin.ts";
import { entryOf } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import type { JsonMap } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { CannotRender, kindOf, mapAt, nameOf, standIn, textAt } from "./documents.ts";
import { mayEdit, namesOneOf } from "./edits.ts";
import { fixedAt, leavesOf, startOf, traced } from "./origins.ts";
import { inScratchFolder, outputOf } from "./programs.ts";
import { filesUnder, isWithin, KUSTOMIZATION_FILES, kustomizationIn, type Repository } from "./repository.ts";
import { secretTextsUnder } from "./secret-texts.ts";
import { Staging } from "./staging.ts";

const ORIGIN_ANNOTATION = "config.kubernetes.io/origin";
/** As Flux builds. Staging has kept every file inside the repository. */
const ANY_FILE = ["--load-restrictor", "LoadRestrictionsNone"];

/** Before its complaint kustomize tells of each folder that it first tried to read as a file. */
const WAY_DOWN = /accumulating resources: .*recursed accumulation of path '([^']*)': /;

export interface Build {
  folder: string;
  /** More fields of a kustomization, which a controller lays over the folder. */
  overlay?: Written;
  /** Objects to build in place of the folder's. */
  objects?: readonly Written[];
}

/** What Flux lists for a folder without a kustomization. */
function resourcesIn(repository: Repository, folder: string): string[] {
  if (kustomizationIn(folder)) return [folder];
  const files = filesUnder(folder, "**/{*.yaml,*.yml,Kustomization}");
  const nested = files.filter((file) => KUSTOMIZATION_FILES.includes(basename(file))).map((file) => dirname(file));
  const isOutside = (path: string) => !nested.some((other) => other !== path && isWithin(other, path));
  const isManifest = (file: string) => /\bapiVersion["']?\s*:/.test(repository.text(file));
  return [...nested.filter(isOutside), ...files.filter((file) => isOutside(file) && isManifest(file))];
}

/** Takes kustomize's note off the object, and gives the file that it names. */
function takeSourceFile(value: unknown): string | undefined {
  const annotations = mapAt(value, "metadata", "annotations");
  const note = textAt(annotations, ORIGIN_ANNOTATION) ?? "";
  delete annotations[ORIGIN_ANNOTATION];
  if (Object.keys(annotations).length === 0) delete mapAt(value, "metadata").annotations;
  return /^repo:/m.test(note) ? undefined : /^(?:path|configuredIn): (.*)$/m.exec(note)?.[1];
}

function originalAmong(documents: readonly Written[], built: Written): Written | undefined {
  const alike = documents.filter((one) => kindOf(one) === kindOf(built) && nameOf(built).includes(nameOf(one)));
  return alike.sort((a, b) => nameOf(b).length - nameOf(a).length)[0];
}

function run(repository: Repository, copy: string, scratch: string, mention: Origin): string {
  const commands = [
    ["kustomize", "build", copy, ...ANY_FILE],
    ["kubectl", "kustomize", copy, ...ANY_FILE],
  ];
  try {
    return outputOf(commands, scratch, () => secretTextsUnder(scratch), repository.options.allowNetwork);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { message, mend } = error.problems[0]!;
    throw new (error instanceof CannotRender ? CannotRender : InputError)({
      message: message.replace(WAY_DOWN, "in $1: "),
      mend,
      location: mention.location(),
    });
  }
}

export function kustomize(repository: Repository, { folder, overlay, objects }: Build): Written[] {
  return inScratchFolder((scratch) => {
    const staging = new Staging(repository, scratch, (inner) => kustomize(repository, { folder: inner }));
    // Beside the folder and not in it, which kustomize would take for a cycle.
    const top = `${folder}.simsched`;
    const fromTop = (path: string) => relative(top, resolve(folder, path));
    const mention = overlay?.origin ?? startOf(repository.shown(kustomizationIn(folder) ?? folder));
    const given: JsonMap = mapAt(overlay?.value);
    const fields = {
      ...given,
      resources: objects ? [] : resourcesIn(repository, folder).map(fromTop),
      components: [given.components ?? []].flat().map((path) => fromTop(String(path))),
    };
    const { gaps } = staging.stage(top, { value: fields, origin: overlay?.origin ?? fixedAt(mention) }, objects);
    const output = run(repository, staging.copyOf(top), scratch, mention);

    const sources = new Map<string, Written[]>(staging.inflated);
    const built = Array.from(documentsIn("", output, repository.findings), (document) => {
      const path = takeSourceFile(document.value);
      const file = path && resolve(top, path);
      const isKnown = file && (sources.has(file) || existsSync(file));
      const original = once(() => {
        const documents = isKnown ? entryOf(sources, file, () => repository.documents(file, new Findings())) : [];
        return originalAmong(documents, document);
      });
      const inFile = isKnown && !staging.inflated.has(file) ? startOf(repository.shown(file)) : fixedAt(mention);
      const base = new Origin({
        file: inFile.file,
        locate: (at, of) => (original()?.origin ?? inFile).at(...at).location(of),
      });
      return traced(
        document.value,
        base,
        () => [
          ...leavesOf(original() ?? { value: {}, origin: base }),
          ...staging.edits.filter((edit) => mayEdit(edit, document)).flatMap((edit) => edit.leaves()),
        ],
        isKnown ? staging.inflated.has(file) : false,
      );
    });
    const standIns = gaps.map(({ name, why, content, origin, edits }) => {
      const open = edits.filter((edit) => !namesOneOf(edit, built)).map((edit) => edit.content);
      return standIn(name, why, [content, open], fixedAt(origin));
    });
    return [...built, ...standIns];
  });
}
