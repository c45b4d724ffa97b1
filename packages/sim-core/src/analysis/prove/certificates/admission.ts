// Admission gives each request of any run the answer that it gave in the trial runs.

import { isWebhookConfiguration } from "../../../admission/external/kinds.ts";
import { backgroundRulesIn } from "../../../admission/kyverno/background/catalog.ts";
import type { Policy } from "../../../admission/policies/policy.ts";
import { quotaRefusal } from "../../../admission/quota/check.ts";
import { nodeRef, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import { bindingOf, evictionOf } from "../../../engine/subresources.ts";
import type { World } from "../../../engine/world.ts";
import type { Prepared } from "../../../simulation/prepared.ts";
import { valueAt } from "../../../support/json.ts";
import { hasText, valuesOfField } from "../../../support/walk.ts";
import { isAutoscaled } from "./autoscaler.ts";
import { demand, forbid } from "./conditions.ts";
import type { Mover } from "./movers.ts";
import type { Plan } from "./plan.ts";
import { podsThatStay } from "./pods.ts";
import type { TrialRuns } from "./trial-runs.ts";

/** What a policy may look up: nothing in a run that has a certificate changes these. */
const FIXED_KINDS = /^(?:Namespace|ConfigMap|Secret|ServiceAccount|PolicyException|\w+Binding)$/;
/** The sizes that a ReplicaSet goes through, and the status that an update finds, depend on the order of things. */
const VARYING_FIELDS = { ReplicaSet: /\b(?:status|replicas)\b/, other: /\bstatus\b/ };

export function checkAdmissionSetUp({ scenario }: Prepared, start: World): void {
  const { sites, links, installs, policyCost } = scenario.settings.admission;
  demand(
    "webhook-timing",
    Object.keys({ ...sites, ...links, ...installs, ...policyCost }).length === 0,
    "calls to Kyverno take time, and may fail",
  );
  forbid("background-policy", backgroundRulesIn(start)[0], ({ policy }) => `${refOf(policy)} acts in the background`);
}

/** A webhook whose pods stay where they are is up or down for the whole run. */
function checkWebhooks({ store }: World, disturbed: ReadonlySet<unknown>): void {
  const configurations = store
    .kinds()
    .flatMap((kind) => (kind.endsWith("WebhookConfiguration") ? store.list(kind) : []));
  for (const configuration of configurations.filter(isWebhookConfiguration)) {
    const homes = valuesOfField(configuration, "service").map((service) => valueAt(service, ["namespace"]));
    demand(
      "webhook",
      !homes.some((home) => disturbed.has(home)) && valuesOfField(configuration, "matchConditions").length === 0,
      `${refOf(configuration)} has conditions, or is served from a namespace whose pods move`,
    );
  }
}

const changesTo = (object: KubeObject): PolicyRequest[] =>
  (["UPDATE", "DELETE"] as const).map((operation) => ({ operation, object, oldObject: object }));

function checkPolicies({ router }: Prepared, { start }: TrialRuns, mover: Mover, plan: Plan): void {
  const { store } = start;
  const [pod] = [...mover.forms, ...mover.originals];
  if (!pod) return;
  // Routes go by kind and namespace alone.
  const set = { ...mover.after, kind: mover.after.kind === "Deployment" ? "ReplicaSet" : "ControllerRevision" };
  for (const object of [pod, set, mover.after]) {
    const varying = object.kind === "ReplicaSet" ? VARYING_FIELDS.ReplicaSet : VARYING_FIELDS.other;
    const varies = ({ ref, volatile, reads }: Policy) =>
      volatile || !reads.every((kind) => FIXED_KINDS.test(kind)) || hasText(store.get(ref)!.spec, varying);
    forbid(
      "volatile-policy",
      router.routeOf(object, store).policies.find(varies),
      ({ ref }) => `${ref} may not answer alike each time for ${mover.ref}`,
    );
  }
  // These requests show the pod's node, its state or the time, which differ from run to run.
  const scale = { name: "scale", parent: mover.after } as const;
  const requests: PolicyRequest[] = [
    bindingOf(pod),
    ...(plan.emptied.size > 0 ? [evictionOf(pod)] : []),
    { operation: "DELETE", object: pod, oldObject: pod },
    { operation: "DELETE", object: set, oldObject: set },
    {
      operation: "UPDATE",
      object: { ...mover.after, apiVersion: "autoscaling/v1", kind: "Scale" },
      subresource: scale,
    },
  ];
  checkUnreviewed(router, start, requests);
}

function checkUnreviewed(router: Prepared["router"], { store }: World, requests: readonly PolicyRequest[]): void {
  forbid(
    "reviewing-policy",
    requests.flatMap((request) => router.routeOfReview(request, store).policies)[0],
    ({ ref }) => `${ref} has a say in evictions, deletions, bindings, scaling or changes to nodes`,
  );
}

/** There is quota for all new pods together, on top of those of the start. One that is stopping still counts. */
function checkQuotas(plan: Plan, { start }: TrialRuns, movers: readonly Mover[]): void {
  const arrivals = movers
    .flatMap((mover) => mover.arrivals)
    .filter(({ forms }) => start.store.listIn("ResourceQuota", forms[0]!.metadata.namespace).length > 0);
  if (arrivals.length === 0) return;
  // One rollout's history may be trimmed only just in time for another's.
  const rolling = movers.filter(({ change, createdAt }) => change ?? createdAt);
  const countsHistory = hasText(start.store.list("ResourceQuota"), /^count\/(?:replicasets|controllerrevisions)/);
  demand("quota", rolling.length <= 1 || !countsHistory, "a quota counts ReplicaSets or revisions");
  const world = start.fork(start.chooser);
  // An arrival may be stopping on each node that is being emptied. Those of the start are counted already.
  const lives = 1 + (plan.upgrade?.atOnce ?? plan.emptied.size);
  let copies = 0;
  for (const { workload, forms, count } of arrivals) {
    for (const form of forms.flatMap((one): Pod[] => Array(count * lives).fill(one))) {
      const copy = { ...form, metadata: { ...form.metadata, name: `copy+${++copies}`, ownerReferences: undefined } };
      forbid("quota", quotaRefusal(copy, undefined, world), () => `a quota may not hold all new pods of ${workload}`);
      world.act(() => world.write(copy));
    }
  }
}

export function checkAdmission(prepared: Prepared, plan: Plan, runs: TrialRuns, movers: readonly Mover[]): void {
  const { start } = runs;
  const mayGoDown = ({ spec }: Pod) => plan.upgrade || isAutoscaled(prepared.scenario, start, spec.nodeName!);
  const disturbed = [...movers.map(({ after }) => after), ...podsThatStay(plan, start).filter(mayGoDown)];
  checkWebhooks(start, new Set(disturbed.map(({ metadata }) => metadata.namespace)));
  for (const mover of movers) checkPolicies(prepared, runs, mover, plan);
  const touched = [...plan.closed, ...plan.emptied, ...plan.uncordons.flatMap(({ nodes }) => nodes)];
  const requests = [
    ...touched.flatMap((name) => changesTo(start.store.get(nodeRef(name))!)),
    ...podsThatStay(plan, start).map((object): PolicyRequest => ({ operation: "DELETE", object, oldObject: object })),
  ];
  checkUnreviewed(prepared.router, start, requests);
  checkQuotas(plan, runs, movers);
}
