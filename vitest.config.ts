import { defineConfig } from "vitest/config";

const conditions = ["simsched-source", "node", "import"];

export default defineConfig({
  ssr: { resolve: { conditions } },
  test: {
    include: ["packages/*/src/**/*.test.ts", "test/**/*.test.ts"],
    // No test keeps global state, so each worker loads the engine only once.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
