// The documents that rendering has come to so far.
import { isKnownKind } from "../../../api/kinds.ts";
import type { Written } from "../../../scenario/text/origin.ts";
import { entryOf } from "../../../support/collections.ts";
import { identityOf, isFromCluster, kindOf, nameOf, namespaceOf, textAt } from "../documents.ts";

/** Two different manifests for one of these are left for the reader to refuse. Others are often shared. */
const hasPods = (document: Written) =>
  isKnownKind({ kind: kindOf(document), apiVersion: textAt(document.value, "apiVersion") ?? "" }) &&
  /^(?:Deployment|StatefulSet|DaemonSet|CronJob)$/.test(kindOf(document));

function isNamedBy(reference: unknown, defaultNamespace: string | undefined) {
  const [kind, name] = [textAt(reference, "kind"), textAt(reference, "name")];
  const namespace = textAt(reference, "namespace") ?? defaultNamespace;
  return (one: Written) =>
    kindOf(one) === kind && nameOf(one) === name && (namespaceOf(one) ?? namespace) === namespace;
}

export class Known {
  /** By the file or the release that gave them. */
  readonly #bySource = new Map<string, Written[]>();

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

  /** Where several sources give one object, the last one wins, as it does in a cluster. */
  distinct(): Written[] {
    const lastSource = new Map<string, string>();
    const sources = [...this.#bySource].reverse();
    const kept = sources.map(([source, documents]) =>
      documents.filter((one) => {
        const isShared = nameOf(one) !== "" && !isFromCluster(one) && !hasPods(one);
        return !isShared || entryOf(lastSource, identityOf(one), () => source) === source;
      }),
    );
    return kept.reverse().flat();
  }
}
