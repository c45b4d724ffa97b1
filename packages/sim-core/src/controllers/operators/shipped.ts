// The models that come with simsched. Each is loaded only for an input that has its kind.

import type { WrittenModel } from "./model.ts";

const cloudNativePg = () => import("./models/cloudnative-pg.ts");
const prometheusOperator = () => import("./models/prometheus.ts");
const strimzi = () => import("./models/strimzi.ts");

/** By kind and API group. */
export const SHIPPED_MODELS: Record<string, () => Promise<WrittenModel>> = {
  "Coroot.coroot.com": async () => (await import("./models/coroot.ts")).coroot,
  "Cluster.postgresql.cnpg.io": async () => (await cloudNativePg()).cluster,
  "ObjectStore.barmancloud.cnpg.io": async () => (await cloudNativePg()).objectStore,
  "Prometheus.monitoring.coreos.com": async () => (await prometheusOperator()).prometheus,
  "Alertmanager.monitoring.coreos.com": async () => (await prometheusOperator()).alertmanager,
  "ThanosRuler.monitoring.coreos.com": async () => (await prometheusOperator()).thanosRuler,
  "Kafka.kafka.strimzi.io": async () => (await strimzi()).kafka,
  "KafkaNodePool.kafka.strimzi.io": async () => (await strimzi()).nodePool,
};
