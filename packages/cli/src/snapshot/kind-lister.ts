// Lists kinds from a cluster, and keeps account of those that it could not.
import { type Gap, InputError, type KubeObject, kindNamed } from "@simsched/core/internal";
import { RequestFailure } from "./backoff.ts";
import { type Get, listAll, type Resource, servedGroups, servedResources, servedVersion } from "./cluster-api.ts";

export type OnProgress = (kind: string, count: number) => void;

const REQUIRED_KINDS = new Set(["Node", "Pod"]);
const GAP_BY_STATUS = new Map<number | undefined, Gap["reason"]>([
  [403, "forbidden"],
  [404, "absent"],
]);

function mendFor({ isTransient, status }: RequestFailure): string {
  if (isTransient) return "Every attempt failed. Try again, or raise --attempts or --request-timeout.";
  if (status === 401) return "Log in to the cluster again.";
  if (status === 403) return "Use an account that may list this in all namespaces.";
  return "Check --kubeconfig and --context, and that kubectl get nodes works with them.";
}

export class KindLister {
  readonly gaps: Gap[] = [];
  readonly #get: Get;
  readonly #onProgress: OnProgress | undefined;
  #groups = new Map<string, string[]>();

  constructor(get: Get, onProgress?: OnProgress) {
    this.#get = get;
    this.#onProgress = onProgress;
  }

  async discover(): Promise<void> {
    this.#groups = (await this.#attempt("the cluster's API groups", true, () => servedGroups(this.#get)))!;
  }

  /** Undefined where a proxy keeps it back. The nodes then tell the version, so that is no gap. */
  version(): Promise<string | undefined> {
    return this.#attempt("the server's version", true, () =>
      servedVersion(this.#get).catch((error: unknown) => {
        if (error instanceof RequestFailure && GAP_BY_STATUS.has(error.status)) return undefined;
        throw error;
      }),
    );
  }

  /** The kinds of an API group that a cluster need not have. */
  async resourcesIn(group: string, kinds: RegExp): Promise<Resource[]> {
    const versions = this.#groups.get(group);
    if (!versions) this.gaps.push({ subject: group, reason: "absent" });
    const served = await this.#attempt(group, false, () => servedResources(this.#get, versions ?? []));
    return served?.filter(({ kind }) => kinds.test(kind)) ?? [];
  }

  /** A built-in kind is given by its name. */
  async list<Kept>(what: Resource | string, keep: (object: KubeObject) => Kept | undefined): Promise<Kept[]> {
    const resource = typeof what === "string" ? kindNamed(what)! : what;
    const { kind } = resource;
    const onPage = (count: number) => this.#onProgress?.(kind, count);
    onPage(0);
    return (
      (await this.#attempt(kind, REQUIRED_KINDS.has(kind), () => listAll(this.#get, resource, keep, onPage))) ?? []
    );
  }

  async #attempt<Value>(subject: string, isRequired: boolean, read: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof RequestFailure)) throw error;
      const reason = isRequired ? undefined : GAP_BY_STATUS.get(error.status);
      if (!reason) throw new InputError({ message: `cannot list ${subject}: ${error.message}`, mend: mendFor(error) });
      this.gaps.push({ subject, reason });
      return undefined;
    }
  }
}
