import { defineConfig } from "vitest/config";

const ORACLES = "test/**/*.oracle.test.ts";
// Generous, because a time-out here only guards against a hang: speed is measured in bench/.
const timeouts = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/build-once.ts",
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.ts"], exclude: [ORACLES], ...timeouts } },
      { test: { name: "oracles", include: [ORACLES], ...timeouts } },
    ],
  },
});
