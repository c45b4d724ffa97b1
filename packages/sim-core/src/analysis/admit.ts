// What admission does to objects, each as a CREATE against a cluster that stands still.

import { type Admission, loadAdmission } from "../admission/chain.ts";
import type { Draft } from "../admission/draft.ts";
import { settleExisting } from "../admission/existing.ts";
import type { Dump } from "../admission/external/external.ts";
import { ruleNameOf } from "../admission/policies/denials.ts";
import { type UserOptions, userOf } from "../admission/settings.ts";
import type { FieldOfObject } from "../api/admission.ts";
import type { Features } from "../api/features.ts";
import { type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { shapeProblems } from "../api/validation/shape.ts";
import { isPod, isWorkload } from "../api/workload.ts";
import { vpaSizing } from "../autoscaling/vertical/sizing.ts";
import { bootstrapWorkloads } from "../controllers/bootstrap/bootstrap.ts";
import { loadOperators } from "../controllers/operators/load.ts";
import { isOperatorModel } from "../controllers/operators/model.ts";
import { samplePodOf } from "../controllers/workloads.ts";
import { replayChooser } from "../engine/choices/chooser.ts";
import { type Notice, noticesOf } from "../engine/notices.ts";
import { Wiring } from "../engine/wiring.ts";
import { World } from "../engine/world.ts";
import { Findings } from "../scenario/findings.ts";
import { isLive } from "../scenario/manifests/live.ts";
import { locatorAmong, readModels } from "../scenario/manifests/operator-models.ts";
import { problemIn } from "../scenario/manifests/provenance.ts";
import { isPolicy } from "../scenario/manifests/relevance.ts";
import { noticesOnUnknownFields } from "../scenario/manifests/unchecked.ts";
import type { Locate } from "../scenario/scenario.ts";
import { checkApiVersions } from "../scenario/served/api-versions.ts";
import { noticesOnGatedFields } from "../scenario/served/gated-fields.ts";
import { checkPolicyTargets } from "../scenario/served/policy-targets.ts";
import { submissionOf } from "../scenario/served/submission.ts";
import { DEFAULT_EPOCH_MS, undeclaredNamespaces } from "../scenario/time-zero.ts";
import { checkedVersion, featuresAmong, noticesOnVersion } from "../scenario/version.ts";
import { type Doubts, doubtsOf, notAssumed } from "../simulation/judgement/doubts.ts";
import { noticesAgainst } from "../simulation/judgement/impact.ts";
import { conclusionOf, type Status } from "../simulation/verdict.ts";
import { changesBetween } from "../support/changes.ts";
import { type FieldPath, formatPath, type SourceLocation } from "../support/input-error.ts";
import { deepFreeze, valueAt } from "../support/json.ts";
import { requestsFor, withOwnTemplate } from "./admit-operated.ts";

export interface AdmitOptions extends UserOptions {
  /** As `kyverno apply`: no defaults, validation, built-in plugins or filters, and no pods made from workloads. */
  policiesOnly?: boolean;
  locate?: Locate;
  /** Default: that of the newest node, else 1.34. */
  kubernetes?: string;
  assume?: readonly string[];
  /** Found while reading the cluster. */
  notices?: readonly Notice[];
}

export interface RuleChanges {
  rule: string;
  location?: SourceLocation;
  /** `before` is absent for a field that was added, and `after` for one that was removed. */
  fields: { field: string; path: FieldPath; before?: unknown; after?: unknown }[];
}

export interface AdmissionResult {
  ref: Ref;
  admitted: boolean;
  /** As it would be stored, or as far as it got. */
  object: KubeObject;
  /** The API server's refusal. */
  message: string | null;
  refusedBy: { rule: string; locations: SourceLocation[] } | null;
  /** In the order in which they were made. */
  changes: RuleChanges[];
  /** Rules that failed without denying the request. */
  audits: { rule: string; message: string }[];
  /** For a workload that was admitted: what becomes of its first pod. Of an operator's, the first that is refused. */
  pod?: AdmissionResult;
}

/** An unmodelled entry `affects` the references of objects. */
export interface AdmissionReport extends Doubts {
  kubernetes: string;
  ok: boolean;
  status: Status;
  results: AdmissionResult[];
}

function resultOf(ref: Ref, { object, writes, audited, refusal }: Draft, locate: Locate): AdmissionResult {
  const locationOf = (field: FieldOfObject | undefined) => field && locate(field.object, field.path);
  const changes = writes.map(({ rule, source, before, after }) => ({
    rule,
    location: locationOf(source),
    fields: changesBetween(before, after).map((change) => ({ field: formatPath(change.path), ...change })),
  }));
  const audits = new Map(audited.map((finding) => [ruleNameOf(finding), finding.message ?? ""]));
  return {
    ref,
    admitted: !refusal,
    object,
    message: refusal?.message ?? null,
    refusedBy: refusal
      ? { rule: refusal.rule, locations: (refusal.fields ?? []).flatMap((field) => locationOf(field) ?? []) }
      : null,
    changes: changes.filter(({ fields }) => fields.length > 0),
    audits: [...audits].map(([rule, message]) => ({ rule, message })),
  };
}

/** Where the order of policies matters, the first outcome is shown, with a notice. */
function worldOf(objects: readonly KubeObject[], { admit }: Admission, features: Features): World {
  const world = new World(new Wiring([], admit, DEFAULT_EPOCH_MS, { features }), replayChooser([], 0));
  world.load(objects);
  return world;
}

const saysItIsReady = (object: KubeObject) =>
  ["readyReplicas", "numberReady"].some((field) => valueAt(object, ["status", field]));

function dumpIn(cluster: readonly KubeObject[], settled: readonly KubeObject[]): Dump {
  const completed = () => bootstrapWorkloads(settled.filter(isLive), [], DEFAULT_EPOCH_MS);
  return { given: cluster.filter(isLive), completed, epochMs: DEFAULT_EPOCH_MS };
}

/** `parts` are the workloads that an operator makes of it. */
function judge({ ref, admitted, pod }: AdmissionResult, parts: readonly Ref[], unmodelled: readonly Notice[]) {
  const verdict = admitted && pod?.admitted !== false ? "held" : "violated";
  const activity = {
    moved: new Set([ref, ...parts]),
    preemptible: new Set<Ref>(),
    hasProvisioner: false,
    lackedRoom: false,
  };
  const against = noticesAgainst(
    verdict,
    { check: "admitted", isAbout: (other) => activity.moved.has(other) },
    unmodelled,
    () => activity,
  );
  return { ref, against, verdict: against.length > 0 ? "inconclusive" : verdict } as const;
}

/** No step of admission can do without it. */
function checkPodSpecIsThere(object: KubeObject, findings: Findings): void {
  for (const problem of isPod(object) || isWorkload(object) ? shapeProblems(object) : []) {
    if (/^(?:spec|template|jobTemplate|containers)$/.test(String(problem.path?.at(-1))))
      findings.add(problemIn(object, problem));
  }
}

/** Throws `InputError` for a broken policy, or an API version that is not served. */
export async function admitManifests(
  given: readonly KubeObject[],
  context: readonly KubeObject[],
  {
    policiesOnly = false,
    locate = () => undefined,
    assume = [],
    notices: found = [],
    kubernetes,
    ...asker
  }: AdmitOptions = {},
): Promise<AdmissionReport> {
  const findings = new Findings();
  const models = readModels([...context, ...given], findings);
  const withoutModels = (objects: readonly KubeObject[]) => objects.filter((object) => !isOperatorModel(object));
  const [manifests, cluster] = [withoutModels(given), withoutModels(context)];
  for (const object of policiesOnly ? [] : [...cluster, ...manifests]) checkPodSpecIsThere(object, findings);
  findings.throwIfAny();
  const existing = policiesOnly ? cluster : settleExisting([...cluster, ...undeclaredNamespaces(cluster, manifests)]);
  const features = featuresAmong(cluster, checkedVersion(kubernetes));
  const submission = submissionOf(cluster, manifests, features, kubernetes);
  if (!policiesOnly) checkApiVersions(submission, findings);
  checkPolicyTargets(submission.manifests, [...cluster, ...manifests], findings);
  findings.throwIfAny();
  const admission = await loadAdmission({
    objects: [...cluster, ...manifests],
    policiesOnly,
    user: userOf(asker),
    steps: policiesOnly ? [] : [vpaSizing],
    dump: policiesOnly ? undefined : dumpIn(cluster, existing),
    // No controller runs here, so only a dump can say that a webhook has no Ready pod.
    servers: cluster.filter((object) => isLive(object) && !saysItIsReady(object)),
  });
  const world = worldOf(existing, admission, features);
  const create = (ref: Ref, object: KubeObject, requester?: string) =>
    resultOf(ref, admission.trace({ operation: "CREATE", object: deepFreeze(object), requester }, world), locate);
  const results = manifests.map((object) => create(refOf(object), object));

  // Pods come later, when the classes, limits and policies that were applied with their workloads are in force.
  const admitted = policiesOnly ? [] : results.filter((result) => result.admitted);
  for (const { object } of admitted) if (!isPod(object) && !isWorkload(object)) world.write(object);
  const objects = [...existing, ...admitted.map(({ object }) => object)];
  const operators = await loadOperators(models, policiesOnly ? [] : objects, locatorAmong(manifests));
  function firstPodOf(ref: Ref, workload: KubeObject | undefined): AdmissionResult | undefined {
    if (!workload || !isWorkload(workload)) return undefined;
    const { pod, owner, requester } = samplePodOf(workload);
    // Notices and evidence go by the workload, which is found through the pod's owner.
    if (!world.store.get(refOf(owner))) world.write(owner);
    if (!world.store.get(refOf(workload))) world.write(workload);
    return create(ref, pod, requester);
  }
  const parts = new Map<Ref, Ref[]>();
  for (const result of admitted) {
    const requests = requestsFor(world, operators, result.object);
    parts.set(
      result.ref,
      requests.map(({ object }) => refOf(object)),
    );
    const operated = requests.map(({ object, requester }) => {
      const answer = create(refOf(object), object, requester);
      return (answer.admitted && firstPodOf(answer.ref, answer.object)) || answer;
    });
    const pod =
      operated.find((one) => !one.admitted) ??
      operated[0] ??
      firstPodOf(result.ref, withOwnTemplate(world, result.object, objects));
    if (pod) result.pod = pod;
  }

  const unknown = [
    ...(policiesOnly ? [] : manifests),
    ...cluster.filter((object) => isPolicy(object) && !isLive(object)),
  ].flatMap((manifest) => noticesOnUnknownFields(manifest, features));
  const readable = submission.manifests.filter((manifest) => !policiesOnly && shapeProblems(manifest).length === 0);
  const gated = noticesOnGatedFields({ ...submission, manifests: readable });
  const notices = [
    ...found,
    ...noticesOnVersion(features),
    ...findings.notices,
    ...unknown,
    ...gated,
    ...noticesOf(world),
  ];
  const judged = results.map((result) => judge(result, parts.get(result.ref) ?? [], notAssumed(notices, assume)));
  const affected = new Map(judged.map(({ ref, against }) => [ref, against]));
  return { ...conclusionOf(judged), kubernetes: features.version, results, ...doubtsOf(notices, assume, affected) };
}
