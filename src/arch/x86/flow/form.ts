// What all instructions of one encoding share. Asking iced for it is slow, so it is asked once a form.

import type * as Iced from "iced-x86";
import { RegisterSet } from "../../../abi/register-set.ts";
import type { Flow } from "../../../machine/architecture.ts";
import type { Condition } from "../../../machine/lifting/status-flags.ts";
import { iced } from "./iced.ts";
import type { Operand } from "./operand.ts";

/** Bits of an access. A conditional write counts as both, since the old value may survive. */
export const READ = 1;
export const WRITE = 2;

// biome-ignore format: a table, in the order of iced's ConditionCode
const CONDITIONS = ["", "o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"] as const;

/** By iced's OpAccess: none, read, conditional read, write, conditional write, both, both, no memory. */
const ACCESSES = [0, READ, READ, WRITE, READ | WRITE, READ | WRITE, READ | WRITE, 0];

/** A register that an instruction uses without naming it. */
export interface ImplicitUse {
  readonly operand: Operand;
  readonly access: number;
}

/** One encoding, with either a register or memory where it allows both. */
export class Form {
  /** Small and unique: an index for tables of handlers. */
  readonly id: number;
  /** In lower case, as in `add`, `jne` or `movsd`. */
  readonly mnemonic: string;
  readonly flow: Flow;
  readonly encoding: "legacy" | "vex" | "evex";
  /** What a jcc, setcc, cmovcc or loopcc tests. */
  readonly condition: Condition;
  /** movs, stos, lods, scas, cmps, ins and outs. */
  readonly isString: boolean;
  /** READ and WRITE bits for each operand. A memory operand's are those of the memory. */
  readonly accesses: readonly number[];
  readonly implicitUses: readonly ImplicitUse[];
  /** The registers in `implicitUses`, and those of them that it writes. */
  readonly implicitRegisters: RegisterSet;
  readonly implicitWrites: RegisterSet;
  /** OF 1, SF 2, ZF 4, AF 8, CF 16, PF 32, DF 64; the x87's C0 to C3 from 1024. */
  readonly flagsRead: number;
  readonly flagsWritten: number;
  /** How many values it pushes on the x87 stack; negative for pops. */
  readonly x87Pushes: number;

  constructor(id: number, sample: Iced.Instruction, registers: readonly Operand[]) {
    const { Mnemonic, EncodingKind, InstructionInfoFactory, Register } = iced();
    this.id = id;
    this.mnemonic = internalized(Mnemonic[sample.mnemonic].toLowerCase());
    this.flow = flowOf(sample, this.mnemonic);
    const { encoding } = sample;
    this.encoding =
      encoding === EncodingKind.Legacy ? "legacy" : encoding === EncodingKind.EVEX ? "evex" : "vex";
    this.condition = CONDITIONS[sample.conditionCode];
    this.isString = sample.isStringInstruction;
    this.x87Pushes = 0 - sample.fpuTopIncrement;

    const probe = sample.clone();
    const named = renameRegisters(probe, registers);
    this.flagsRead = probe.rflagsRead;
    this.flagsWritten = probe.rflagsModified;
    const factory = new InstructionInfoFactory();
    const info = factory.info(probe);
    this.accesses = Array.from({ length: probe.opCount }, (_, index) => ACCESSES[info.opAccess(index)]);
    const uses: ImplicitUse[] = [];
    for (const used of info.usedRegisters() as Iced.UsedRegister[]) {
      // vpcmpistrm is said to write zmm0, since it clears what lies above xmm0; but the processor may have no zmm0.
      const isMaskResult = used.register === Register.ZMM0 && this.mnemonic.includes("strm");
      const register = isMaskResult ? Register.XMM0 : used.register;
      const use = { operand: registers[register], access: ACCESSES[used.access] };
      used.free();
      // vzeroupper leaves the low 16 bytes of every register alone.
      if (named.has(use.operand.register) || this.mnemonic === "vzeroupper") continue;
      uses.push(use);
    }
    const accessed = (how: number) =>
      RegisterSet.of(
        ...uses.flatMap(({ operand, access }) =>
          access & how && operand.register >= 0 ? operand.register : [],
        ),
      );
    this.implicitRegisters = accessed(READ | WRITE);
    this.implicitWrites = accessed(WRITE);
    this.implicitUses = uses;
    for (const resource of [info, factory, probe]) resource.free();
  }
}

/** The copy of a string that V8 compares with literals by identity. */
function internalized(text: string): string {
  return Object.keys({ [text]: true })[0];
}

function flowOf(sample: Iced.Instruction, mnemonic: string): Flow {
  const { FlowControl } = iced();
  switch (sample.flowControl) {
    case FlowControl.UnconditionalBranch:
      return "jump";
    case FlowControl.IndirectBranch:
      return "indirect-jump";
    case FlowControl.ConditionalBranch:
      return "branch";
    case FlowControl.Return:
      return "return";
    case FlowControl.Call:
      return mnemonic === "call" ? "call" : "next";
    case FlowControl.IndirectCall:
      return "indirect-call";
    case FlowControl.Exception:
      return sample.isInvalid ? "invalid" : "trap";
    default:
      return mnemonic === "hlt" || mnemonic === "int3" ? "trap" : "next";
  }
}

/**
 * Gives the operands distinct registers that no instruction uses implicitly, and shifts a count that is
 * not zero, so that iced reports the general case. Returns the registers that the operands now name.
 */
function renameRegisters(probe: Iced.Instruction, registers: readonly Operand[]): Set<number> {
  const { OpKind, Register, RegisterExt } = iced();
  const named = new Set<number>();
  const spare = (original: Iced.Register, number: number): Iced.Register => {
    let renamed = original;
    if (RegisterExt.isGPR8(original)) renamed = Register.R8L + number - 8;
    else if (RegisterExt.isGPR(original) || RegisterExt.isVectorRegister(original))
      renamed = RegisterExt.base(original) + number;
    named.add(registers[renamed].register);
    return renamed;
  };
  for (let index = 0; index < probe.opCount; index++) {
    const kind = probe.opKind(index);
    if (kind === OpKind.Register) probe.setOpRegister(index, spare(probe.opRegister(index), 15 - index));
    else if (kind === OpKind.Immediate8) probe.immediate8 = 2;
    else if (kind === OpKind.Memory) {
      probe.memoryBase = spare(probe.memoryBase, 9);
      probe.memoryIndex = spare(probe.memoryIndex, 10);
    }
  }
  if (!probe.isStringInstruction) probe.segmentPrefix = Register.None;
  if (probe.hasOpMask) named.add(registers[probe.opMask].register);
  return named;
}
