import { defineConfig } from "vitest/config";

const ORACLES = "test/**/*.oracle.test.ts";
const shared = {
  // Generous, because a time-out here only guards against a hang: speed is measured in bench/.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  // To load and warm up the engine for each file would take longer than most files' tests.
  isolate: false,
  setupFiles: "test/support/each-file.ts",
};

export default defineConfig({
  test: {
    globalSetup: "test/support/build-once.ts",
    maxWorkers: "100%",
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.ts"], exclude: [ORACLES], ...shared } },
      { test: { name: "oracles", include: [ORACLES], ...shared } },
    ],
  },
});
