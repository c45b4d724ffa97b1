// One GET through the user's kubectl, which brings their context and auth plugins.
import { execFile, spawn } from "node:child_process";
import { STATUS_CODES } from "node:http";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { formatDuration, InputError } from "@simsched/core/internal";
import { RequestFailure } from "./backoff.ts";

/** A server whose URL has a path, as behind Rancher or another proxy for several clusters. */
interface SplitServer {
  origin: string;
  path: string;
  tlsName?: string;
}

export interface Connection {
  kubeconfig?: string;
  context?: string;
  server?: SplitServer;
  timeoutMs: number;
  signal: AbortSignal;
  /** Gets what an auth plugin says, such as where to log in. */
  onPrompt?: (line: string) => void;
}

/** At this level kubectl logs the status of each response, and no header or body. */
const LOG_RESPONSES = "--v=6";
const LOG_LINE = /^[IWEF]\d{4} [\d:.]+ +\d+ /;
/** As logged since 1.33, and before. A request that got no answer has no status. */
const RESPONSE = /\] (?:"Response" verb="GET" .*status="(\d{3})?|GET \S+ (\d{3})?.* in \d+ milliseconds)/;
const COMPLAINT = /^(?:error: |Error |Unable to connect|The connection to the server)/;
const LASTING_TROUBLE = /x509:|tls: |getting credentials|HTTP response to HTTPS/;
/** Time for kubectl to say why it got no answer; it waits a second before it tries again by itself. */
const LAST_WORDS_MS = 500;

const isTransientStatus = (status: number) => status === 408 || status === 429 || status >= 500;
const describeStatus = (status: number) => `the server answered ${status} ${STATUS_CODES[status] ?? ""}`.trimEnd();

const flagsOf = ({ kubeconfig, context, server }: Connection) => [
  ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
  ...(context === undefined ? [] : [`--context=${context}`]),
  ...(server ? [`--server=${server.origin}`] : []),
  // With --server, kubectl forgets the name in the kubeconfig.
  ...(server?.tlsName ? [`--tls-server-name=${server.tlsName}`] : []),
];

/** Undefined when there is no kubeconfig, as inside a pod. */
async function askConfig(question: readonly string[], connection: Connection): Promise<string | undefined> {
  const { signal, timeoutMs: timeout } = connection;
  const words = [...flagsOf(connection), "config", ...question];
  const answer = await promisify(execFile)("kubectl", words, { signal, timeout }).catch(() => undefined);
  return answer?.stdout.trim() || undefined;
}

export const currentContext = (connection: Connection) => askConfig(["current-context"], connection);

/**
 * `get --raw` drops the path of the server's URL before kubectl 1.34, and keeps it since. Both ask for the same thing
 * when the server is given without its path, and each request with it.
 */
export async function splitServer(connection: Connection): Promise<SplitServer | undefined> {
  const template = "{.clusters[0].cluster.server} {.clusters[0].cluster.tls-server-name}";
  const answer = await askConfig(["view", "--minify", `--output=jsonpath=${template}`], connection);
  const [, origin, path, tlsName] = /^((?:\w+:\/\/)?[^/ ]+)(\/[^/ ]\S*?)\/*(?: (\S+))?$/.exec(answer ?? "") ?? [];
  return origin && path ? { origin, path, tlsName } : undefined;
}

/** `status` is 0 for a request that got no answer, and undefined when kubectl sent none. */
function failureOf(status: number | undefined, complaint = "kubectl ended without saying why"): RequestFailure {
  if (status !== undefined && status >= 300)
    return new RequestFailure(describeStatus(status), { status, isTransient: isTransientStatus(status) });
  const isTransient = status !== undefined && !LASTING_TROUBLE.test(complaint);
  return new RequestFailure(complaint.replace(/^error: /, ""), { isTransient });
}

/**
 * kubectl would repeat a throttled or dropped request up to ten times, and has no flag against it. So it is ended
 * as soon as its log shows such a failure, which makes one attempt one request.
 */
export function getRaw(path: string, connection: Connection): Promise<string> {
  const { timeoutMs, signal, onPrompt } = connection;
  return new Promise((resolve, reject) => {
    const words = [...flagsOf(connection), LOG_RESPONSES, "get", "--raw", (connection.server?.path ?? "") + path];
    const child = spawn("kubectl", words, { stdio: ["inherit", "pipe", "pipe"] });
    const chunks: Buffer[] = [];
    const timers: NodeJS.Timeout[] = [];
    let status: number | undefined;
    let complaint: string | undefined;

    function release(): void {
      for (const timer of timers) clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      child.kill("SIGKILL");
      // An auth plugin may outlive kubectl, and hold these open.
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    }
    function fail(error: unknown): void {
      release();
      reject(error);
    }
    const onAbort = () => fail(signal.reason);
    const failIn = (waitMs: number, message: string) =>
      timers.push(setTimeout(() => fail(complaint ? failureOf(status, complaint) : failureOf(0, message)), waitMs));

    signal.addEventListener("abort", onAbort);
    failIn(timeoutMs, `no answer within ${formatDuration(timeoutMs)}`);
    child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    createInterface({ input: child.stderr }).on("line", (line) => {
      const response = RESPONSE.exec(line);
      if (response) {
        status = Number(response[1] ?? response[2] ?? 0);
        if (isTransientStatus(status)) fail(failureOf(status));
        else if (status === 0) failIn(LAST_WORDS_MS, "the connection was lost");
      } else if (COMPLAINT.test(line)) complaint = line;
      else if (status === undefined && line !== "" && !LOG_LINE.test(line)) onPrompt?.(line);
    });
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      fail(new InputError({ message: `cannot run kubectl (${code})`, mend: "Install kubectl, and put it on PATH." })),
    );
    child.on("close", (exitCode) => {
      if (exitCode !== 0) return fail(failureOf(status, complaint));
      release();
      resolve(Buffer.concat(chunks).toString());
    });
  });
}
