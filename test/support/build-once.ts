import { execFileSync } from "node:child_process";

/** The command line and the worker threads run from dist/, so tests need it fresh. */
export default function buildOnce() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
