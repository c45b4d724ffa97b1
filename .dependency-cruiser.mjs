// What may import what. `pnpm layers` checks it; type-only imports count too.
const CORE = "^packages/sim-core/src/";
const CLI = "^packages/cli/src/";
const TEST = "\\.test\\.tsx?$|(^|/)testing/|^test/";

/** Each may import only from itself and those before it. */
const LAYERS = [
  "support",
  "api",
  "engine",
  "admission",
  "scheduler",
  "controllers",
  "autoscaling",
  "provisioning",
  "expectations",
  "scenario",
  "simulation",
  "analysis",
  "library",
  "node",
  "internal.ts",
];

const within = (layers) => `${CORE}(${layers.join("|")})(/|$)`;

const rules = [
  ...LAYERS.map((layer, at) => ({
    name: "core-layers",
    from: { path: within([layer]), pathNot: TEST },
    to: { path: CORE, pathNot: [within(LAYERS.slice(0, at + 1)), TEST] },
  })),
  // No module has that many dependents, so this matches every file on the path.
  {
    name: "in-no-layer",
    from: {},
    module: { path: CORE, pathNot: [within(LAYERS), TEST], numberOfDependentsLessThan: 100 },
  },
  {
    name: "no-circle",
    from: { pathNot: [TEST] },
    to: { circular: true },
  },
  { name: "no-test-in-source", from: { pathNot: TEST }, to: { path: TEST } },
  {
    name: "cli-uses-entry-points",
    from: { path: CLI, pathNot: TEST },
    to: { path: CORE, pathNot: within(["library/index.ts", "node/index.ts", "internal.ts"]) },
  },
  { name: "core-without-cli", from: { path: CORE }, to: { path: CLI } },
  // An import that leads nowhere would slip past the other rules. The build provides `simsched:page`.
  { name: "unresolved", from: {}, to: { couldNotResolve: true, pathNot: "^simsched:page$" } },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["simsched-source", "import", "node", "default"],
    },
  },
};
