// Reads files, each once, into manifests and scenario documents, and follows includes.

import { isVersion } from "../api/features.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { DNS_LABEL, faultsOf } from "../api/validation/names.ts";
import { entryOf } from "../support/collections.ts";
import { InputError } from "../support/input-error.ts";
import { isMap } from "../support/json.ts";
import type { Files } from "./files.ts";
import { Findings } from "./findings.ts";
import { BASE_VARIANT } from "./format/schema.ts";
import { isAwsOutput, readAwsOutput } from "./karpenter/aws-cli.ts";
import type { Layer } from "./layer.ts";
import { DEEPEST_INCLUDES, MOST_OBJECTS } from "./limits.ts";
import { type ManifestOptions, readManifest } from "./manifests/manifest.ts";
import { type InferredGroup, noticesOnSnapshot, readSnapshot } from "./manifests/snapshot.ts";
import { readScenarioFile, type ScenarioFile, stackNamed } from "./scenario-file.ts";
import { documentsIn, isScenario, isSnapshot, itemsOf } from "./text/documents.ts";
import type { Written } from "./text/origin.ts";
import { NOT_AN_INPUT, ownOutputOf } from "./text/own-output.ts";

export interface Contents {
  scenarios: Written[];
  objects: KubeObject[];
}

export class Reader {
  readonly findings = new Findings();
  /** Of a snapshot that was read. */
  serverVersion: string | undefined;
  readonly inferredGroups: InferredGroup[] = [];
  readonly #files: Files;
  readonly #options: ManifestOptions;
  readonly #contents = new Map<string, Contents>();
  readonly #groups = new Map<string, Contents[]>();
  readonly #ingredients: string[] = [];
  readonly #scenarios = new Map<Written, ScenarioFile>();
  /** The scenario files that are being read, outermost first. */
  readonly #open: string[] = [];
  #objectCount = 0;

  /** The options are for manifests in files, not for those written in a scenario. */
  constructor(files: Files, options: ManifestOptions) {
    const { namespace } = options;
    if (namespace !== undefined && faultsOf(namespace, DNS_LABEL).length > 0) {
      const mend = "Use lower-case letters, digits and dashes.";
      throw new InputError({ message: `${JSON.stringify(namespace)} is not the name of a namespace`, mend });
    }
    this.#files = files;
    this.#options = options;
  }

  get filesRead(): string[] {
    return [...new Set([...this.#contents.keys(), ...this.#ingredients])];
  }

  /** As it is written. */
  contentsOf(file: string): Contents {
    return entryOf(this.#contents, file, () => {
      const text = this.findings.attempt(() => this.#files.read(file)) ?? "";
      return this.#sorted(documentsIn(file, text, this.findings));
    });
  }

  /** With kustomizations and charts rendered, and GitOps objects followed. */
  contentsOfAll(files: readonly string[]): Contents[] {
    return entryOf(this.#groups, files.join("\0"), () => {
      const rendered = this.findings.attempt(() => this.#files.render?.(files, this.findings));
      if (!rendered) return files.map((file) => this.contentsOf(file));
      const replaced = new Set(rendered.replaced);
      this.#ingredients.push(...replaced, ...rendered.used);
      const others = files.filter((file) => !replaced.has(file));
      return [...others.map((file) => this.contentsOf(file)), this.#sorted(rendered.documents)];
    });
  }

  /** Undefined for a file of manifests. */
  scenarioContentsOf(file: string): Contents | undefined {
    return this.contentsOfAll([file]).find(({ scenarios }) => scenarios.length > 0);
  }

  #sorted(documents: Iterable<Written>): Contents {
    const contents: Contents = { scenarios: [], objects: [] };
    for (const document of documents) {
      if (isScenario(document.value)) contents.scenarios.push(document);
      else if (isSnapshot(document.value)) contents.objects = contents.objects.concat(this.#snapshot(document));
      else if (isAwsOutput(document.value)) contents.objects.push(...readAwsOutput(document, this.findings));
      else contents.objects.push(...this.#manifest(document, this.#options));
    }
    return contents;
  }

  scenario(document: Written): ScenarioFile {
    const output = ownOutputOf(document.value);
    if (output) throw new InputError({ ...NOT_AN_INPUT[output], location: document.origin.location() });
    return entryOf(this.#scenarios, document, () => {
      this.#open.push(document.origin.file ?? "");
      const scenario = readScenarioFile(document, this);
      this.#open.pop();
      return scenario;
    });
  }

  inline(written: Written): KubeObject[] {
    const isSingle = isMap(written.value) && !("items" in written.value);
    return isSingle ? this.#manifest(written) : [...itemsOf(written)].flatMap((item) => this.#manifest(item));
  }

  /** Scenario files among those of a folder or glob are passed over. */
  manifestsAt({ value: path, origin }: Written<string>): KubeObject[] {
    const files = this.findings.attempt(() => this.#files.find(path, origin.file ?? ""), origin) ?? [];
    const contents = this.contentsOfAll(files);
    return contents.flatMap(({ scenarios, objects }) => (scenarios.length > 0 ? [] : objects));
  }

  /** `FILE#VARIANT` picks a variant of a scenario file. */
  include({ value, origin }: Written<string>): { objects: KubeObject[]; layers: Layer[] } {
    const [, path = value, variant] = /^(.*\.(?:ya?ml|json))#(.+)$/i.exec(value) ?? [];
    const files = this.findings.attempt(() => this.#files.find(path, origin.file ?? ""), origin);
    if (!files) return { objects: [], layers: [] };
    const [file = ""] = files;
    const isNamed = files.length === 1 && file.split(/[\\/]/).at(-1) === path.split(/[\\/]/).at(-1);
    const { scenarios = [], objects = [] } = (isNamed && this.scenarioContentsOf(file)) || {};
    if (scenarios[0])
      return { objects, layers: this.findings.attempt(() => this.#layersOf(scenarios[0]!, variant), origin) ?? [] };
    if (variant)
      this.findings.add(origin.problem(`${path} is not a scenario, so it has no variants`, `Remove #${variant}.`));
    return { objects: this.manifestsAt({ value: path, origin }), layers: [] };
  }

  #layersOf(document: Written, variant = BASE_VARIANT): Layer[] {
    const file = document.origin.file!;
    if (this.#open.includes(file)) {
      const cycle = [...this.#open.slice(this.#open.indexOf(file)), file].join(" includes ");
      throw new InputError({ message: `this makes an include cycle: ${cycle}`, mend: "Remove one of those includes." });
    }
    if (this.#open.length >= DEEPEST_INCLUDES) {
      throw new InputError({ message: `includes are nested more than ${DEEPEST_INCLUDES} deep, which is the limit` });
    }
    return stackNamed(this.scenario(document), variant);
  }

  #snapshot(document: Written): KubeObject[] {
    const snapshot = readSnapshot(document, this.findings);
    if (!snapshot) return [];
    this.findings.notices.push(...noticesOnSnapshot(snapshot));
    if (isVersion(snapshot.serverVersion)) this.serverVersion = snapshot.serverVersion;
    this.inferredGroups.push(...snapshot.nodeGroups);
    const items = itemsOf({ value: snapshot.items, origin: document.origin.at("items") });
    return [...items].flatMap((item) => this.#manifest(item, this.#options));
  }

  #manifest(written: Written, options?: ManifestOptions): KubeObject[] {
    if (++this.#objectCount > MOST_OBJECTS) {
      const message = `the input has more than ${MOST_OBJECTS} objects, which is the limit`;
      throw new InputError({ message, mend: "Leave out Events and other kinds that are not simulated." });
    }
    const object = readManifest(written, this.findings, this.#objectCount, options);
    return object ? [object] : [];
  }
}
