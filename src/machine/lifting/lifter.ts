import type { IRFunction } from "../../ir/function.ts";
import { formatAddress } from "../../support/address.ts";
import { type Known, MAX_RESOLUTIONS } from "../address-flow.ts";
import type { Caution } from "../caution.ts";
import type { FunctionFacts } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import type { Program } from "../program.ts";
import type { Target } from "../target.ts";
import { Assumptions } from "./assumptions.ts";
import { MachineCode } from "./blocks.ts";
import { Signatures } from "./calls.ts";
import { Translation } from "./translation.ts";

/** Each attempt finds the allocas of one more level of loops. */
const MAX_ATTEMPTS = 8;

/** Turns a program's functions into IR. */
export class Lifter {
  private readonly signatures: Signatures;

  constructor(
    private readonly program: Program,
    private readonly architecture: Target,
  ) {
    this.signatures = new Signatures(
      architecture.registerFile,
      program.platform.convention,
      program.isCautious,
    );
  }

  lift(facts: FunctionFacts, caution: Caution | undefined): IRFunction {
    const assumptions = new Assumptions();
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const code = this.codeOf(facts, caution !== undefined || this.program.isCautious);
      const fn = new Translation(
        this.program,
        this.architecture,
        code,
        this.signatures,
        assumptions,
        caution,
      ).run();
      if (fn !== undefined) return fn;
    }
    throw new LiftError("its stack grows in a loop");
  }

  private codeOf(facts: FunctionFacts, mustRun: boolean): MachineCode {
    for (let round = 0; round <= MAX_RESOLUTIONS; round++) {
      const code = new MachineCode(this.program, this.architecture, facts);
      if (!code.holdsOffsets) return code;
      const { isChanged, unresolved } = this.architecture.resolveAddresses(code.graph, (value) =>
        this.returnsTwice(value),
      );
      if (isChanged) continue;
      const stray = unresolved.find((address) => !facts.jumps.has(address));
      if (stray === undefined || !mustRun) return code;
      throw new LiftError(`${formatAddress(stray)} reaches code by an offset from the GOT that is not known`);
    }
    throw new LiftError("its addresses do not settle");
  }

  private returnsTwice(known: Known): boolean {
    if (known.kind !== "address" && known.kind !== "pointer") return false;
    const callee =
      known.kind === "address" ? this.program.calleeAt(known.value) : this.program.calleeThrough(known.value);
    return callee?.entity.attributes.has("ReturnsTwice") === true;
  }
}
