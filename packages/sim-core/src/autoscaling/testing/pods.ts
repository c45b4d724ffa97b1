// Looking at the pods of a played scenario. Times are seconds.
import { messageOf } from "../../engine/event-log.ts";
import { noticesOf } from "../../engine/notices.ts";

export const eventsOf = (world, reason) =>
  world.log
    .all()
    .filter((event) => event.reason === reason)
    .map((event) => ({ at: event.atMs / 1000, object: event.object, message: messageOf(event) }));

export const timesOf = (world, reason) => eventsOf(world, reason).map(({ at }) => at);

export const podsOf = (world, app) => world.store.list("Pod").filter(({ metadata }) => metadata.labels?.app === app);

export const noticeIds = (world, kind) => noticesOf(world).flatMap((notice) => (notice.kind === kind ? notice.id : []));

export const containers = (...resources) => ({
  containers: resources.map((given, at) => ({
    name: at === 0 ? "web" : `side${at}`,
    image: "app:1",
    resources: given,
  })),
});

export const limitRange = (...limits) => ({
  apiVersion: "v1",
  kind: "LimitRange",
  metadata: { name: "range" },
  spec: { limits },
});

export const vpa = (
  recommendation,
  { name = "web", mode, policy, policies, update, kind = "Deployment", created } = {},
) => ({
  apiVersion: "autoscaling.k8s.io/v1",
  kind: "VerticalPodAutoscaler",
  metadata: { name, creationTimestamp: created },
  spec: {
    targetRef: { kind, name: "web" },
    updatePolicy: { updateMode: mode, ...update },
    resourcePolicy: { containerPolicies: policies ?? [{ containerName: "*", ...policy }] },
  },
  status: recommendation && {
    recommendation: {
      containerRecommendations: [recommendation].flat().map((it) => ({ containerName: "web", ...it })),
    },
  },
});
