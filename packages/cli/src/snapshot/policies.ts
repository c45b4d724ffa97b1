// Policies are kept nearly whole. What they say decides which other objects and annotations are needed.
import {
  hasText,
  hasWildcard,
  isMap,
  type JsonMap,
  type KubeObject,
  mapsIn,
  matchesWildcard,
  textsIn,
} from "@simsched/core/internal";
import { produce } from "immer";

const isWritten = (value: unknown) => typeof value === "string" && !/^\{\{[^{}]*\}\}$/.test(value);

/** Without the env values and Secrets that it writes, and the headers that it sends. */
export const withoutCredentials = <Body>(body: Body): Body => produce(body, blankCredentials);

function blankCredentials(body: unknown): void {
  for (const { mutate, generate, service } of mapsIn(body)) {
    if (isMap(service)) delete service.headers;
    for (const written of mapsIn([mutate, generate])) {
      if (written.kind === "Secret") for (const field of ["data", "stringData"]) delete written[field];
      for (const [field, list] of Object.entries(written)) {
        if (!/^(?:env|\+\(env\))$/.test(field)) continue;
        for (const variable of mapsIn(list))
          for (const key of ["value", "+(value)"]) if (isWritten(variable[key])) variable[key] = "";
      }
    }
  }
}

interface ConfigMapPattern {
  namespace: string;
  name: string;
}

const patternOf = (text: unknown) => (typeof text === "string" ? text.replace(/\{\{.*?\}\}/g, "*") : "*");
/** An argument of a CEL call; anything but a literal can be any name. */
const literalIn = (argument: string) => /^\s*["']([\w.-]+)["']\s*$/.exec(argument)?.[1] ?? "*";

function* configMapsReadBy(map: JsonMap): Generator<ConfigMapPattern> {
  const { configMap, kind, clone, urlPath, expression } = map;
  if (isMap(configMap) && !("items" in configMap))
    yield { namespace: patternOf(configMap.namespace ?? "default"), name: patternOf(configMap.name) };
  if (kind === "ConfigMap" && isMap(clone))
    yield { namespace: patternOf(clone.namespace), name: patternOf(clone.name) };
  const path = /^\/api\/v1(?:\/namespaces\/([^/]+))?\/configmaps(?:\/([^/?]+))?/.exec(patternOf(urlPath));
  if (path) yield { namespace: path[1] ?? "*", name: path[2] ?? "*" };
  for (const [, namespace, name] of String(expression).matchAll(/["']configmaps["']\s*,([^,)]*)(?:,([^,)]*))?/g))
    yield { namespace: literalIn(namespace!), name: literalIn(name ?? "") };
}

/** Where a policy's parameters are. Those that a selector picks can have any name. */
interface Parameters extends ConfigMapPattern {
  kind: string;
  apiVersion: string;
}

function* parametersOf(policies: readonly KubeObject[]): Generator<Parameters> {
  for (const { metadata, spec } of policies) {
    const bindings = policies
      .map((other) => other.spec)
      .filter((other) => isMap(other) && other.policyName === metadata.name);
    for (const { paramKind, paramRef: ownRef } of mapsIn(spec)) {
      if (!isMap(paramKind)) continue;
      for (const ref of [ownRef, ...bindings.map((binding) => (binding as JsonMap).paramRef)].filter(isMap)) {
        const [kind, apiVersion] = [String(paramKind.kind), String(paramKind.apiVersion)];
        yield { kind, apiVersion, namespace: patternOf(ref.namespace), name: patternOf(ref.name) };
      }
    }
  }
}

const isAny = ({ namespace, name }: ConfigMapPattern) => /^\*+$/.test(namespace + name);
const fits = ({ namespace, name }: ConfigMapPattern, { metadata }: KubeObject) =>
  matchesWildcard(name, metadata.name) && matchesWildcard(namespace, metadata.namespace ?? "");

/** Reading these, a policy would see less in the snapshot than in the cluster. */
const DROPPED_FIELD =
  /\b(?:args|command|httpHeaders|hostAliases|dnsConfig|volumeAttributes)\b|\/secrets\b|["']secrets["']/;

/** Its fields and expressions, without what it says to people. */
const logicOf = ({ spec }: KubeObject) =>
  produce(spec, (draft) => {
    for (const map of mapsIn(draft)) for (const field of ["message", "description"]) delete map[field];
  });

function readsDroppedFields(policy: KubeObject): boolean {
  const logic = logicOf(policy);
  const clonesSecret = [...mapsIn(logic)].some(
    ({ kind, clone, cloneList }) => (kind === "Secret" && clone) || hasText(cloneList, /\bSecret$/),
  );
  return clonesSecret || hasText(logic, DROPPED_FIELD) || (hasText(logic, /\benv\b/) && hasText(logic, /\bvalue\b/));
}

export class PolicyNeeds {
  readonly parameters: readonly Parameters[];
  /** The policies that read something which a snapshot never holds. */
  readonly readingDroppedFields: readonly KubeObject[];
  readonly readsRoles: boolean;
  readonly #configMaps: readonly ConfigMapPattern[];
  readonly #annotations: ReadonlySet<string>;
  readonly #annotationPatterns: readonly string[];

  constructor(policies: readonly KubeObject[]) {
    const configMapsOf = ({ spec }: KubeObject) => [...mapsIn(spec)].flatMap((map) => [...configMapsReadBy(map)]);
    const words = policies
      .map(logicOf)
      .filter((logic) => hasText(logic, /annotations/))
      .flatMap((logic) => [...textsIn(logic)])
      .flatMap((text) => text.replaceAll("~1", "/").match(/[\w*?./-]+/g) ?? [])
      .flatMap((word) => [word, word.replace(/^.*annotations[./]\??/, "")]);
    this.parameters = [...parametersOf(policies)];
    const configMaps = [
      ...policies.flatMap(configMapsOf),
      ...this.parameters.filter(({ kind }) => kind === "ConfigMap"),
    ];
    this.#configMaps = configMaps.filter((pattern) => !isAny(pattern));
    this.#annotations = new Set(words);
    this.#annotationPatterns = [...this.#annotations].filter((word) => hasWildcard(word) && /^\w[\w.-]+\//.test(word));
    this.readsRoles = policies.some((policy) => hasText(logicOf(policy), /\b(?:roles|clusterRoles)\b/));
    this.readingDroppedFields = policies.filter(
      (policy) =>
        readsDroppedFields(policy) ||
        configMapsOf(policy).some(isAny) ||
        [...parametersOf([policy, ...policies.filter(({ kind }) => kind.endsWith("Binding"))])].some(
          (parameters) => parameters.kind === "Secret" || (parameters.kind === "ConfigMap" && isAny(parameters)),
        ),
    );
  }

  namesAnnotation(key: string): boolean {
    return this.#annotations.has(key) || this.#annotationPatterns.some((pattern) => matchesWildcard(pattern, key));
  }

  reads(object: KubeObject): boolean {
    const patterns =
      object.kind === "ConfigMap" ? this.#configMaps : this.parameters.filter(({ kind }) => kind === object.kind);
    return patterns.some((pattern) => fits(pattern, object));
  }
}
