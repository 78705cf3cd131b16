// Regenerates generated/. Unlike `osteon generate`, it works while that folder is missing or broken.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { generateFiles, repositoryJobs } from "../generator/generate.ts";
import { loadModel } from "../generator/load.ts";

for (const job of repositoryJobs(process.cwd()))
  for (const { path, text } of generateFiles(await loadModel(job), job)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
