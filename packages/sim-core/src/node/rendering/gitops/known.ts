// The documents that rendering has come to so far.
import type { Written } from "../../../scenario/text/origin.ts";
import { groupBy } from "../../../support/collections.ts";
import { digestOf, identityOf, isFromCluster, kindOf, mapAt, nameOf, namespaceOf, textAt } from "../documents.ts";

/** Many releases give these, each with labels of its own. */
const isShared = (document: Written) => /^(?:Namespace|CustomResourceDefinition)$/.test(kindOf(document));

const contentOf = (document: Written) => digestOf({ ...mapAt(document.value), metadata: identityOf(document) });

function isNamedBy(reference: unknown, defaultNamespace: string | undefined) {
  const [kind, name] = [textAt(reference, "kind"), textAt(reference, "name")];
  const namespace = textAt(reference, "namespace") ?? defaultNamespace;
  return (one: Written) =>
    kindOf(one) === kind && nameOf(one) === name && (namespaceOf(one) ?? namespace) === namespace;
}

export class Known {
  /** By the file or the release that gave them. */
  readonly #bySource = new Map<string, Written[]>();

  readonly #givenFiles = new Set<string>();
  readonly #inCluster: () => readonly Written[];

  /** `inCluster` gives objects that can be found, and are no part of the result. */
  constructor(inCluster: () => readonly Written[]) {
    this.#inCluster = inCluster;
  }

  get all(): Written[] {
    return [...this.#bySource.values()].flat();
  }

  add(source: string, documents: readonly Written[]): void {
    this.#bySource.set(source, [...documents]);
  }

  addGiven(file: string, documents: readonly Written[]): void {
    this.#givenFiles.add(file);
    this.add(file, documents);
  }

  /** What a controller applies takes the place of what was read from the same files. */
  drop(source: string): void {
    this.#bySource.delete(source);
  }

  /** What the cluster has counts only where no manifest gives it. */
  findAnywhere(reference: unknown, defaultNamespace: string | undefined): Written | undefined {
    return this.find(reference, defaultNamespace) ?? this.#inCluster().find(isNamedBy(reference, defaultNamespace));
  }

  /** `reference` has `kind` and `name`, and may have `namespace`. A manifest counts before a dumped object. */
  find(reference: unknown, defaultNamespace: string | undefined): Written | undefined {
    const found = this.all.filter(isNamedBy(reference, defaultNamespace));
    return found.findLast((one) => !isFromCluster(one)) ?? found.at(-1);
  }

  /** Whether the user's own files hold one of these already, as a rendering of the whole repository would. */
  hasGiven(documents: readonly Written[]): boolean {
    const given = [...this.#givenFiles].flatMap((file) => this.#bySource.get(file) ?? []);
    const identities = new Set(given.filter((one) => !isShared(one) && !isFromCluster(one)).map(identityOf));
    return documents.some((one) => identities.has(identityOf(one)));
  }

  /** Where several sources say the same of an object, the last one counts. Others are left for the reader to judge. */
  distinct(): Written[] {
    const all = [...this.#bySource].flatMap(([source, documents]) => documents.map((one) => ({ source, one })));
    const manifests = all.filter(({ one }) => nameOf(one) !== "" && !isFromCluster(one));
    const repeated = [...groupBy(manifests, ({ one }) => identityOf(one)).values()].flatMap((twins) => {
      const last = twins.at(-1)!;
      return twins.filter(
        ({ source, one }) => source !== last.source && (isShared(one) || contentOf(one) === contentOf(last.one)),
      );
    });
    const dropped = new Set(repeated);
    return all.filter((entry) => !dropped.has(entry)).map(({ one }) => one);
  }
}
