// Takes a snapshot at a terminal: progress, retries, Ctrl-C and the file.
import { counted, formatDuration, InputError, MOST_FILE_BYTES } from "@simsched/core/internal";
import { safeText } from "../safe-text.ts";
import { writeWhole } from "../write-whole.ts";
import { type RequestFailure, withRetries } from "./backoff.ts";
import { type Connection, currentContext, getRaw, splitServer } from "./kubectl.ts";
import { pseudonyms, realNames } from "./pseudonyms.ts";
import { type Snapshot, takeSnapshot, textOf } from "./take.ts";

export interface SnapshotOptions {
  file: string;
  kubeconfig?: string;
  context?: string;
  anonymize?: boolean;
  attempts: number;
  requestTimeout: number;
}

/** One line that is redrawn in place, on a terminal only. */
function showProgress(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY && process.env.TERM !== "dumb")
    process.stderr.write(`\r${safeText(text).slice(0, (columns || 80) - 1)}\u001b[K`);
}

function say(line: string): void {
  showProgress("");
  console.error(safeText(line));
}

function* checked(chunks: Iterable<string>, signal: AbortSignal): Generator<string> {
  let bytes = 0;
  for (const chunk of chunks) {
    signal.throwIfAborted();
    bytes += Buffer.byteLength(chunk);
    if (bytes > MOST_FILE_BYTES) {
      throw new InputError({
        message: `the snapshot is past ${MOST_FILE_BYTES / 2 ** 20} MiB, which is the limit for one file`,
        mend: "Dump the cluster with kubectl instead, into a folder with a file for each namespace.",
      });
    }
    yield chunk;
  }
}

/** Undefined when it was interrupted, and then no file is written. */
export async function saveSnapshot(options: SnapshotOptions): Promise<(Snapshot & { context?: string }) | undefined> {
  const { file, kubeconfig, anonymize, attempts, requestTimeout: timeoutMs } = options;
  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = () => interruption.abort();
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    const connection: Connection = { kubeconfig, timeoutMs, signal, onPrompt: say };
    // Pinned, so that a switch of context in another terminal cannot mix two clusters.
    const context = options.context ?? (await currentContext(connection));
    const server = await splitServer({ ...connection, context });
    const onWait = ({ message }: RequestFailure, waitMs: number) =>
      say(`${message}; trying again in ${formatDuration(waitMs)}`);
    const get = (path: string) =>
      withRetries(() => getRaw(path, { ...connection, context, server }), { attempts, signal, onWait });
    const snapshot = await takeSnapshot(get, anonymize ? pseudonyms() : realNames, (kind, count) =>
      showProgress(`Reading ${kind}: ${counted(count, "object")}`),
    );
    await writeWhole(file, checked(textOf(snapshot), signal));
    return { ...snapshot, context };
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    showProgress("");
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
