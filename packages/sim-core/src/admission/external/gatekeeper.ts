// Which requests a Gatekeeper constraint or mutator acts on.
import * as z from "zod";
import { bareKind, groupOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { allows, selectsNamespaceOf } from "../cel/match.ts";
import { readSpec, selector } from "../cel/specs.ts";
import type { PolicyContext } from "../policies/policy.ts";
import type { ExternalAdmitter } from "./admitter.ts";
import { GATEKEEPER_CONSTRAINTS } from "./kinds.ts";

const texts = z.array(z.string()).default([]);

const policySpec = z.object({
  enforcementAction: z.string().default("deny"),
  scopedEnforcementActions: z.array(z.object({ action: z.string() })).default([]),
  applyTo: z.array(z.object({ groups: texts, kinds: texts })).default([]),
  match: z
    .object({
      kinds: z.array(z.object({ apiGroups: texts, kinds: texts })).default([]),
      scope: z.string().optional(),
      name: z.string().optional(),
      namespaces: texts,
      excludedNamespaces: texts,
      labelSelector: selector.prefault({}),
      namespaceSelector: selector.optional(),
    })
    .prefault({}),
});

type PolicySpec = z.output<typeof policySpec>;

const allowsOrEmpty = (list: readonly string[], value: string) => list.length === 0 || allows(list, value);

/** A `*` may stand at either end. */
function matchesGlob(pattern: string, text: string): boolean {
  const [atStart, atEnd] = [pattern.startsWith("*"), pattern.endsWith("*")];
  const core = pattern.replace(/^\*|\*$/g, "");
  if (atStart) return atEnd ? text.includes(core) : text.endsWith(core);
  return atEnd ? text.startsWith(core) : text === core;
}

function covers({ match: { kinds, scope }, applyTo }: PolicySpec, { object, subresource }: PolicyRequest): boolean {
  // One for all kinds is not written with these in mind.
  if (subresource) return kinds.some((entry) => entry.kinds.includes(object.kind));
  const isListed = (groups: string[], names: string[]) =>
    allowsOrEmpty(groups, groupOf(object.apiVersion)) && allowsOrEmpty(names, bareKind(object.kind));
  return (
    scope !== (object.metadata.namespace ? "Cluster" : "Namespaced") &&
    (kinds.length === 0 || kinds.some((entry) => isListed(entry.apiGroups, entry.kinds))) &&
    (applyTo.length === 0 || applyTo.some((entry) => isListed(entry.groups, entry.kinds)))
  );
}

function isSelected({ match }: PolicySpec, request: PolicyRequest, { store }: PolicyContext): boolean {
  const { object, oldObject = object } = request;
  const { name, generateName } = object.metadata;
  const namespace = object.kind === "Namespace" ? name : object.metadata.namespace;
  const isAmong = (patterns: string[]) => patterns.some((pattern) => matchesGlob(pattern, namespace!));
  return (
    (!namespace ||
      ((match.namespaces.length === 0 || isAmong(match.namespaces)) && !isAmong(match.excludedNamespaces))) &&
    (!match.name || generateName !== undefined || matchesGlob(match.name, name)) &&
    [object, oldObject].some((one) => matchesSelector(match.labelSelector, one.metadata.labels)) &&
    selectsNamespaceOf(match, object, store)
  );
}

const isEnforced = ({ enforcementAction, scopedEnforcementActions }: PolicySpec): boolean =>
  enforcementAction === "scoped"
    ? scopedEnforcementActions.some(({ action }) => action === "deny")
    : !["dryrun", "warn"].includes(enforcementAction);

/** None for a constraint that only warns or audits. Throws `InputError`. */
export function hooksOfGatekeeperPolicy(source: KubeObject): ExternalAdmitter[] {
  const spec = readSpec(policySpec, source.spec ?? {}, refOf(source));
  if (!isEnforced(spec)) return [];
  const { name } = source.metadata;
  return [
    {
      id: `gatekeeper/${name}`,
      title: `Gatekeeper's ${source.kind} ${name}`,
      source,
      mutates: groupOf(source.apiVersion) !== GATEKEEPER_CONSTRAINTS,
      content: [source.kind, source.spec],
      covers: (request) => covers(spec, request),
      match: (request, context) => (isSelected(spec, request, context) ? "yes" : "no"),
    },
  ];
}

/** Whether it is the webhook through which Gatekeeper gets the requests for this policy. */
export const isEntranceFor = (policy: ExternalAdmitter, { webhook }: ExternalAdmitter): boolean =>
  webhook?.name === (policy.mutates ? "mutation.gatekeeper.sh" : "validation.gatekeeper.sh");
