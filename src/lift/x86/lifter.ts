import { CodeLinks } from "../../elf/code-links.ts";
import type { ElfFile } from "../../elf/elf-file.ts";
import type { IRFunction } from "../../ir/function.ts";
import type { Caution } from "../caution.ts";
import type { FunctionFacts } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import type { Lifter, Program } from "../program.ts";
import { Assumptions } from "./assumptions.ts";
import { MachineCode } from "./blocks.ts";
import { Signatures } from "./calls.ts";
import type { Decoder } from "./flow/decoder.ts";
import { ThunkDecoder } from "./flow/thunks.ts";
import { Translation } from "./translation.ts";

/** Each attempt finds the allocas of one more level of loops. */
const MAX_ATTEMPTS = 8;

export function decoderFor(elf: ElfFile): Decoder {
  const executable = elf.segments.filter((segment) => segment.isExecutable);
  const regions = executable.map(({ address }) => ({ address, bytes: elf.bytesAt(address) }));
  return new ThunkDecoder(regions, new CodeLinks(elf));
}

export class X86Lifter implements Lifter {
  private readonly decoder: Decoder;
  private readonly signatures: Signatures;

  constructor(private readonly program: Program) {
    this.decoder = decoderFor(program.elf);
    this.signatures = new Signatures(program.isCautious);
  }

  lift(facts: FunctionFacts, caution: Caution | undefined): IRFunction {
    const assumptions = new Assumptions();
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const code = new MachineCode(this.program, this.decoder, facts);
      const fn = new Translation(this.program, code, this.signatures, assumptions, caution).run();
      if (fn !== undefined) return fn;
    }
    throw new LiftError("its stack grows in a loop");
  }
}
