// A bundle holds copies of its dependencies, whose licences ask that their notices go with them.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)/i;
const LICENCE_SECTION = /^(?:#+ *)?licen[cs]e\b[\s\S]*?copyright[\s\S]*/im;

function noticesIn(folder) {
  const files = readdirSync(folder).sort();
  const textsOf = (names) =>
    files.filter((file) => names.test(file)).map((file) => readFileSync(join(folder, file), "utf8"));
  const notices = textsOf(NOTICE_FILE);
  // Some packages have their licence at the end of the README.
  if (notices.length === 0) notices.push(...textsOf(/^readme/i).flatMap((text) => text.match(LICENCE_SECTION) ?? []));
  if (notices.length === 0) throw new Error(`${folder} is bundled, but has no licence text`);
  return notices.map((text) => text.trim());
}

function entryFor(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const heading = `${name} ${version} (${license})\nIts source is in the npm package ${name}@${version}.`;
  return [heading, ...noticesIn(folder)].join("\n\n");
}

/** From esbuild's metafiles, each with the folder that its paths are relative to. */
export function writeLicenceNotices(outdir, builds) {
  const folders = builds.flatMap(({ metafile, workingDir }) =>
    Object.values(metafile.outputs)
      .flatMap(({ inputs }) => Object.keys(inputs))
      .flatMap((input) => input.match(PACKAGE_FOLDER) ?? [])
      .map((folder) => resolve(workingDir, folder)),
  );
  const entries = [...new Set([...new Set(folders)].map(entryFor))].sort();
  const text = ["The files in this folder contain the following packages.", ...entries].join(
    `\n\n${"=".repeat(80)}\n\n`,
  );
  writeFileSync(join(outdir, "THIRD-PARTY-NOTICES.txt"), `${text}\n`);
}
