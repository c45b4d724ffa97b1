// Programs from PATH that share a scratch folder, and never outlive this process.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { constants, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PROGRAMS = ["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager"] as const;
type Program = (typeof PROGRAMS)[number];

const START_LIMIT_MS = 300_000;
const HOW_TO_INSTALL = `Install etcd and the Kubernetes server programs, 1.31 to 1.34, for example:
  apt-get install etcd-server
  micromamba create -p ~/k8s -c conda-forge kubernetes-server=1.34.3
  export PATH=~/k8s/bin:$PATH`;

/** Something is wrong with the machine or the request, not with the simulator. */
export class SetupError extends Error {}

export function requirePrograms(): void {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const missing = PROGRAMS.filter((program) => !folders.some((folder) => existsSync(join(folder, program))));
  if (missing.length > 0) throw new SetupError(`Not on PATH: ${missing.join(", ")}.\n${HOW_TO_INSTALL}`);
}

let version: string | undefined;

/** Of the control plane on PATH: `1.34.3`. */
export function serverVersion(): string {
  if (version) return version;
  requirePrograms();
  const text = execFileSync("kube-apiserver", ["--version"], { encoding: "utf8" });
  version = /v(1\.\d+\.\d+)/.exec(text)?.[1];
  if (!version) throw new SetupError(`kube-apiserver --version gives no version: ${text}`);
  return version;
}

const portsGiven = new Set<number>();

/** Never the same one twice, since a program may take seconds to listen on the port that it was given. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  if (portsGiven.has(port)) return freePort();
  portsGiven.add(port);
  return port;
}

const living = new Set<ProgramGroup>();
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const exitOn = (signal: NodeJS.Signals) => process.exit(128 + constants.signals[signal]);

function stopAll(): void {
  for (const group of living) group.stop();
}

export class ProgramGroup {
  readonly #folder = mkdtempSync(join(tmpdir(), "simsched-control-plane-"));
  readonly #children = new Map<Program, ChildProcess>();

  constructor() {
    if (living.size === 0) {
      process.on("exit", stopAll);
      for (const signal of SIGNALS) process.on(signal, exitOn);
    }
    living.add(this);
  }

  path(name: string): string {
    return join(this.#folder, name);
  }

  /** Gives the file's path. */
  write(name: string, content: string): string {
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  start(program: Program, flags: readonly string[]): void {
    const log = openSync(this.path(`${program}.log`), "a");
    const child = spawn(program, flags, { stdio: ["ignore", log, log] });
    child.on("error", ({ message }) => this.write(`${program}.log`, message));
    this.#children.set(program, child);
    closeSync(log);
  }

  /** Tries until the probe succeeds, and gives up as soon as any program of the group has ended. */
  async whenUp<Value>(program: Program, probe: () => Promise<Value>): Promise<Value> {
    for (const deadline = Date.now() + START_LIMIT_MS; Date.now() < deadline; await sleep(100)) {
      for (const [name, child] of this.#children) {
        if (child.exitCode !== null || child.signalCode !== null) throw this.#failure(name, "ended early");
      }
      const answer = await probe().catch(() => undefined);
      if (answer !== undefined) return answer;
    }
    throw this.#failure(program, "did not come up");
  }

  stop(): void {
    for (const child of this.#children.values()) child.kill("SIGKILL");
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 10 });
    living.delete(this);
    if (living.size > 0) return;
    process.off("exit", stopAll);
    for (const signal of SIGNALS) process.off(signal, exitOn);
  }

  #failure(program: Program, what: string): SetupError {
    const lines = readFileSync(this.path(`${program}.log`), "utf8")
      .trimEnd()
      .split("\n");
    return new SetupError(`${program} ${what}. The end of its log:\n${lines.slice(-5).join("\n")}`);
  }
}
