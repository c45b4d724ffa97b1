// One file has many paths: through links, through `..`, or in another case of letters.
import { realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

function orNothing<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Where a write to this path would land, once the folders that it lacks are made. */
export function realPathOf(path: string): string {
  const real = orNothing(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? resolve(path);
  const joined = join(realPathOf(dirname(path)), basename(path));
  return orNothing(() => realpathSync.native(joined)) ?? joined;
}

export const statsAt = (path: string): Stats | undefined =>
  orNothing(() => statSync(path)) ?? orNothing(() => statSync(realPathOf(path)));

/** Equal for all paths of one file, whether or not it exists yet. */
export function identityOf(path: string): string {
  const real = realPathOf(path);
  // An inode's number can be too large for a double.
  const stats = orNothing(() => statSync(real, { bigint: true }));
  return stats?.ino ? `${stats.dev}:${stats.ino}` : real;
}
