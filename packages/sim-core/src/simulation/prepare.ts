// Wires a scenario's components together, once, for any number of runs.

import { loadAdmission } from "../admission/chain.ts";
import { settleExisting } from "../admission/existing.ts";
import type { AdmissionStep } from "../admission/step.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod, isWorkload } from "../api/workload.ts";
import { costMeter } from "../autoscaling/cost.ts";
import { policyIn } from "../autoscaling/descheduler/source.ts";
import { podAutoscaling } from "../autoscaling/pods.ts";
import { bootstrapWorkloads } from "../controllers/bootstrap/bootstrap.ts";
import { clusterComponents } from "../controllers/cluster.ts";
import { operatorComponents } from "../controllers/operators/load.ts";
import { queueWatchers } from "../controllers/queued-workloads.ts";
import { loadResourceClaims } from "../controllers/resource-claims/components.ts";
import { unmodelledFieldWatcher } from "../controllers/unmodelled-fields.ts";
import { workloadComponents } from "../controllers/workloads.ts";
import type { Budget } from "../engine/budget.ts";
import { type Chooser, seededChooser } from "../engine/choices/chooser.ts";
import type { Component } from "../engine/component.ts";
import { removalTracker } from "../engine/removals.ts";
import { retries } from "../engine/retry.ts";
import { Wiring } from "../engine/wiring.ts";
import type { Check } from "../expectations/check.ts";
import { type ExpectationMonitor, monitorExpectation } from "../expectations/monitor.ts";
import { replacementTracker } from "../expectations/replacements.ts";
import { deadNodeRemovers } from "../provisioning/cloud/dead-nodes.ts";
import { groupOfNode } from "../provisioning/cloud/node-group.ts";
import { offeredGroupsOf, provisioningComponents } from "../provisioning/provisioners.ts";
import { locatorAmong } from "../scenario/manifests/operator-models.ts";
import { podLimit } from "../scenario/pod-limit.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { requestedObjects } from "../scenario/timeline/actions.ts";
import { timelineComponents } from "../scenario/timeline/timeline.ts";
import type { SchedulerExtensions } from "../scheduler/extensions.ts";
import { schedulerComponents } from "../scheduler/scheduler.ts";
import { InputError } from "../support/input-error.ts";
import { deepFreeze, own } from "../support/json.ts";
import { once } from "../support/memo.ts";
import { settlingTimeMs, withApplyAt } from "./apply-time.ts";
import { dumpAgreement } from "./dump-agreement.ts";
import { leftAlone } from "./ending/rest.ts";
import { InputState, unhealthyWorkloads } from "./judgement/input-state.ts";
import { lossRecorder } from "./judgement/losses.ts";
import { problemsOf } from "./judgement/problems.ts";
import { stuckInBaseOf } from "./judgement/stuck-in-base.ts";
import type { Prepared } from "./prepared.ts";
import { harmMeter } from "./result/harm.ts";
import { figuresFromMsOf } from "./result/totals.ts";
import { originalPodsRecorder } from "./result/workload-summary.ts";
import { limitMsOf } from "./run-limit.ts";
import { Simulation } from "./simulation.ts";

export interface Extensions {
  scheduler?: SchedulerExtensions;
  admissionSteps?: readonly AdmissionStep[];
  /** By the name that a `custom` expectation gives. */
  checks?: Readonly<Record<string, Check>>;
  /** Observers, such as the change recorder. */
  components?: readonly Component[];
  /** Bounds every run, with its look-ahead and the run of the input alone. They throw `OutOfBudget`. */
  budget?: Budget;
}

const runsPods = (object: KubeObject) => isPod(object) || isWorkload(object);

const movesPods = (object: KubeObject) =>
  /PodAutoscaler$|^ScaledObject$/.test(object.kind) || policyIn(object) !== undefined;

function completeExisting({ existing, running, created, epochMs, unpatched }: Scenario): KubeObject[] {
  const settled = settleExisting(existing, created);
  const adopted = bootstrapWorkloads(settled, running, epochMs, created, unpatched?.existing);
  // Adoption leaves most of a large dump as it is.
  const untouched = new Set(settled);
  const changed = adopted.filter((object) => !untouched.has(object));
  const resettled = settleExisting(changed, [...settled, ...created]).values();
  return adopted.map((object) => deepFreeze(untouched.has(object) ? object : resettled.next().value!));
}

const completions = new WeakMap<object, { of: Scenario; existing: KubeObject[] }>();

/** `capacity` prepares one cluster with many timelines. They share its objects, and all that is cached about those. */
function sharedExisting(scenario: Scenario): KubeObject[] {
  const known = completions.get(scenario.existing);
  const inputs = ["running", "created", "epochMs", "unpatched"] as const;
  if (known && inputs.every((input) => known.of[input] === scenario[input])) return known.existing;
  const existing = completeExisting(scenario);
  completions.set(scenario.existing, { of: scenario, existing });
  return existing;
}

/** Those of `runningOn` never went through admission. */
function withoutMadeUpPods(completed: KubeObject[], { existing, running }: Scenario): KubeObject[] {
  if (running.length === 0) return completed;
  const given = new Set(existing.filter(isPod).map(refOf));
  return completed.filter((object) => !isPod(object) || given.has(refOf(object)));
}

function monitorsOf(scenario: Scenario, { checks }: Extensions): ExpectationMonitor[] {
  const { expect, windowOpensAtMs } = scenario;
  const nodeGroups = offeredGroupsOf(scenario);
  const requested = requestedObjects(scenario);
  return expect.map((expectation) => {
    const { name, check, args, location } = expectation;
    if (args.group !== undefined && !nodeGroups.some((group) => group.name === args.group)) {
      const mend = `The groups are: ${nodeGroups.map((group) => group.name).join(", ") || "none"}.`;
      throw new InputError({ location, message: `expectation ${name}: there is no node group "${args.group}"`, mend });
    }
    return monitorExpectation(
      expectation,
      windowOpensAtMs,
      requested,
      check === "custom" ? own(checks, args.check!) : undefined,
    );
  });
}

/** As `prepare`, but `scenario.applied` is left for the caller to apply. */
export async function prepareUnapplied(scenario: Scenario, extensions: Extensions = {}): Promise<Prepared> {
  const { settings, expect, epochMs, features } = scenario;
  const objects = [...scenario.existing, ...requestedObjects(scenario)];
  const pods = podAutoscaling(settings, objects, scenario.timeline);
  const found = { ...scenario, ...scenario.unpatched };
  const foundExisting = once((): KubeObject[] => (scenario.unpatched ? completeExisting(found) : existing));
  const admission = await loadAdmission({
    settings: settings.admission,
    objects,
    steps: [...pods.admissionSteps, ...(extensions.admissionSteps ?? [])],
    dump: { given: found.existing, completed: () => withoutMadeUpPods(foundExisting(), found), epochMs, features },
    setUp: scenario.created,
  });
  const existing = sharedExisting(scenario);
  const monitors = monitorsOf(scenario, extensions);
  const atTimeZero = ({ existing, created }: Pick<Scenario, "existing" | "created">) => [...existing, ...created];
  const groups = offeredGroupsOf(scenario);
  const resourceClaims = await loadResourceClaims([...(scenario.unpatched ? atTimeZero(found) : []), ...objects], {
    offered: groups.map(({ node }) => node),
    mayRemove: (node) => groupOfNode(groups, node) !== undefined,
  });

  const operators = await operatorComponents(scenario.operators, objects, locatorAmong(objects));

  const clusterWith = (scheduler?: SchedulerExtensions) => [
    podLimit,
    retries,
    lossRecorder,
    ...admission.components,
    ...schedulerComponents(settings.scheduler, scheduler, features),
    ...workloadComponents(),
    ...operators,
    ...queueWatchers(objects),
    ...resourceClaims,
    unmodelledFieldWatcher(existing, features),
    ...clusterComponents(settings, existing, { unpatched: foundExisting, assume: scenario.assume }),
    ...provisioningComponents(scenario, settings, scenario.features, limitMsOf(scenario)),
    ...deadNodeRemovers(settings.cloud, scenario.nodeGroups),
    ...pods.components,
  ];
  const observers = [
    costMeter(settings.autopilot?.prices, { decidesVerdict: expect.some(({ check }) => check === "cost") }),
    harmMeter(figuresFromMsOf(scenario)),
    originalPodsRecorder(scenario.timeline[0]?.atMs ?? 0),
    ...dumpAgreement(scenario.existing),
    ...(expect.some(({ args }) => args.target?.by === "evicted") ? [replacementTracker] : []),
    ...monitors.map(({ component }) => component),
    ...(extensions.components ?? []),
  ];
  const wire = (components: Component[]) =>
    new Wiring(components, admission.admit, epochMs, { budget: extensions.budget, features, review: admission.review });

  const { scheduler, admissionSteps = [], checks = {} } = extensions;
  const hasUserCode = [...(scheduler?.plugins ?? []), ...admissionSteps, ...Object.keys(checks)].length > 0;

  const base = scenario.base && (await prepare(scenario.base, { ...extensions, components: [] }));
  const shared = {
    existing,
    given: objects,
    router: admission.router,
    hasUserCode,
    stuckInBase: base ? stuckInBaseOf(base) : () => false,
  };

  const input: InputState = new InputState(() => {
    if (!found.existing.some(runsPods)) return undefined;
    // A change to a pool or a node class may drift its nodes, so they are taken as they were first given.
    const asFound = scenario.karpenter?.asFound ?? [];
    const foundRefs = new Set(asFound.map(refOf));
    const isAsGiven = (object: KubeObject) => !foundRefs.has(refOf(object));
    const created = found.created.filter((object) => !runsPods(object) && !movesPods(object) && isAsGiven(object));
    const alone = { ...found, created, timeline: [], expect: [] };
    const wiring = wire([...clusterWith({ plugins: scheduler?.plugins }), ...timelineComponents(alone)]);
    const prepared = {
      ...shared,
      scenario: alone,
      existing: [...foundExisting().filter(isAsGiven), ...asFound],
      wiring,
      monitors: [],
      input,
    };
    const simulation = new Simulation(prepared, seededChooser(scenario.seed));
    const unhealthy = unhealthyWorkloads(simulation.world);
    const ending = simulation.run().ending();
    return { unhealthy, ending, problems: problemsOf(simulation.world, ending) };
  });

  const removals = removalTracker(atTimeZero(scenario), scenario.unpatched ? atTimeZero(scenario.unpatched) : []);
  const wiring = wire([removals, ...clusterWith(scheduler), ...observers, ...timelineComponents(scenario)]);
  return { ...shared, scenario, wiring, monitors, input };
}

/** Loads the policy engines that the scenario needs; everything after this is synchronous. Throws `InputError`. */
export async function prepare(scenario: Scenario, extensions: Extensions = {}): Promise<Prepared> {
  if (scenario.applied.length === 0) return prepareUnapplied(scenario, extensions);
  const rest = await prepareUnapplied(leftAlone(scenario), { ...extensions, components: [] });
  // On a fixed seed, so that every run of the scenario has the same timeline, and late enough for any time in a range.
  const seeded = seededChooser(1);
  const slowest: Chooser = { ...seeded, choose: (choice) => (choice.timed ? choice.count - 1 : seeded.choose(choice)) };
  const startMs = settlingTimeMs(new Simulation(rest, slowest));
  return prepareUnapplied(withApplyAt(startMs, scenario), extensions);
}
