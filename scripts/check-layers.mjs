// Fails when a folder of the core imports from one that is listed after it, or reads a clock or a random source.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

const LAYERS = [
  "support",
  "api",
  "engine",
  "admission",
  "scheduler",
  "controllers",
  "autoscaling",
  "expectations",
  "scenario",
  "simulation",
  "analysis",
  "library",
  "node",
  "internal.ts",
];
const IMPURE = /\b(?:Math\.random|Date\.now|new Date\(\))/;
const RELATIVE_IMPORT = /(?:from|import)\s*\(?\s*"(\.[^"]*)"/g;

const source = resolve(process.argv[2] ?? join(import.meta.dirname, "../packages/sim-core/src"));
const layerOf = (path) => relative(source, path).split(sep)[0];
const isShipped = (file) => file.endsWith(".ts") && !file.endsWith(".test.ts") && !file.split(sep).includes("testing");

function faultsIn(file) {
  const path = join(source, file);
  const text = readFileSync(path, "utf8");
  const rank = LAYERS.indexOf(layerOf(path));
  if (rank < 0) return [`${file} is in no layer`];
  const mayImport = (target) => isShipped(target) && LAYERS.slice(0, rank + 1).includes(layerOf(target));
  const faults = [...text.matchAll(RELATIVE_IMPORT)]
    .filter(([, specifier]) => !mayImport(resolve(dirname(path), specifier)))
    .map(([, specifier]) => `${file} may not import ${specifier}`);
  const impure = IMPURE.exec(text);
  return impure ? [...faults, `${file} may not use ${impure[0]}`] : faults;
}

const files = readdirSync(source, { recursive: true }).filter(isShipped);
const faults = files.flatMap(faultsIn);
console.log(faults.join("\n") || `${files.length} files keep to the layers: ${LAYERS.join(" < ")}`);
process.exitCode = faults.length > 0 ? 1 : 0;
