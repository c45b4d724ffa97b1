// A component that watches a run, and notes for each binding, eviction and preemption whether it kept the rules.
import { bindingRules } from "./binding.ts";
import { selects } from "./matching.ts";

const conditionOf = (pod, type) => pod?.status.conditions?.find((one) => one.type === type && one.status === "True");
const isHealthy = (pod) => !pod.metadata.deletionTimestamp && conditionOf(pod, "Ready") !== undefined;
const isEvicted = (pod) => conditionOf(pod, "DisruptionTarget")?.reason === "EvictionByEvictionAPI";
const isOnNode = ({ spec, status }) => spec.nodeName && !["Succeeded", "Failed"].includes(status.phase);

function keepsBudget({ spec: { selector, minAvailable, maxUnavailable } }, store) {
  const owners = [...store.list("Deployment"), ...store.list("StatefulSet")].filter(({ spec }) =>
    selects(selector, spec.template),
  );
  const expected = owners.reduce((sum, { spec }) => sum + spec.replicas, 0);
  const count = (amount) =>
    typeof amount === "number" ? amount : Math.ceil((expected * Number.parseFloat(amount)) / 100);
  const needed = minAvailable === undefined ? expected - count(maxUnavailable) : count(minAvailable);
  return store.list("Pod").filter((pod) => selects(selector, pod) && isHealthy(pod)).length >= needed;
}

export function auditor() {
  const findings = [];
  const classNames = new Map();
  const note = (rule, kept, pod, { nowMs }) => kept === undefined || findings.push({ rule, kept, pod, atMs: nowMs });

  function onPod({ ref, before, after, object }, world) {
    const { store } = world;
    classNames.set(ref, object.spec.priorityClassName);
    if (before && !before.spec.nodeName && after?.spec.nodeName) {
      const others = store.list("Pod").filter((pod) => pod !== after && isOnNode(pod));
      for (const [rule, kept] of Object.entries(bindingRules(after, store.list("Node"), others)))
        note(rule, kept, ref, world);
    }
    if (before && isHealthy(before) && isEvicted(after) && !isHealthy(after)) {
      const budgets = store.list("PodDisruptionBudget").filter(({ spec }) => selects(spec.selector, after));
      for (const budget of budgets) note("budget", keepsBudget(budget, store), ref, world);
    }
  }

  function onEvent({ reason, object, detail }, world) {
    if (reason !== "Preempted") return;
    const priorityOf = (pod) =>
      world.store.list("PriorityClass").find(({ metadata }) => metadata.name === classNames.get(pod))?.value ?? 0;
    note("victim's priority", priorityOf(object) < priorityOf(detail.preemptor), object, world);
  }

  return { findings, component: { name: "auditor", watches: { Pod: onPod }, onEvent } };
}
