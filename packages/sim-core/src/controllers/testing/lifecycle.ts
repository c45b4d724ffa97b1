// Whole runs, for tests of what a pod needs besides a node.
export const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "8Gi" }];

export const object = (kind, name, metadata = {}, rest = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, ...metadata },
  ...rest,
});

export const messagesOf = ({ log }, wanted) =>
  log
    .all()
    .filter(({ reason }) => reason === wanted)
    .map(({ message }) => message);

/** The ids that make some verdict inconclusive. */
export const doubtsIn = ({ unmodelled }) => unmodelled.filter(({ affects }) => affects.length > 0).map(({ id }) => id);
