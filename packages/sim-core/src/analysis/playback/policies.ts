// The admission rules that shaped a pod. The log has them once for all like replicas, so each is held against the pod.
import { ROUTINE_RULES } from "../../admission/draft.ts";
import { subjectOf } from "../../admission/refusal.ts";
import type { Write } from "../../api/admission.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isWorkload, templateOf } from "../../api/workload.ts";
import type { LoggedEvent } from "../../engine/event-log.ts";
import { detailOf } from "../../engine/event-log.ts";
import type { Locate } from "../../scenario/scenario.ts";
import { changesBetween, correspondingValue, type FieldChange } from "../../support/changes.ts";
import { groupBy } from "../../support/collections.ts";
import { type FieldPath, formatPath } from "../../support/input-error.ts";
import { deepEqual } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { PolicyChange } from "./playback.ts";
import type { PodHistory } from "./tracker.ts";

/** Any other field may hold a secret. */
const SHOWN_VALUES =
  /^spec\.(?:affinity|nodeSelector|tolerations|topologySpreadConstraints|priority|priorityClassName|preemptionPolicy|schedulerName|runtimeClassName|schedulingGates|overhead|resources|(?:initC|c)ontainers\[\d+\]\.resources)(?:$|[.[])/;
const PRIVATE_FIELDS = new Set<unknown>(["annotations", "env"]);
const LONGEST_VALUE = 400;

const podPartOf = (object: Write["after"]) => (isWorkload(object) ? templateOf(object) : object);
const changesOf = memoByIdentity(({ before, after }: Write) => changesBetween(podPartOf(before), podPartOf(after)));
const notableIn = (note: LoggedEvent) =>
  detailOf(note, "Mutated")!.writes.filter((write) => !ROUTINE_RULES.has(write.rule) && changesOf(write).length > 0);
const revisionOf = ({ metadata }: Write["after"]) => metadata.labels?.["controller-revision-hash"];

const valueIn = (pod: Pod, write: Write, path: FieldPath) => correspondingValue(pod, podPartOf(write.after), path);

/** A rule may give each replica another value, as the VPA does; a template gives them all the same. */
function changesSeenIn(pod: Pod, write: Write): FieldChange[] {
  return changesOf(write).filter(({ path, before, after }) => {
    const value = valueIn(pod, write, path);
    return isWorkload(write.after) ? deepEqual(value, after) : deepEqual(value, after) || !deepEqual(value, before);
  });
}

function fieldOf(pod: Pod, write: Write, path: FieldPath): PolicyChange["fields"][number] {
  const privateAt = path.findIndex((key) => PRIVATE_FIELDS.has(key));
  const text = formatPath(privateAt < 0 ? path : path.slice(0, privateAt + 1));
  if (!SHOWN_VALUES.test(text)) return { path: text };
  const value = JSON.stringify(valueIn(pod, write, path), null, 1)?.replace(/\n */g, " ") ?? "removed";
  return { path: text, value: value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value };
}

export function policyFinder(events: readonly LoggedEvent[], locate?: Locate): (life: PodHistory) => PolicyChange[] {
  const notes = groupBy(
    events.filter(({ reason }) => reason === "Mutated"),
    ({ object }) => object,
  );

  return ({ pod, workload, birth }) => {
    if (!birth) return [];
    const earlier = [...new Set([workload, subjectOf(pod)])]
      .flatMap((subject) => notes.get(subject) ?? [])
      .filter(({ id }) => id < birth.id)
      .map(notableIn);
    const ofTemplate = earlier.flat().filter(({ after }) => isWorkload(after));
    const isOwn = (write: Write) =>
      write.after.kind === "Pod" && revisionOf(write.after) === revisionOf(pod) && changesSeenIn(pod, write).length > 0;
    const ofPod = earlier.findLast((writes) => writes.length > 0 && writes.every(isOwn)) ?? [];

    return [...groupBy([...ofTemplate, ...ofPod], ({ rule }) => rule)].flatMap(([rule, writes]) => {
      const fields = writes.flatMap((write) => changesSeenIn(pod, write).map(({ path }) => fieldOf(pod, write, path)));
      const { source } = writes[0]!;
      const location = source && locate?.(source.object, source.path);
      const distinct = [...new Map(fields.map((field) => [field.path, field])).values()];
      return distinct.length > 0 ? [{ rule, location, fields: distinct }] : [];
    });
  };
}
