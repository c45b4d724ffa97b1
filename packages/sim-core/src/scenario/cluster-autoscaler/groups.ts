// The node groups that a dump's autoscaler reports, as if the scenario had them under `nodeGroups`.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import type { Notice } from "../../engine/notices.ts";
import { nodesOfCloudGroup, providerPoolOf } from "../../provisioning/cloud/cloud-names.ts";
import { cloudNamesOf, type NodeGroup } from "../../provisioning/cloud/node-group.ts";
import { flagsOfDeployment, isAutoscalerDeployment } from "../../provisioning/cluster-autoscaler/deployment.ts";
import { countOf, entryOf } from "../../support/collections.ts";
import { counted, listed } from "../../support/phrases.ts";
import type { Entry } from "../format/section.ts";
import { MOST_NODES } from "../limits.ts";
import { originOf } from "../manifests/provenance.ts";
import { DEFAULT_BOOT_TIME, type NodeGroupEntry, nodeGroupSchema } from "../shorthands/node-groups.ts";
import { runningAutoscalers } from "./flags.ts";
import { groupsInStatus, isAutoscalerStatus, type ReportedGroup } from "./status.ts";

export interface DumpedGroups {
  entries: Entry<NodeGroupEntry>[];
  /** By the name of a group that the scenario declares. */
  cloudNames: Map<string, string[]>;
  notices: Notice[];
}

interface Found extends ReportedGroup {
  source: KubeObject;
  members: Node[];
}

/** `--nodes=MIN:MAX:NAME`; some providers have more fields before the name. */
function groupsInFlags(objects: readonly KubeObject[]) {
  return runningAutoscalers(objects).flatMap((source) =>
    flagsOfDeployment(source).flatMap(([flag, value]) => {
      const [, min, max, name] = (flag === "nodes" && /^(\d+):(\d+):(?:[^/]*:)?(.+)$/.exec(value)) || [];
      return name ? [{ source, name, health: { minSize: Number(min), maxSize: Number(max) } }] : [];
    }),
  );
}

/** The flags come last, so that a patch to them counts for more than the status, which tells of the past. */
function groupsAmong(objects: readonly KubeObject[]): Found[] {
  // The status outlives an autoscaler that has been scaled to nothing.
  if (objects.some(isAutoscalerDeployment) && runningAutoscalers(objects).length === 0) return [];
  const nodes = objects.filter((object): object is Node => object.kind === "Node");
  const reported = objects
    .filter(isAutoscalerStatus)
    .flatMap((source) => groupsInStatus(source).map((group) => ({ ...group, source })));
  const found = new Map<string, Found>();
  for (const group of [...reported, ...groupsInFlags(objects)]) {
    const earlier = found.get(group.name);
    const health = { ...earlier?.health, ...group.health };
    found.set(group.name, { ...earlier, ...group, health, members: nodesOfCloudGroup(group.name, nodes) });
  }
  return [...found.values()];
}

const asObjectName = (text: string) =>
  text
    .split("/")
    .at(-1)!
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 56)
    .replace(/^-|-$/g, "");

const poolOf = ({ members: [member] }: Found) => member && providerPoolOf(member);

/** Why the group cannot be simulated, if it cannot. */
function obstacleTo(group: Found, all: readonly Found[]): string | undefined {
  const [member] = group.members;
  if (!member) return "no node of the input is known to be in it";
  if (all.some((other) => other !== group && other.members.includes(member)))
    return "its nodes cannot be told from those of another group";
  return undefined;
}

function doubtAbout({ health, scaleUp, members }: Found): string | undefined {
  const total = health.nodeCounts?.registered.total ?? members.length;
  if (scaleUp?.status === "Backoff") return "its last scale-up failed, and here the next one succeeds";
  if (total !== members.length) return `it has ${counted(total, "node")}, of which the input shows ${members.length}`;
  return undefined;
}

export function dumpedGroups(objects: readonly KubeObject[], declared: readonly NodeGroup[]): DumpedGroups {
  const all = groupsAmong(objects);
  const result: DumpedGroups = { entries: [], cloudNames: new Map(), notices: [] };
  const taken = new Set(declared.map(({ name }) => name));
  for (const group of all) {
    const { name: cloudName, health, members, source } = group;
    const pool = poolOf(group);
    const stem =
      asObjectName(pool && countOf(all, (other) => poolOf(other) === pool) === 1 ? pool : cloudName) || "group";
    const doubt = (text: string) =>
      result.notices.push({
        kind: "unmodelled",
        id: `autoscaler/group/${stem}`,
        object: refOf(source),
        message: `The autoscaler has the group ${cloudName}, ${text}`,
        impact: { effect: "nodes", preexisting: true },
      });
    const marks = new Set(members.map(({ metadata }) => metadata.annotations?.[NODE_GROUP_ANNOTATION]));
    const own = declared.filter((one) => cloudNamesOf(one).includes(cloudName) || marks.has(one.name));
    const obstacle = own.length > 0 ? undefined : obstacleTo(group, all);
    const uncertainty = obstacle
      ? undefined
      : doubtAbout(own.length > 0 ? { ...group, health: { ...health, nodeCounts: undefined } } : group);
    for (const { name } of own) entryOf(result.cloudNames, name, () => []).push(cloudName);
    if (uncertainty) doubt(`but ${uncertainty}.`);
    if (obstacle && health.maxSize > 0)
      doubt(`which is not simulated: ${obstacle}. Describe it under nodeGroups, with that as its cloudName.`);
    if (obstacle || own.length > 0) continue;
    let name = stem;
    for (let ordinal = 2; taken.has(name); ordinal++) name = `${stem}-${ordinal}`;
    taken.add(name);
    const max = Math.min(health.maxSize, MOST_NODES);
    const written = { name, cloudName, min: Math.min(health.minSize, max), max };
    // The dump's nodes are all that there are, even if the group is below its minimum.
    const value = { ...nodeGroupSchema.parse(written), size: members.length };
    result.entries.push({ value, written, origin: originOf(source) });
  }
  if (result.entries.length > 0) result.notices.push(assumptionOn(result.entries, objects));
  return result;
}

function assumptionOn(entries: readonly Entry<NodeGroupEntry>[], objects: readonly KubeObject[]): Notice {
  const groups = listed(entries.map(({ value: { name, min, max } }) => `${name} (${min} to ${max})`));
  const hasFlags = runningAutoscalers(objects).some((deployment) => flagsOfDeployment(deployment).length > 0);
  const flags = hasFlags
    ? ""
    : " Its flags are not in the input, so those that settings.autoscaler lacks have their defaults.";
  const message = `The node groups ${groups} come from the autoscaler's status and flags. A new node is assumed to be Ready in ${DEFAULT_BOOT_TIME}.${flags}`;
  return { kind: "assumption", id: "autoscaler/dumped-groups", message };
}
