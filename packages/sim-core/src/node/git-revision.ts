// A repository as it was at a revision, in a folder of its own. The user's index and work tree are left alone.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { InputError } from "../support/input-error.ts";

export interface Checkout {
  /** The root of the copy. */
  root: string;
  /** Where the given path is in it, if it was there then. */
  path?: string;
  /** The revision's commits that the work tree's branch lacks. A shallow clone cannot tell, and gives 0. */
  commitsAhead: number;
  remove(): void;
}

interface Failure {
  /** What could not be done. Git's own words are added. */
  message: string;
  mend: string;
}

function git(folder: string, args: readonly string[], failure: Failure, env: NodeJS.ProcessEnv = {}): string {
  // Neither large files nor the objects that a partial clone lacks are fetched.
  const offline = { GIT_LFS_SKIP_SMUDGE: "1", GIT_NO_LAZY_FETCH: "1" };
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, ...offline, ...env },
  });
  if (error)
    throw new InputError({
      message: `--base needs git, which cannot be run (${error.message})`,
      mend: "Install git, or name BASE and HEAD.",
    });
  if (status !== 0) throw new InputError({ ...failure, message: `${failure.message} (git says: ${stderr.trim()})` });
  return stdout.trim();
}

/** Throws `InputError`. */
export function checkOut(revision: string, path: string): Checkout {
  if (!existsSync(path))
    throw new InputError({
      message: `cannot read ${path}: there is no such file or folder`,
      mend: "With --base, name one file or folder of the work tree.",
    });
  const real = realpathSync(path);
  const top = git(statSync(real).isDirectory() ? real : dirname(real), ["rev-parse", "--show-toplevel"], {
    message: `cannot find the git repository of ${path}`,
    mend: "--base needs a path in a git repository.",
  });
  const fetchIt = {
    message: `cannot read the revision ${revision}`,
    mend: "Check that it is a branch, tag or commit. In a shallow CI clone, fetch it first.",
  };
  const commit = git(top, ["rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`], fetchIt);
  const isShallow = git(top, ["rev-parse", "--is-shallow-repository"], fetchIt) === "true";
  const commitsAhead = isShallow
    ? 0
    : Number(git(top, ["rev-list", "--count", "--ignore-missing", commit, "^HEAD"], fetchIt));

  const folder = realpathSync(mkdtempSync(join(tmpdir(), "simsched-base-")));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const root = join(folder, "tree");
  try {
    const index = { GIT_INDEX_FILE: join(folder, "index") };
    // The empty .git marks the root, which Flux's and Argo CD's paths start from.
    mkdirSync(join(root, ".git"), { recursive: true });
    git(top, ["-c", "core.sparseCheckout=false", "read-tree", commit], fetchIt, index);
    git(top, ["checkout-index", "--all", `--prefix=${root}${sep}`], fetchIt, index);
  } catch (error) {
    remove();
    throw error;
  }
  const then = join(root, relative(top, real));
  return { root, path: existsSync(then) ? then : undefined, commitsAhead, remove };
}
