// Runs the user's renderers without their plugins, their credentials or the network.
import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MOST_FILE_BYTES } from "../../scenario/limits.ts";
import { InputError } from "../../support/input-error.ts";
import { oneLine } from "../../support/phrases.ts";
import { CannotRender } from "./documents.ts";
import { withoutTexts } from "./secret-texts.ts";

const LONGEST_RUN_MS = 300_000;
/** A second guard, for an address that staging has missed. No port has this number, so no connection is tried. */
const NO_NETWORK = "http://network-is-off:99999";

export function inScratchFolder<Result>(work: (folder: string) => Result): Result {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "simsched-")));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function environmentIn(scratch: string, allowNetwork = false): NodeJS.ProcessEnv {
  const nothing = join(scratch, "nothing");
  const isolated = { ...process.env, KUBECONFIG: nothing, HELM_PLUGINS: nothing, KUSTOMIZE_PLUGIN_HOME: nothing };
  if (allowNetwork) return isolated;
  const proxies = { HTTP_PROXY: NO_NETWORK, HTTPS_PROXY: NO_NETWORK, NO_PROXY: "", no_proxy: "" };
  return { ...isolated, ...proxies, GIT_ALLOW_PROTOCOL: "none" };
}

/** Runs the first of the commands that is installed, and gives what it prints. Its complaints lack the `secrets`. */
export function outputOf(
  commands: readonly string[][],
  scratch: string,
  secrets: () => string[],
  allowNetwork?: boolean,
): string {
  for (const [program = "", ...args] of commands) {
    const { error, status, stdout, stderr } = spawnSync(program, args, {
      env: environmentIn(scratch, allowNetwork),
      encoding: "utf8",
      stdio: ["ignore", "pipe", "pipe"],
      maxBuffer: MOST_FILE_BYTES,
      timeout: LONGEST_RUN_MS,
    });
    if ((error as NodeJS.ErrnoException | undefined)?.code === "ENOENT") continue;
    if (status === 0) return stdout;
    const complaint = stderr?.replace(/^(?:# Warning|Use --debug).*|^error: /gim, "").replaceAll(scratch, "");
    throw new InputError({
      message: `${program} failed: ${oneLine(error?.message ?? withoutTexts(complaint, secrets()))}`,
    });
  }
  const programs = commands.map(([program]) => program);
  throw new CannotRender({
    message: `rendering this needs ${programs.join(" or ")} on the PATH`,
    mend: `Install ${programs[0]}, or give rendered manifests.`,
  });
}
