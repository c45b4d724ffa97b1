// A real Kubernetes control plane on loopback, without kubelets.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { type Api, ApiClient, collectionPath, objectPath, type WatchEvent } from "./api-client.ts";
import { freePort, ProgramGroup, requirePrograms } from "./programs.ts";

export interface ControlPlaneOptions {
  /** As `--controllers` names them. With none, kube-controller-manager is not started. */
  controllers?: readonly string[];
  /** Leaves it to `startScheduler`, so that pods can be queued first. */
  holdScheduler?: boolean;
  /** Fields of a KubeSchedulerConfiguration. */
  schedulerConfig?: object;
  apiserverFlags?: readonly string[];
  schedulerFlags?: readonly string[];
  controllerFlags?: readonly string[];
}

export interface ControlPlane {
  api: Api;
  /** Creates the object, then writes the `status` that a create drops. */
  create<T extends KubeObject>(object: T): Promise<T>;
  /** Every object of that kind, then every change. It ends or throws once the control plane is stopped. */
  watch<T extends KubeObject>(kind: string): AsyncIterable<WatchEvent<T>>;
  /** The path of a kubeconfig with full rights. */
  kubeconfig: string;
  /** The path of kube-scheduler's log. */
  schedulerLog: string;
  startScheduler(): Promise<void>;
  /** By series as Prometheus spells it: `scheduler_pending_pods{queue="active"}`. */
  schedulerMetrics(): Promise<Map<string, number>>;
  /** Ends the programs and removes their files. It also happens when this process exits. */
  stop(): void;
}

/** These wait for a kubelet, or for controllers that need one. */
const PLUGINS_LEFT_OUT = ["ServiceAccount", "TaintNodesByCondition", "StorageObjectInUseProtection"];
const UNTHROTTLED_QPS = 5000;

async function startEtcd(group: ProgramGroup): Promise<string> {
  const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  group.start("etcd", [
    `--data-dir=${group.path("etcd")}`,
    "--unsafe-no-fsync",
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ]);
  return clients;
}

async function startApiServer(group: ProgramGroup, flags: readonly string[]) {
  const [port, token] = [await freePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = group.write("accounts.key", privateKey.export({ type: "sec1", format: "pem" }).toString());
  group.start("kube-apiserver", [
    `--etcd-servers=${await startEtcd(group)}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    `--secure-port=${port}`,
    `--cert-dir=${group.path("apiserver")}`,
    `--token-auth-file=${group.write("tokens.csv", `${token},admin,admin,system:masters\n`)}`,
    "--service-account-issuer=https://localhost",
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    "--service-cluster-ip-range=10.96.0.0/16",
    "--endpoint-reconciler-type=none",
    "--enable-priority-and-fairness=false",
    `--disable-admission-plugins=${PLUGINS_LEFT_OUT}`,
    ...flags,
  ]);
  const certificate = group.path("apiserver/apiserver.crt");
  const client = await group.whenUp("kube-apiserver", async () => {
    const candidate = new ApiClient(port, readFileSync(certificate), token);
    await candidate.api("GET", "/readyz");
    await candidate.api("GET", "/api/v1/namespaces/default");
    return candidate;
  });
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": certificate };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "loopback", cluster }],
    users: [{ name: "admin", user: { token } }],
    contexts: [{ name: "loopback", context: { cluster: "loopback", user: "admin" } }],
    "current-context": "loopback",
  };
  return { client, kubeconfig: group.write("kubeconfig", JSON.stringify(kubeconfig)) };
}

/** Starts a program that talks to the API server, and gives a client for its own health and metrics. */
async function startServing(
  group: ProgramGroup,
  program: "kube-scheduler" | "kube-controller-manager",
  healthPath: string,
  flags: readonly string[],
): Promise<ApiClient> {
  const port = await freePort();
  group.start(program, [
    "--bind-address=127.0.0.1",
    `--secure-port=${port}`,
    `--cert-dir=${group.path(program)}`,
    `--authorization-always-allow-paths=/metrics,${healthPath}`,
    ...flags,
  ]);
  return group.whenUp(program, async () => {
    const client = new ApiClient(port, readFileSync(group.path(`${program}/${program}.crt`)));
    await client.api("GET", healthPath);
    return client;
  });
}

function parseMetrics(text: string): Map<string, number> {
  const samples = [...text.matchAll(/^([^#].*) (\S+)$/gm)];
  return new Map(samples.map(([, series, value]) => [series!, Number(value)]));
}

async function startIn(group: ProgramGroup, options: ControlPlaneOptions): Promise<ControlPlane> {
  const { controllers = [], apiserverFlags = [], schedulerFlags = [], controllerFlags = [] } = options;
  const { client, kubeconfig } = await startApiServer(group, apiserverFlags);
  const { api } = client;
  let scheduler: ApiClient | undefined;

  async function startScheduler(): Promise<void> {
    const config = {
      ...options.schedulerConfig,
      apiVersion: "kubescheduler.config.k8s.io/v1",
      kind: "KubeSchedulerConfiguration",
      leaderElection: { leaderElect: false },
      clientConnection: { kubeconfig, qps: UNTHROTTLED_QPS, burst: UNTHROTTLED_QPS },
    };
    const flags = [`--config=${group.write("scheduler.json", JSON.stringify(config))}`, ...schedulerFlags];
    scheduler = await startServing(group, "kube-scheduler", "/readyz", flags);
  }

  const startControllers = () =>
    startServing(group, "kube-controller-manager", "/healthz", [
      `--kubeconfig=${kubeconfig}`,
      `--controllers=${controllers}`,
      "--leader-elect=false",
      `--kube-api-qps=${UNTHROTTLED_QPS}`,
      `--kube-api-burst=${UNTHROTTLED_QPS}`,
      `--flex-volume-plugin-dir=${group.path("flex-volumes")}`,
      ...controllerFlags,
    ]);

  await Promise.all([options.holdScheduler || startScheduler(), controllers.length > 0 && startControllers()]);
  return {
    api,
    async create<T extends KubeObject>(object: T) {
      const { kind, metadata, status } = object;
      const created = await api<T>("POST", collectionPath(kind, metadata.namespace ?? "default"), object);
      return status ? api<T>("PATCH", `${objectPath(created)}/status`, { status }) : created;
    },
    watch: (kind) => client.watch(collectionPath(kind)),
    kubeconfig,
    schedulerLog: group.path("kube-scheduler.log"),
    startScheduler,
    async schedulerMetrics() {
      if (!scheduler) throw new Error("the scheduler has not been started");
      return parseMetrics(await scheduler.api<string>("GET", "/metrics"));
    },
    stop() {
      group.stop();
      client.close();
    },
  };
}

/** Throws `SetupError` when a program is missing or does not start. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  requirePrograms();
  const group = new ProgramGroup();
  try {
    return await startIn(group, options);
  } catch (error) {
    group.stop();
    throw error;
  }
}
