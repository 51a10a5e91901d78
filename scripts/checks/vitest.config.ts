// The checks that are too slow for `npm test`, or need more than a checkout. `npm run check` and CI run them.
import { defineConfig, mergeConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default mergeConfig(
  base,
  defineConfig({ test: { include: ["scripts/checks/*.check.ts"], testTimeout: 300_000, hookTimeout: 600_000 } }),
);
