import { refOf } from "../../../api/ref.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { HOSTNAME_LABEL, PREFERRED, REQUIRED } from "../../../api/well-known.ts";
import { templateOf, templatePathOf } from "../../../api/workload.ts";
import { workloadKindOf } from "../../../api/workload-kind.ts";
import { type JsonMap, valueAt } from "../../../support/json.ts";
import { type Patch, type ProposedChange, patching } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";
import { pointer, type Written, whereWritten } from "./where-written.ts";

const SPREAD = ["topologySpreadConstraints"];
const APART = ["affinity", "podAntiAffinity", REQUIRED];

const perRevision = ({ matchLabelKeys }: JsonMap = {}) => ({
  matchLabelKeys: [...new Set([...(Array.isArray(matchLabelKeys) ? matchLabelKeys : []), "pod-template-hash"])],
});

/** `fieldsFor` gives the fields to set in one entry; those that it has already are left out. */
function setting(lists: readonly Written[], fieldsFor: (entry: JsonMap) => JsonMap | false): Patch[] {
  return lists.flatMap(({ object, path, entries }) => {
    const json = entries.flatMap((entry, at) =>
      Object.entries(fieldsFor(entry) || {})
        .filter(([field, value]) => String(entry[field]) !== String(value))
        .map(([field, value]) => ({ op: "add", path: pointer([...path, at, field]), value })),
    );
    return json.length > 0 ? [{ target: object, json }] : [];
  });
}

const isHard = (constraint: JsonMap) => constraint.whenUnsatisfiable !== "ScheduleAnyway";

function spreadChanges(incident: Incident): ProposedChange[] {
  const blocked = incident.workloadsOf(incident.causes("PodTopologySpread"));
  const uneven = incident.workloadsViolating("spread", "available");
  const [tooStrict, tooLoose, either] = [blocked, uneven, distinct([...blocked, ...uneven])].map((workloads) =>
    whereWritten(incident, workloads, SPREAD),
  ) as [Written[], Written[], Written[]];
  const wanted = incident.violated.find(({ check }) => check === "spread")?.args as
    | { topologyKey?: string; minDomains?: number }
    | undefined;
  const { topologyKey = HOSTNAME_LABEL, minDomains } = wanted ?? {};
  const unspread = uneven.filter(
    (workload) =>
      !workloadKindOf(workload.kind)?.runsOnEachNode && whereWritten(incident, [workload], SPREAD).length === 0,
  );
  const newConstraint = (workload: Workload) => ({
    op: "add",
    path: pointer([...templatePathOf(workload.kind), "spec", ...SPREAD]),
    value: [
      {
        topologyKey,
        maxSkew: 1,
        whenUnsatisfiable: "DoNotSchedule",
        minDomains,
        labelSelector: { matchLabels: templateOf(workload).metadata?.labels },
        ...perRevision(),
      },
    ],
  });
  return [
    ...patching(
      "Leave nodes with untolerated taints out of the spread",
      setting(tooStrict, () => ({ nodeTaintsPolicy: "Honor" })),
    ),
    ...patching("Spread each revision by itself", setting(either, perRevision)),
    ...patching(
      "Allow a skew of one more",
      setting(tooStrict, (entry) => isHard(entry) && { maxSkew: Number(entry.maxSkew ?? 1) + 1 }),
      "Replicas may be spread less evenly.",
    ),
    ...patching(
      "Make the spread a preference",
      setting(tooStrict, (entry) => entry.minDomains === undefined && { whenUnsatisfiable: "ScheduleAnyway" }),
      "Replicas may end up on one node.",
    ),
    ...patching(
      `Make the spread a rule${minDomains ? `, over at least ${minDomains} domains` : ""}`,
      setting(tooLoose, () => ({ whenUnsatisfiable: "DoNotSchedule", ...(minDomains && { minDomains }) })),
      "A pod waits if it cannot keep to it.",
    ),
    ...patching(
      `Spread ${namesOf(unspread)} over ${topologyKey}`,
      unspread.map((workload) => ({ target: refOf(workload), json: [newConstraint(workload)] })),
      "A pod waits if it cannot keep to it.",
    ),
  ];
}

function antiAffinityChanges(incident: Incident): ProposedChange[] {
  const lists = whereWritten(incident, incident.workloadsOf(incident.causes("InterPodAffinity")), APART);
  const softened = ({ object, path, entries, parent }: Written): Patch => ({
    target: object,
    json: [
      { op: "remove", path: pointer(path) },
      {
        op: "add",
        path: pointer([...path.slice(0, -1), PREFERRED]),
        value: [
          valueAt(parent, [PREFERRED]) ?? [],
          entries.map((podAffinityTerm) => ({ weight: 100, podAffinityTerm })),
        ].flat(),
      },
    ],
  });
  return [
    ...patching(
      "Keep pods apart only within one revision",
      setting(lists, perRevision),
      "An old and a new pod may share a node during a rollout.",
    ),
    ...patching("Make the anti-affinity a preference", lists.map(softened), "Replicas may end up on one node."),
  ];
}

export const spreadingChanges = (incident: Incident): ProposedChange[] => [
  ...spreadChanges(incident),
  ...antiAffinityChanges(incident),
];
