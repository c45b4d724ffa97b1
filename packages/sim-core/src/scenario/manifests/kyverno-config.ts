// Kyverno's own ConfigMap says which requests its policies never see.
import * as z from "zod";
import { type AdmissionSettings, admissionSettingsSchema, type InstallSettings } from "../../admission/settings.ts";
import { namespaceOfRef, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { NAMESPACE_NAME_LABEL } from "../../api/well-known.ts";
import type { Notice } from "../../engine/notices.ts";
import { deepEqual, isMap, type JsonMap, parsedJson, valueAt } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";

const FILTER = /\[[^[\],]+,[^[\],]*,[^[\],]*\]/g;

/** Settings that are not simulated, with the value at which each has no effect. */
const UNREAD = {
  excludeGroups: "system:nodes",
  excludeUsernames: "",
  excludeRoles: "",
  excludeClusterRoles: "",
  matchConditions: "[]",
  defaultRegistry: "docker.io",
};

const exclusion = z.strictObject({
  key: z.literal(NAMESPACE_NAME_LABEL),
  operator: z.literal("NotIn"),
  values: z.array(z.string()),
});
const webhooksSchema = z.strictObject({
  namespaceSelector: z.strictObject({ matchExpressions: z.array(exclusion), matchLabels: z.null().optional() }),
});

function dataOf(object: KubeObject): JsonMap {
  const data = valueAt(object, ["data"]);
  return isMap(data) ? data : {};
}

const isConfig = (object: KubeObject) =>
  object.kind === "ConfigMap" &&
  object.metadata.name.includes("kyverno") &&
  ("resourceFilters" in dataOf(object) || "webhooks" in dataOf(object));

/** Undefined unless the selector only leaves out namespaces by name. Older charts wrap it in a list. */
function excludedNamespacesIn({ webhooks }: JsonMap): string[] | undefined {
  if (webhooks === undefined) return [];
  const { data } = webhooksSchema.safeParse([parsedJson(webhooks)].flat()[0]);
  return data?.namespaceSelector.matchExpressions.flatMap(({ values }) => values);
}

function configured(install: InstallSettings, config: KubeObject | undefined): InstallSettings {
  if (!config) return install;
  const data = dataOf(config);
  return {
    ...install,
    resourceFilters: install.resourceFilters ?? [...(String(data.resourceFilters ?? "").match(FILTER) ?? [])],
    excludeNamespaces: install.excludeNamespaces ?? excludedNamespacesIn(data),
  };
}

/** What the settings give themselves comes first. */
export function withKyvernoConfig(settings: AdmissionSettings, objects: readonly KubeObject[]): AdmissionSettings {
  const configs = objects.filter(isConfig);
  if (configs.length === 0) return settings;
  const implied = { installs: { kyverno: { namespace: configs[0]!.metadata.namespace } } };
  const { installs } = Object.keys(settings.installs).length > 0 ? settings : admissionSettingsSchema.parse(implied);
  const configOf = ({ namespace, backend }: InstallSettings) =>
    configs.find(
      ({ metadata }) => metadata.namespace === (namespace ?? (backend && namespaceOfRef(backend)) ?? "kyverno"),
    );
  const entries = Object.entries(installs).map(([name, install]) => [name, configured(install, configOf(install))]);
  return { ...settings, installs: Object.fromEntries(entries) };
}

function unreadIn(config: KubeObject): string[] {
  const data = dataOf(config);
  const keys = Object.entries(UNREAD).flatMap(([key, harmless]) => (data[key] && data[key] !== harmless ? key : []));
  return excludedNamespacesIn(data) ? keys : [...keys, "webhooks"];
}

/** `later` are the manifests that the run applies. */
export function noticesOnKyvernoConfig(objects: readonly KubeObject[], later: readonly KubeObject[]): Notice[] {
  const all = [...objects, ...later];
  const configs = all.filter(isConfig);
  if (configs.length === 0 || !all.some(({ apiVersion }) => apiVersion.includes("kyverno.io/"))) return [];
  return configs.flatMap((config): Notice[] => {
    const object = refOf(config);
    const first = objects.find((other) => other.kind === "ConfigMap" && refOf(other) === object);
    const isChange = !first || !deepEqual(dataOf(first), dataOf(config));
    const unread = unreadIn(config);
    if (!isChange && unread.length === 0) return [];
    const what = isChange ? `The change to ${object}` : `In ${object}, ${listed(unread)}`;
    const message = `${what} is not simulated, and could change which requests Kyverno's policies see.`;
    const impact = { effect: "change", preexisting: true } as const;
    return [{ kind: "unmodelled", id: "kyverno/configuration", message, object, impact }];
  });
}
