import { Binary } from "../../../generated/typescript/model.ts";
import { ElfFile } from "../../binary/elf/elf-file.ts";
import { Program } from "../../machine/program.ts";
import { serve } from "../../support/blocking-worker.ts";
import { present } from "../../support/errors.ts";
import { JOBS } from "./jobs.ts";
import { type Batch, type Share, takeShare } from "./messages.ts";

let current: Program | undefined;

serve((batch: Batch): Share => {
  if (batch.program) {
    const { model, path, bytes } = batch.program;
    const elf = bytes ? new ElfFile(bytes, path) : present(current).elf;
    current = new Program(Binary.fromData(JSON.parse(model)), elf);
  }
  const program = present(current, "a program");
  const job = present(JOBS.get(batch.job), "a listed job");
  return takeShare(batch, (entry) => job(program, entry, batch.options as never));
});
