// Quantities, selectors and taints once more. The checkers import nothing from the engine, so they share no fault with it.

const FACTORS = { m: 1e-3, "": 1, M: 1e6, G: 1e9, Mi: 2 ** 20, Gi: 2 ** 30 };

export function thousandths(quantity = 0) {
  const [, number, suffix] = /^([\d.]+)(\D*)$/.exec(String(quantity));
  if (!(suffix in FACTORS)) throw new Error(`the checkers cannot read ${quantity}`);
  return Math.round(Number(number) * FACTORS[suffix] * 1000);
}

/** Sidecars run beside the containers; any other init container runs beside the sidecars that came before it. */
export function requestOf({ spec }, resource) {
  const ask = (container) => thousandths(container.resources?.requests?.[resource]);
  let sidecars = 0;
  let peak = 0;
  for (const container of spec.initContainers ?? []) {
    peak = Math.max(peak, sidecars + ask(container));
    if (container.restartPolicy === "Always") sidecars += ask(container);
  }
  return Math.max(
    peak,
    spec.containers.reduce((sum, container) => sum + ask(container), sidecars),
  );
}

const OPERATORS = {
  In: (value, values) => values.includes(value),
  NotIn: (value, values) => !values.includes(value),
};

export const selects = ({ matchLabels = {}, matchExpressions = [] }, { metadata: { labels = {} } }) =>
  Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
  matchExpressions.every(({ key, operator, values }) => OPERATORS[operator](labels[key], values));

export function wantsNode({ spec }, node) {
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  const isNamed = ({ matchFields = [] }) => matchFields.every(({ values }) => values.includes(node.metadata.name));
  return (
    selects({ matchLabels: spec.nodeSelector }, node) && terms.some((term) => isNamed(term) && selects(term, node))
  );
}

export function toleratesNode({ spec: { tolerations = [] } }, node) {
  const covers = (taint) => (toleration) =>
    (toleration.effect ?? taint.effect) === taint.effect &&
    (toleration.key ?? taint.key) === taint.key &&
    (toleration.operator === "Exists" || toleration.value === taint.value);
  return (node.spec.taints ?? []).every(
    (taint) => taint.effect === "PreferNoSchedule" || tolerations.some(covers(taint)),
  );
}
