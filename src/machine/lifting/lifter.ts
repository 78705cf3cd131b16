import type { IRFunction } from "../../ir/function.ts";
import { formatAddress } from "../../support/address.ts";
import type { Architecture } from "../architecture.ts";
import { readCode } from "../blocks.ts";
import type { FunctionFacts } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import type { Program } from "../program.ts";
import { Assumptions } from "./assumptions.ts";
import { MachineSignatures } from "./calls.ts";
import { Translation } from "./translation.ts";

/** Each attempt finds the allocas of one more level of loops. */
const MAX_ATTEMPTS = 8;

/** Turns a program's functions into IR. */
export class Lifter {
  private readonly signatures: MachineSignatures;

  constructor(
    private readonly program: Program,
    private readonly architecture: Architecture,
  ) {
    this.signatures = new MachineSignatures(
      architecture.registerFile,
      program.platform.convention,
      program.isCautious,
    );
  }

  lift(facts: FunctionFacts): IRFunction {
    const assumptions = new Assumptions();
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const code = readCode(this.program, facts);
      if (code.failure) throw new LiftError(code.failure);
      if (code.strayTransfer !== undefined && this.program.isCautious)
        throw new LiftError(
          `${formatAddress(code.strayTransfer)} reaches code by an offset from the GOT that is not known`,
        );
      const fn = new Translation(this.program, this.architecture, code, this.signatures, assumptions).run();
      if (fn === undefined) continue;
      if (this.program.isForReader && !fn.isUnoptimised) fn.frame.spillLimit = 0;
      return fn;
    }
    throw new LiftError("its stack grows in a loop");
  }
}
