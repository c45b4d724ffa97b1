// Changes for a fail-closed webhook that does not answer.

import { namespaceOfRef, type Ref, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { type JsonMap, valueAt } from "../../../support/json.ts";
import { asLastResort, type ProposedChange, patching } from "../change.ts";
import type { Cause, Incident } from "../incident.ts";

const CONFIGURATIONS = ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"];
const NAMESPACE_LABEL = "kubernetes.io/metadata.name";
const UNCHECKED = "Nothing is checked or changed by it while it is down.";

const exempt = (namespace: string) => `Requests in ${namespace} are never checked.`;

function toInstalls({ resolved }: Incident, causes: readonly Cause[]): ProposedChange[] {
  const down = new Set(causes.flatMap(({ fields = [] }) => fields.map(({ object }) => object)));
  return Object.entries(resolved.scenario.settings.admission.installs).flatMap(([name, install]) => {
    const setting = (title: string, fields: JsonMap, tradeOff: string) => ({
      title,
      tradeOff,
      edits: { settings: { admission: { installs: { [name]: fields } } } },
    });
    const { backend, excludeNamespaces: excluded } = install;
    const home = backend && down.has(backend) ? namespaceOfRef(backend) : undefined;
    const exempting =
      home && excluded && !excluded.includes(home)
        ? setting(
            `Leave namespace ${home} out of Kyverno's webhooks`,
            { excludeNamespaces: [...excluded, home] },
            exempt(home),
          )
        : [];
    const failingOpen = setting(
      `Set the failurePolicy of Kyverno install ${name} to Ignore`,
      { failurePolicy: "Ignore" },
      UNCHECKED,
    );
    return [exempting, asLastResort([failingOpen])].flat();
  });
}

function toConfiguration(configuration: KubeObject, causes: readonly Cause[]): ProposedChange[] {
  const target: Ref = refOf(configuration);
  return ((valueAt(configuration, ["webhooks"]) ?? []) as JsonMap[]).flatMap((webhook, at) => {
    const own = causes.filter(({ rules }) => rules.includes(String(webhook.name)));
    if (own.length === 0) return [];
    const setting = (field: string, value: unknown) => [
      { target, json: [{ op: "add", path: `/webhooks/${at}/${field}`, value }] },
    ];
    const home = String(valueAt(webhook, ["clientConfig", "service", "namespace"]));
    const selector = (webhook.namespaceSelector ?? {}) as { matchExpressions?: JsonMap[] };
    const matchExpressions = [
      ...(selector.matchExpressions ?? []),
      { key: NAMESPACE_LABEL, operator: "NotIn", values: [home] },
    ];
    const blocksItsHome = own.some(({ workload }) => namespaceOfRef(workload) === home);
    return [
      ...asLastResort(
        patching(
          `Set the failurePolicy of webhook ${webhook.name} to Ignore`,
          setting("failurePolicy", "Ignore"),
          UNCHECKED,
        ),
      ),
      ...patching(
        `Leave namespace ${home} out of webhook ${webhook.name}`,
        blocksItsHome ? setting("namespaceSelector", { ...selector, matchExpressions }) : [],
        exempt(home),
      ),
      {
        title: `Remove ${target}`,
        tradeOff: "Its webhooks are never called again.",
        isLastResort: true,
        edits: { remove: [target] },
      },
    ];
  });
}

export function webhookChanges(incident: Incident): ProposedChange[] {
  const causes = incident.causesOf("WebhookDown");
  if (causes.length === 0) return [];
  const configurations = CONFIGURATIONS.flatMap((kind) => incident.world.store.list(kind));
  const external = configurations.flatMap((configuration) => toConfiguration(configuration, causes));
  return external.length > 0 ? external : toInstalls(incident, causes);
}
