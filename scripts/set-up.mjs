// Installs the locked dependencies if they are missing or out of date, so that a fresh clone just runs.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});
const installed = packagesIn("node_modules/.package-lock.json");
const isSatisfied = ([path, { version, optional }]) =>
  path === "" || optional || installed[path]?.version === version;

if (!Object.entries(packagesIn("package-lock.json")).every(isSatisfied))
  execSync("npm ci --ignore-scripts --include=dev --global=false", { stdio: "inherit" });
