// Copies a kustomization and all that it names into a scratch folder, without remote bases and plugins. kustomize
// sees only that copy, so it can neither fetch nor run anything.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Findings } from "../../scenario/findings.ts";
import type { Origin, Written } from "../../scenario/text/origin.ts";
import { entryOf } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import { isMap, type JsonMap } from "../../support/json.ts";
import { CannotRender, itemsAt, kindOf, mapAt, nameOf, namespaceOf, partOf, textAt } from "./documents.ts";
import { type Edit, editOfPatch, editsInFields } from "./edits.ts";
import { inflatedChart } from "./inflated-chart.ts";
import { documentsWithin } from "./origins.ts";
import { isFolder, kustomizationIn, type Repository } from "./repository.ts";

/** Something that is left out, with the edits that would have reached it. */
export interface Gap {
  name: string;
  why: string;
  content: unknown;
  origin: Origin;
  edits: Edit[];
}

interface Staged {
  gaps: Gap[];
  /** Of a component, which acts on its user's objects. */
  edits: Edit[];
}

interface Patch {
  patch: Written;
  target?: JsonMap;
  options?: unknown;
}

const REMOTE = /^(?:[a-z][a-z\d+]*::|[a-z][a-z\d+]*:\/\/|[\w-]+@|[\w-]+(?:\.[\w-]+)+[/:])/i;
const SECRET_GENERATOR = /sops|secret/i;
const PLUGIN_LISTS = ["generators", "transformers", "validators"];
const HELM_FIELDS = ["helmCharts", "helmGlobals", "helmChartInflationGenerator"];
/** The fields that may name a file, at any depth of a kustomization or of a built-in plugin's settings. */
const FILE_FIELDS = "path paths files env envs crds configurations patchesStrategicMerge targetFilePath".split(" ");
const FILE_HOLDERS = "patches patchesJson6902 replacements configMapGenerator secretGenerator openapi".split(" ");
const LISTS = ["resources", "bases", "components", ...PLUGIN_LISTS];
const FIELDS = [...FILE_FIELDS, ...FILE_HOLDERS, ...HELM_FIELDS, ...LISTS];

/** kustomize reads `Resources` as `resources`. */
const withUsualCase = (map: JsonMap): JsonMap =>
  Object.fromEntries(
    Object.entries(map).map(([key, value]) => [
      FIELDS.find((field) => field.toUpperCase() === key.toUpperCase()) ?? key,
      value,
    ]),
  );

const isInline = (entry: string) => /\n|^\s*[{[]/.test(entry);
const needsNetwork = (what: string) => `${what} is remote, and --allow-network is not given`;

/** A patch without a target fails if its object was left out, and one with a target does not. */
function withTarget({ patch, target, options }: Patch): JsonMap {
  const named = { kind: kindOf(patch), name: nameOf(patch).replaceAll(".", "\\."), namespace: namespaceOf(patch) };
  return {
    patch: JSON.stringify(textAt(patch.value, "op") ? [patch.value] : patch.value),
    target: target ?? named,
    options,
  };
}

export class Staging {
  /** Innermost first. */
  readonly edits: Edit[] = [];
  /** What charts gave, by the file that holds it. */
  readonly inflated = new Map<string, Written[]>();
  readonly #repository: Repository;
  readonly #scratch: string;
  readonly #build: (folder: string) => Written[];
  readonly #staged = new Map<string, Staged>();
  readonly #open = new Set<string>();

  constructor(repository: Repository, scratch: string, build: (folder: string) => Written[]) {
    this.#repository = repository;
    this.#scratch = scratch;
    this.#build = build;
  }

  copyOf(path: string): string {
    return join(this.#scratch, path.replace(/^([a-z]):/i, "$1"));
  }

  write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(this.copyOf(path)), { recursive: true });
    writeFileSync(this.copyOf(path), content);
  }

  /** `kustomization` stands for the folder's own file, and `objects` are more of its resources. */
  stage(folder: string, kustomization: Written, objects?: readonly Written[]): Staged {
    const fields = withUsualCase(mapAt(kustomization.value));
    const written = { value: fields, origin: kustomization.origin };
    const own: Staged = { gaps: [], edits: [] };
    const entries = (...lists: string[]) => lists.flatMap((list) => itemsAt(written, list));
    const copy = this.#withFiles(folder, written);
    for (const field of ["bases", ...HELM_FIELDS]) delete copy[field];
    copy.resources = [
      ...(objects ? [this.#holding(folder, objects)] : []),
      ...entries("resources", "bases").flatMap((entry) => this.#resource(folder, entry, own)),
      ...entries("helmCharts", "helmChartInflationGenerator").flatMap((entry) =>
        this.#chart(folder, written, entry, own),
      ),
    ];
    copy.components = entries("components").flatMap((entry) => this.#resource(folder, entry, own));
    for (const list of PLUGIN_LISTS) copy[list] = entries(list).flatMap((entry) => this.#plugins(folder, entry, own));

    const patches = entries("patchesStrategicMerge", "patches", "patchesJson6902").flatMap((entry) =>
      this.#patchesIn(folder, entry),
    );
    const edits = [...patches.map(({ patch, target }) => editOfPatch(patch, target)), ...editsInFields(written)];
    this.edits.push(...edits);
    own.edits.push(...edits);
    if (own.gaps.length > 0)
      Object.assign(copy, { patches: patches.map(withTarget), patchesStrategicMerge: [], patchesJson6902: [] });
    // kustomize refuses an empty kustomization, which is what may be left.
    this.write(join(folder, "kustomization.yaml"), JSON.stringify({ buildMetadata: ["originAnnotations"], ...copy }));
    return {
      gaps: own.gaps.map((gap) => ({ ...gap, edits: [...gap.edits, ...own.edits] })),
      edits: fields.kind === "Component" ? own.edits : [],
    };
  }

  #patchesIn(folder: string, entry: Written): Patch[] {
    const isBare = typeof entry.value === "string";
    const source = isBare ? entry : partOf(entry, textAt(entry.value, "path") ? "path" : "patch");
    const text = String(source.value ?? "");
    const file = resolve(folder, text);
    const isFile = text !== "" && !isInline(text) && existsSync(file);
    const { target, options } = mapAt(entry.value);
    return (isFile ? this.#repository.documents(file) : documentsWithin(source)).map((patch) => ({
      patch,
      target: isMap(target) ? target : undefined,
      options,
    }));
  }

  /** Copies the files that the fields name, and points the fields at the copies. */
  #withFiles(folder: string, { value, origin }: Written): JsonMap {
    const mapped = (part: Written, map: (item: Written) => unknown) =>
      Array.isArray(part.value) ? itemsAt(part).map(map) : map(part);
    const entries = Object.entries(withUsualCase(mapAt(value))).map(([key, inner]) => {
      const part = { value: inner, origin: origin.at(key) };
      if (FILE_FIELDS.includes(key)) return [key, mapped(part, (item) => this.#fileField(folder, item, key))];
      if (!FILE_HOLDERS.includes(key)) return [key, inner];
      return [key, mapped(part, (item) => (isMap(item.value) ? this.#withFiles(folder, item) : item.value))];
    });
    return Object.fromEntries(entries);
  }

  #fileField(folder: string, { value, origin }: Written, field: string): unknown {
    if (typeof value !== "string" || value === "") return value;
    const [, key, path = value] = (field === "files" && /^([^=]*)=(.*)$/s.exec(value)) || [];
    if (this.#isRemote(folder, path)) {
      if (this.#repository.options.allowNetwork) return value;
      throw new CannotRender(origin.problem(needsNetwork("this file")));
    }
    if (/^(?:paths|patchesStrategicMerge)$/.test(field) && isInline(value)) return value;
    const copy = this.#file(folder, this.#repository.confined(resolve(folder, path), origin), origin);
    return field === "files" ? `${key ?? path.split("/").at(-1)}=${copy}` : copy;
  }

  #isRemote(folder: string, path: string): boolean {
    return REMOTE.test(path) && (path.includes("://") || !existsSync(resolve(folder, path.split("/")[0]!)));
  }

  #file(folder: string, file: string, mention: Origin): string {
    if (isFolder(file)) throw new InputError(mention.problem("this is a folder, where a file is expected"));
    // Under its own name it would take the place of that folder's checked kustomization.
    const copy = /^kustomization(?:\.ya?ml)?$/iu.test(basename(file)) ? `${file}.simsched` : file;
    this.write(copy, this.#repository.bytes(file));
    return `./${relative(folder, copy)}`;
  }

  #resource(folder: string, { value, origin }: Written, into: Staged): string[] {
    const entry = String(value);
    if (this.#isRemote(folder, entry)) {
      if (this.#repository.options.allowNetwork) return [entry];
      // An address may hold a password.
      const address = entry.replace(/^.*?\/\/(?:[^/]*@)?|\?.*/g, "");
      const name = `${this.#repository.nameOf(folder)} ${address.split("/").at(-1)}`;
      into.gaps.push({ name, why: needsNetwork(address), content: entry, origin, edits: [] });
      return [];
    }
    const path = this.#repository.confined(resolve(folder, entry), origin);
    if (!isFolder(path)) return [this.#file(folder, path, origin)];
    const { gaps, edits } = this.#folder(path, origin);
    into.gaps.push(...gaps);
    into.edits.push(...edits);
    return [`./${relative(folder, path)}`];
  }

  #folder(folder: string, mention: Origin): Staged {
    const file = kustomizationIn(folder);
    const shown = this.#repository.shown(folder);
    if (!file) throw new InputError(mention.problem(`${shown} has no kustomization.yaml`));
    if (this.#open.has(folder)) throw new InputError(mention.problem(`${shown} comes to include itself`));
    return entryOf(this.#staged, folder, () => {
      const findings = new Findings();
      const [kustomization] = this.#repository.documents(file, findings);
      findings.throwIfAny();
      if (!isMap(kustomization?.value)) throw new InputError({ message: `${shown} has an empty kustomization` });
      this.#open.add(folder);
      const staged = this.stage(folder, kustomization);
      this.#open.delete(folder);
      return staged;
    });
  }

  #holding(folder: string, objects: readonly Written[]): string {
    const name = `objects-${this.inflated.size}.simsched.yaml`;
    this.inflated.set(join(folder, name), [...objects]);
    this.write(join(folder, name), objects.map(({ value }) => `---\n${JSON.stringify(value)}\n`).join(""));
    return name;
  }

  #chart(folder: string, kustomization: Written, entry: Written, into: Staged): string[] {
    try {
      return [this.#holding(folder, inflatedChart(this.#repository, folder, kustomization, entry))];
    } catch (error) {
      if (!(error instanceof CannotRender)) throw error;
      const name = `${this.#repository.nameOf(folder)} ${textAt(entry.value, "releaseName") ?? textAt(entry.value, "name")}`;
      const content = [entry.value, this.#repository.digestOfReach([folder])];
      into.gaps.push({ name, why: error.problems[0]!.message, content, origin: entry.origin, edits: [] });
      return [];
    }
  }

  /** Built-in plugins are kept, with their settings inline. */
  #plugins(folder: string, entry: Written, into: Staged): string[] {
    return this.#settingsAt(folder, entry).flatMap((settings) => {
      const kind = kindOf(settings);
      if (textAt(settings.value, "apiVersion") === "builtin" && !/^helm/i.test(kind)) {
        const edit = { target: {}, content: settings.value, leaves: () => [] };
        into.edits.push(edit);
        return [JSON.stringify(this.#withFiles(folder, settings))];
      }
      const list = entry.origin.path.at(-2);
      if (list === "validators" || (list === "generators" && SECRET_GENERATOR.test(kind))) return [];
      const why = `the plugin ${kind} is never run`;
      // It may rewrite any object, so the others cannot be trusted either.
      if (list === "transformers") throw new CannotRender(entry.origin.problem(why, "Give rendered manifests."));
      const name = `${this.#repository.nameOf(folder)} ${nameOf(settings)}`;
      const content = [settings.value, this.#repository.digestOfReach([folder])];
      into.gaps.push({ name, why, content, origin: entry.origin, edits: [] });
      return [];
    });
  }

  #settingsAt(folder: string, entry: Written): Written[] {
    const text = String(entry.value);
    if (isInline(text)) return documentsWithin(entry);
    if (this.#isRemote(folder, text))
      throw new CannotRender(entry.origin.problem("a remote plugin is never fetched", "Give rendered manifests."));
    const path = this.#repository.confined(resolve(folder, text), entry.origin);
    return isFolder(path) ? this.#build(path) : this.#repository.documents(path);
  }
}
