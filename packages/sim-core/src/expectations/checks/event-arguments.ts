// The arguments of `event`. It is mostly used to forbid something, so a filter that nothing can meet would always pass.
import * as z from "zod";
import { EVENT_REASONS, type EventSubject } from "../../api/events.ts";
import { countField } from "../../api/field-schemas.ts";
import { kindOfRef } from "../../api/ref.ts";
import { own } from "../../support/json.ts";
import { nearest, suggestionFor } from "../../support/nearest.ts";
import { RegexError, regexMatches } from "../../support/regex.ts";
import { type Target, targetField } from "../target.ts";

/** Kubernetes gives this reason in a condition, and simsched in a note, but whoever names it means that. */
export const DEADLINE_NOTE = "ProgressDeadlineExceeded";

const TYPES = ["Normal", "Warning"] as const;
type EventType = (typeof TYPES)[number];

const LOGGED: Record<EventType, Record<string, readonly EventSubject[]>> = {
  Normal: EVENT_REASONS.Normal,
  Warning: { ...EVENT_REASONS.Warning, [DEADLINE_NOTE]: ["Workload"] },
};
const LOGGED_REASONS = [...new Set(TYPES.flatMap((type) => Object.keys(LOGGED[type])))];
const OUT_OF_OTHER_RESOURCE = /^OutOf(?:hugepages-\w+|[\w.-]+\/[\w.-]+)$/;

/** Reasons that a real cluster shows, in events or in a status, by what to do instead. */
const NEVER_LOGGED = {
  "Use the `evictions` check, or `available`.": ["Killing", "Evicted", "Preempting", "EvictionThresholdMet"],
  "Use the `available` or `rolledOut` check.": ["Pulling", "Pulled", "Created", "Started", "SuccessfulAttachVolume"],
  "Use the reason BackOff.": ["CrashLoopBackOff"],
  "Use the reason FailedScheduling.": ["Unschedulable", "Pending"],
  "Use the reason FailedAttachVolume, or the `available` check.": ["FailedMapVolume"],
  "Use the `nodes` check.": ["RegisteredNode", "RemovingNode", "DeletingNode"],
  "Use the `admitted` check, or the reason Refused or FailedCreate.": ["PolicyViolation", "PolicyApplied"],
  "What a container uses is not simulated, so no run can rule this out.": [
    "OOMKilling",
    "OOMKilled",
    "SystemOOM",
    "NodeHasDiskPressure",
    "NodeHasInsufficientMemory",
    "FreeDiskSpaceFailed",
  ],
  "Images and container runtimes are not simulated, so no run can rule this out.": [
    "Failed",
    "ErrImagePull",
    "ImagePullBackOff",
    "FailedCreatePodSandBox",
    "FailedKillPod",
    "FailedPostStartHook",
    "FailedPreStopHook",
  ],
  "Check what would follow from it instead, as with `available`.": [
    "ExternalProvisioning",
    "Provisioning",
    "FailedDelete",
    "FailedGetResourceMetric",
    "FailedComputeMetricsReplicas",
    "FailedRescale",
    "SawCompletedJob",
    "MissSchedule",
    "NoPods",
    "Nominated",
  ],
};
const ADVICE = new Map(
  Object.entries(NEVER_LOGGED).flatMap(([advice, reasons]) => reasons.map((reason) => [reason, advice])),
);
/** These are words of messages too. */
const PLAIN_WORDS = new Set(["Created", "Failed", "Pending", "Provisioning"]);

/** What an event can be logged on, for a target that names an object of this kind. */
const SUBJECTS_OF_KIND: Record<string, readonly EventSubject[]> = {
  Pod: ["Pod"],
  Node: ["Node"],
  PersistentVolumeClaim: ["PersistentVolumeClaim"],
  PodDisruptionBudget: ["PodDisruptionBudget"],
  HorizontalPodAutoscaler: ["HorizontalPodAutoscaler"],
  ScaledObject: ["ScaledObject", "HorizontalPodAutoscaler"],
  ConfigMap: ["ConfigMap"],
};

const subjectsUnder = (target: Target): readonly EventSubject[] =>
  (target.by === "ref" && own(SUBJECTS_OF_KIND, kindOfRef(target.ref))) || ["Pod", "Workload"];

const loggedOn = (type: EventType, reason: string): readonly EventSubject[] =>
  own(LOGGED[type], OUT_OF_OTHER_RESOURCE.test(reason) ? "OutOfcpu" : reason) ?? [];

const neverLogged = (reason: string) =>
  `${reason} occurs in real clusters, but simsched never logs such an event\n${ADVICE.get(reason)}`;

function reasonFault(reason: string): string | undefined {
  if (TYPES.some((type) => loggedOn(type, reason).length > 0)) {
    const advice = ADVICE.get(reason);
    return advice && `simsched logs ${reason} for only some of the causes that it has in real clusters\n${advice}`;
  }
  const unlogged = nearest(reason, LOGGED_REASONS, 2) ? undefined : nearest(reason, ADVICE.keys(), 1);
  if (unlogged) return neverLogged(unlogged);
  const meant = nearest(reason, LOGGED_REASONS, reason.length >> 1);
  const mend = meant ? `Did you mean ${meant}?` : suggestionFor(reason, LOGGED_REASONS);
  return `simsched logs no event with the reason ${JSON.stringify(reason)}\n${mend}`;
}

function patternFault(pattern: string): string | undefined {
  if (ADVICE.has(pattern) && !PLAIN_WORDS.has(pattern)) return neverLogged(pattern);
  try {
    regexMatches(pattern, "");
    return undefined;
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    const mend = /\(\?<?[=!]|\\[1-9k]/.test(pattern)
      ? "As in Kubernetes, a pattern cannot look ahead, behind or refer back. List what it should match: a|b."
      : "Put \\ before a literal ( [ * + or ?.";
    return `this is not a regular expression in Go's syntax (${error.message.replace(/^.*?: /, "")})\n${mend}`;
  }
}

const textWithout = (faultOf: (text: string) => string | undefined) =>
  z.string().superRefine((text, context) => {
    const message = faultOf(text);
    if (message) context.addIssue({ code: "custom", message });
  });

const fields = z.strictObject({
  type: z.enum(TYPES).optional(),
  reason: textWithout(reasonFault).optional(),
  target: targetField.optional(),
  matches: textWithout(patternFault).optional(),
  atLeast: countField.optional(),
  atMost: countField.optional(),
});

type Arguments = z.output<typeof fields>;
type Fault = [field: keyof Arguments, message: string];

function boundsFault({ atLeast, atMost }: Arguments): Fault | undefined {
  if (atLeast === 0 && atMost === undefined)
    return ["atLeast", "any number of events is at least 0\nTo forbid them, write atMost: 0."];
  if (atLeast === undefined || atMost === undefined || atLeast <= atMost) return undefined;
  return ["atLeast", "atLeast is more than atMost\nSwap the two."];
}

function filterFault({ type, reason, target }: Arguments): Fault | undefined {
  if (reason === undefined || reasonFault(reason)) return undefined;
  const subjects = (type ? [type] : TYPES).flatMap((one) => loggedOn(one, reason));
  if (subjects.length === 0) return ["type", `a ${reason} event never has the type ${type}\nRemove the type.`];
  const covered: readonly EventSubject[] = target ? ["any object", ...subjectsUnder(target)] : subjects;
  if (subjects.some((subject) => covered.includes(subject))) return undefined;
  const [event, objects] = [[type, reason].filter(Boolean).join(" "), [...new Set(subjects)].join(" or ")];
  return ["target", `${event} is logged on a ${objects}, never on this target\nName that, or remove the target.`];
}

export const eventArguments = fields.superRefine((given, context) => {
  for (const fault of [boundsFault(given), filterFault(given)]) {
    if (fault) context.addIssue({ code: "custom", path: [fault[0]], message: fault[1] });
  }
});
