import { defineConfig } from "vitest/config";

export default defineConfig({
  // Tests import each package's sources, so they never see a stale build.
  ssr: { resolve: { conditions: ["a2a-es-source", "node"] } },
  test: { testTimeout: 30_000, hookTimeout: 60_000 },
});
