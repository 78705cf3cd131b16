// The built-in steps, in order.
import type { Binary } from "../../../generated/typescript/model.ts";
import { discoverySteps } from "../../discover/steps.ts";
import { importSteps } from "../../dwarf/steps.ts";
import type { ElfFile } from "../../elf/elf-file.ts";
import type { Step } from "../../steps/index.ts";
import type { BinarySource } from "../store/source.ts";

export interface ScheduleInputs {
  readonly elf: ElfFile;
  readonly source: BinarySource;
  readonly warn: (text: string) => void;
}

export function builtinSteps({ elf, source, warn }: ScheduleInputs): Step<Binary>[] {
  return [...importSteps(elf, { ...source, warn }), ...discoverySteps(elf, { warn })];
}
