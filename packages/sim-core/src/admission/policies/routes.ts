// Which policies a request goes past, grouped as the API server calls them.

import { namespaceOfRef } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { hasText } from "../../support/walk.ts";
import type { AdmissionSettings } from "../settings.ts";
import { costOf, type Install, installsOf, isFilteredBy, isHeldBy, isServedBy, siteOf } from "../webhooks/installs.ts";
import { type Webhook, webhookFor } from "../webhooks/webhook.ts";
import type { PolicyEngines } from "./engines.ts";
import type { Phase, Policy } from "./policy.ts";
import { KindVersions } from "./versions.ts";

/** Policies that run together: in one call of a webhook, or in one plugin of the API server. */
export interface PolicyGroup {
  phase: Phase;
  host: Policy["host"];
  policies: readonly Policy[];
  costMs: number;
  webhook?: Webhook;
}

export interface Route {
  mutate: readonly PolicyGroup[];
  validate: readonly PolicyGroup[];
  /** Of both phases. */
  webhookCalls: readonly PolicyGroup[];
  /** The kinds whose change could change what the policies say, their own included. */
  reads: readonly string[];
  policies: readonly Policy[];
  /** Whether a policy could tell apart the pods of a DaemonSet, by the node that their affinity names. */
  seesPinnedNode: boolean;
}

const namespaceOf = ({ kind, metadata }: KubeObject) => (kind === "Namespace" ? metadata.name : metadata.namespace);

const mentionsNodeFields = memoByIdentity((policy: KubeObject) => hasText(policy.spec, /matchFields/));

const covers = (kinds: ReadonlySet<string>, kind: string) => kinds.has(kind) || kinds.has("*");

type Gets = (phase: Phase, policy: Policy) => boolean;

export class Router {
  readonly #engines: PolicyEngines;
  readonly #settings: AdmissionSettings;
  readonly #installs: readonly Install[];
  /** No call to Kyverno can fail. */
  readonly #alwaysAnswers: boolean;
  #versions: KindVersions | undefined;
  #policies: Policy[] = [];
  #seeingPinnedNode = new Set<Policy | undefined>();
  #routes = new Map<string, Map<string | undefined, Route>>();

  constructor(engines: PolicyEngines, settings: AdmissionSettings, unfiltered: boolean) {
    this.#engines = engines;
    this.#settings = settings;
    this.#installs = installsOf(settings, unfiltered);
    this.#alwaysAnswers =
      Object.keys({ ...settings.links, ...settings.policyCost }).length === 0 &&
      this.#installs.every(({ backend, latency }) => !backend && latency === 0);
  }

  routeOf(object: KubeObject, store: StoreReader): Route {
    return this.#kept(object.kind, object, store, (phase, { kinds }) => covers(kinds[phase], object.kind));
  }

  /** Of a request that only policies and webhooks judge. */
  routeOfReview(request: PolicyRequest, store: StoreReader): Route {
    const target = targetOf(request);
    const key = `${request.operation} ${target.apiVersion} ${target.kind} ${request.subresource?.name}`;
    return this.#kept(
      key,
      target,
      store,
      (phase, policy) =>
        policy.gets(phase, request) &&
        !(request.operation === "DELETE" && policy.passesDeletions && this.#alwaysAnswers),
    );
  }

  #kept(key: string, object: KubeObject, store: StoreReader, gets: Gets): Route {
    if (!this.#versions?.areCurrentIn(store)) this.#reload(store);
    const namespace = namespaceOf(object);
    const known = this.#routes.get(key)?.get(namespace);
    if (known) return known;
    const route = this.#route(object.kind, namespace, gets);
    entryOf(this.#routes, key, () => new Map()).set(namespace, route);
    return route;
  }

  /** Whether any install would get to see the object, whatever its policies. */
  reachesKyverno(object: KubeObject): boolean {
    const namespace = namespaceOf(object);
    const site = siteOf(namespace, this.#settings);
    return this.#installs.some((install) => isServedBy(install, site, namespace) && !isFilteredBy(install, object));
  }

  #reload(store: StoreReader): void {
    const { kinds, compile } = this.#engines;
    this.#versions = new KindVersions(kinds, store);
    const objects = kinds.flatMap((kind) => store.list(kind));
    const policies = objects.flatMap((object) => compile(object) ?? []);
    this.#seeingPinnedNode = new Set(objects.filter(mentionsNodeFields).map(compile));
    this.#policies = policies.sort((a, b) => compareText(a.ref, b.ref));
    this.#routes = new Map();
  }

  #route(kind: string, namespace: string | undefined, gets: Gets): Route {
    const inReach = this.#policies.filter(({ ref }) => {
      const home = namespaceOfRef(ref);
      return home === undefined || (home === namespace && kind !== "Namespace");
    });
    const [mutate, validate] = (["mutate", "validate"] as const).map((phase) =>
      this.#groups(
        phase,
        inReach.filter((policy) => gets(phase, policy)),
        namespace,
      ),
    ) as [PolicyGroup[], PolicyGroup[]];
    const groups = [...mutate, ...validate];
    const policies = groups.flatMap(({ policies }) => policies);
    return {
      mutate,
      validate,
      webhookCalls: groups.filter(({ webhook }) => webhook),
      reads: [...new Set([...this.#engines.kinds, ...policies.flatMap(({ reads }) => reads)])],
      policies,
      seesPinnedNode: policies.some((policy) => this.#seeingPinnedNode.has(policy)),
    };
  }

  /** The API server's own policies come first, and then webhooks by name, which puts `fail` before `ignore`. */
  #groups(phase: Phase, policies: readonly Policy[], namespace: string | undefined): PolicyGroup[] {
    const group = (policies: readonly Policy[], webhook?: Webhook): PolicyGroup => ({
      phase,
      host: policies[0]!.host,
      policies,
      costMs: costOf(policies, this.#settings),
      webhook,
    });
    const native = policies.filter(({ host }) => host === "api-server");
    const site = siteOf(namespace, this.#settings);
    const webhooks = this.#installs
      .filter((install) => isServedBy(install, site, namespace))
      .flatMap((install) => {
        const held = policies.filter((policy) => policy.host !== "api-server" && isHeldBy(install, policy));
        const byWebhook = groupBy(
          held,
          ({ host, failurePolicy }) => `${host} ${install.failurePolicy ?? failurePolicy}`,
        );
        return [...byWebhook.values()]
          .map((sharing) => group(sharing, webhookFor(phase, sharing, install, site, this.#settings)))
          .sort((a, b) => compareText(a.webhook!.name, b.webhook!.name));
      });
    return native.length > 0 ? [group(native), ...webhooks] : webhooks;
  }
}
