// Mistakes that show only once a variant is put together: names that lead nowhere.
import { formatDuration } from "../objects/duration.ts";
import { suggestionFor } from "../objects/nearest.ts";
import { kindOfRef, nameOfRef, nodeRef, refOf } from "../objects/ref.ts";
import { podSpecOf } from "../objects/workload.ts";
import type { Findings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";
import type { Layer } from "./layer.ts";
import { MOST_NODES, MOST_REPLICAS } from "./limits.ts";
import { problemIn } from "./manifests/provenance.ts";
import { valueAt } from "./paths.ts";
import { objectsAppliedBy, targetOf } from "./timeline/actions.ts";

/** No controller makes these, so one that the input lacks can never come to be. */
const ONLY_DECLARED = new Set(["Deployment", "StatefulSet", "DaemonSet", "CronJob"]);

export function checkVerdictNames(stack: readonly Layer[], expect: Layer["expect"], findings: Findings): void {
  if (stack.some(({ section }) => section.spoiled.has("expect"))) return;
  const { violates, sometimesViolates } = stack.at(-1)!;
  const names = expect.map(({ value }) => value.name);
  for (const { value, origin } of [...violates, ...sometimesViolates].filter(({ value }) => !names.includes(value))) {
    findings.add(
      origin.problem(`there is no expectation named ${value}`, suggestionFor(value, names) ?? "Add it under expect."),
    );
  }
  for (const { value, origin } of sometimesViolates.filter((entry) =>
    violates.some(({ value }) => value === entry.value),
  )) {
    findings.add(origin.problem(`${value} is also under violates`, "Keep it in one of the two lists."));
  }
}

export function checkRunningOn({ workloads, objects }: Inventory, findings: Findings): void {
  const nodeNames = () => [...objects.keys()].filter((ref) => kindOfRef(ref) === "Node").map(nameOfRef);
  for (const [ref, { value, origin }] of workloads) {
    for (const [index, name] of value.runningOn?.entries() ?? []) {
      if (objects.has(nodeRef(name))) continue;
      const mend = suggestionFor(name, nodeNames()) ?? "Add it under nodes.";
      findings.add(origin.at("runningOn", index).problem(`there is no node named ${name}`, mend));
    }
    if (value.age !== undefined && !value.runningOn) {
      findings.notices.push({
        kind: "warning",
        id: `age/${ref}`,
        object: ref,
        message: `${ref} is new, so its age has no effect; add runningOn.`,
      });
    }
  }
}

export function checkTargets(timeline: Layer["timeline"], inventory: Inventory, findings: Findings): void {
  const nodesAreFixed = inventory.groups.size === 0 && !timeline.some(({ value }) => value.action === "upgrade");
  const mayGenerate = [...inventory.objects.keys()].some((ref) => /^(?:Cluster|Generating)?Policy\//.test(ref));
  const applied = new Set(timeline.flatMap(({ value }) => objectsAppliedBy(value)).map(refOf));
  for (const { value, origin, written } of timeline) {
    const target = targetOf(value);
    if (target === undefined || applied.has(target) || inventory.objects.has(target)) continue;
    const kind = kindOfRef(target);
    if (kind === "Node" ? nodesAreFixed : ONLY_DECLARED.has(kind) && !mayGenerate) {
      const path = typeof written[value.action] === "string" ? [value.action] : [value.action, "target"];
      findings.add(origin.at(...path).problem(...inventory.describeMissing(target)));
    }
  }
}

export function checkTimes(timeline: Layer["timeline"], untilMs: number | undefined, findings: Findings): void {
  const late = timeline.find(({ value }) => untilMs !== undefined && value.atMs > untilMs)?.value;
  if (!late) return;
  const message = `The run ends at ${formatDuration(untilMs!)}, before the ${late.action} at ${formatDuration(late.atMs)}.`;
  findings.notices.push({ kind: "warning", id: "timeline/after-the-end", message });
}

export function checkCounts({ objects }: Inventory, findings: Findings): void {
  let [nodes, pods] = [0, 0];
  for (const object of objects.values()) {
    const field = object.kind === "Job" ? "parallelism" : "replicas";
    const isCounted = object.kind !== "Node" && podSpecOf(object) && !object.metadata.ownerReferences;
    if (isCounted) pods += Math.max(0, Number(valueAt(object, ["spec", field]) ?? 1));
    if (object.kind === "Node") nodes++;
    if (nodes <= MOST_NODES && pods <= MOST_REPLICAS) continue;
    const limit = nodes > MOST_NODES ? `${MOST_NODES} nodes` : `${MOST_REPLICAS} pods`;
    const message = `this takes the scenario past the limit of ${limit}`;
    const mend = "Kubernetes itself supports 5000 nodes and 150000 pods; use fewer.";
    findings.add(problemIn(object, { message, mend, path: isCounted ? ["spec", field] : undefined }));
    return;
  }
}
