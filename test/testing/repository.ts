// A git repository with a change that is not yet committed.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { ENVIRONMENT, ROOT } from "./cli.ts";

const FIXTURES = join(ROOT, "test/fixtures/pull-request");
const IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.com"];

export const git = (cwd, ...words) =>
  execFileSync("git", [...IDENTITY, ...words], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
    env: { ...ENVIRONMENT, GIT_CONFIG_GLOBAL: devNull },
  });

/** `main` has `k8s/` and `cluster.yaml`. In the work tree, `api` asks for more memory than its rollout has room for. */
export function withPullRequest(folder) {
  cpSync(join(FIXTURES, "cluster.yaml"), join(folder, "cluster.yaml"));
  cpSync(join(FIXTURES, "base"), join(folder, "k8s"), { recursive: true });
  git(folder, "init", "--initial-branch=main");
  git(folder, "add", "k8s", "cluster.yaml");
  git(folder, "commit", "--message=Add the API");
  cpSync(join(FIXTURES, "head"), join(folder, "k8s"), { recursive: true });
  return folder;
}
