import { mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { InputError } from "@simsched/core/internal";
import { realPathOf } from "./real-path.ts";

/**
 * The file appears whole or not at all, and keeps its permissions and the symbolic links that lead to it. A device or
 * pipe, such as /dev/stdout, is written in place.
 */
export async function writeWhole(path: string, content: string | Iterable<string>): Promise<void> {
  const target = realPathOf(path);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    const existing = await stat(path).catch(() => undefined);
    if (existing && !existing.isFile()) return await writeFile(path, content);
    await mkdir(dirname(target), { recursive: true });
    await writeFile(draft, content, { mode: existing?.mode });
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new InputError({
      message: `cannot write ${path} (${code})`,
      mend: "Name a file in a folder that you may write to.",
    });
  }
}
