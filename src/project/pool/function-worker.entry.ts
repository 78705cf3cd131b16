import { Binary } from "../../../generated/typescript/model.ts";
import { Program } from "../../machine/program.ts";
import { openPlatform } from "../../platforms/registry.ts";
import { serve } from "../../support/blocking-worker.ts";
import { present } from "../../support/errors.ts";
import { JOBS } from "./jobs.ts";
import { type JobBatch, type Share, takeShare } from "./messages.ts";

let current: Program | undefined;

serve((batch: JobBatch): Share => {
  if (batch.program) {
    const { model, path, opening, bytes } = batch.program;
    const platform = bytes ? openPlatform(path, bytes, opening) : present(current).platform;
    const described = Binary.fromData(JSON.parse(model));
    current = new Program(described, platform.mappedBy(described));
  }
  const program = present(current, "a program");
  const job = present(JOBS.get(batch.job), "a listed job");
  return takeShare(batch, (entry) => job(program, entry, batch.options as never));
});
