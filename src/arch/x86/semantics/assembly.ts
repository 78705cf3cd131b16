// The text that runs an unmodelled instruction from C: it loads the inputs from their slots, runs the instruction on
// registers of its own choice, and stores the results. Operand n gets r8 + n, xmm1 + n or k2 + n, which no
// instruction here uses without naming it.
import { type Assembly, SLOT_SIZE } from "../../../ir/assembly.ts";
import type { Flag } from "../../../machine/lifting/status-flags.ts";
import { BROADCAST, type Instruction, OWN_ROUNDING, ZEROING_MASK } from "../flow/instruction.ts";
import type { Operand } from "../flow/operand.ts";
import { K0, MM0, NO_REGISTER, R8, REGISTER_NAMES, ST0, XMM0 } from "../flow/registers.ts";

/** Besides those on vectors and masks, the instructions that need nothing but their operands. */
const SELF_CONTAINED = new Set(
  `crc32 pdep pext rdrand rdseed rdtscp clflush clflushopt clwb ldmxcsr stmxcsr vldmxcsr vstmxcsr fldcw fnstcw fnstsw
  fnclex fnstenv fldenv frndint fscale fxtract fsin fcos fsincos fptan fpatan f2xm1 fyl2x fyl2xp1 fldpi fldl2e fldl2t
  fldlg2 fldln2`.split(/\s+/),
);

/** In a form's masks, the flags that are not the x87's. */
const ARITHMETIC_FLAGS = 0x3ff;

const SIZE_WORDS: Readonly<Record<number, string>> = {
  1: "byte",
  2: "word",
  4: "dword",
  8: "qword",
  16: "xmmword",
  32: "ymmword",
  64: "zmmword",
};
const SIZE_SUFFIXES: Readonly<Record<number, string>> = { 1: "b", 2: "w", 4: "d", 8: "" };
const X87_STACK = ["st", ...Array.from({ length: 7 }, (_, index) => `st(${index + 1})`)];

const isVector = (register: number) => register >= XMM0 && register < ST0;
const isFloat = (register: number) => register >= ST0 && register < K0;
const isMask = (register: number) => register >= K0 && register < MM0;
const vectorName = (number: number, size: number) => `${size > 32 ? "z" : size > 16 ? "y" : "x"}mm${number}`;

/** Whether `Assembler` can run it. `givesStatus` is for one whose answer is in the x87's status word. */
export function canAssemble({ form, operands, prefixes }: Instruction, givesStatus: boolean): boolean {
  const registers = operands.filter(({ kind }) => kind === "register").map(({ register }) => register);
  if (
    prefixes & OWN_ROUNDING ||
    form.flagsRead & ARITHMETIC_FLAGS ||
    registers.some((register) => register >= MM0)
  )
    return false;
  if (givesStatus || SELF_CONTAINED.has(form.mnemonic)) return true;
  return !form.mnemonic.includes("maskmovdq") && registers.some((each) => isVector(each) || isMask(each));
}

/** Is told the inputs in the order of the intrinsic's. `position` is -1 for an implicit operand. */
export class Assembler {
  private readonly before: string[] = [];
  private readonly after: string[] = [];
  private readonly clobbers = new Set<string>();
  /** The slots of the x87's registers, by their place on its stack before the instruction. */
  private readonly floatInputs: string[] = [];
  private readonly floatResults = new Map<number, string>();
  private slots = 0;

  constructor(private readonly instruction: Instruction) {}

  input(operand: Operand, position: number): void {
    const { kind, register, index, indexSize } = operand;
    if (kind === "immediate") this.slot();
    else if (kind === "memory") {
      this.before.push(`mov ${this.general(R8 + position)}, ${this.slot()}`);
      if (!isVector(index)) return;
      // A gather's indices take two slots or more, and its scale and displacement one each.
      const slot = this.slot(Math.max(indexSize, 32) + 2 * SLOT_SIZE);
      this.before.push(`${this.vectorMove(indexSize)} ${this.vector(1 + position, indexSize)}, ${slot}`);
    } else if (isFloat(register)) this.floatInputs[register - ST0] = this.slot();
    else {
      const [move, name] = this.mover(operand, position);
      this.before.push(`${move} ${name}, ${this.slot(operand.size)}`);
    }
  }

  mask(): void {
    this.before.push(`kmovq k1, ${this.slot()}`);
  }

  private result(operand: Operand, position: number): void {
    if (isFloat(operand.register)) this.floatResults.set(operand.register - ST0, this.slot());
    else {
      const [move, name] = this.mover(operand, position);
      this.after.push(`${move} ${this.slot(operand.size)}, ${name}`);
    }
  }

  /** `positions` go with the `written` operands. */
  finish(
    written: readonly Operand[],
    positions: readonly number[],
    flags: readonly Flag[],
    hasStatus: boolean,
  ): Assembly {
    const { form, operands } = this.instruction;
    const { floatInputs, floatResults } = this;
    for (const [index, operand] of written.entries()) this.result(operand, positions[index]);
    if (form.x87Pushes > 0) floatResults.set(-1, this.slot());
    for (const flag of flags) this.after.push(`set${flag} byte ptr ${this.slot()}`);
    if (hasStatus) this.after.push(`fnstsw word ptr ${this.slot()}`);
    const loads = floatInputs.map((slot) => `fld tbyte ptr ${slot}`).reverse();
    const stores = Array.from({ length: floatInputs.length + form.x87Pushes }, (_, depth) => {
      const slot = floatResults.get(depth - form.x87Pushes);
      return slot === undefined ? "fstp st(0)" : `fstp tbyte ptr ${slot}`;
    });
    const run = `${form.mnemonic} ${operands.map((operand, position) => this.spell(operand, position)).join(", ")}`;
    const lines = [...this.before, ...loads, run.trim(), ...this.after, ...stores];
    return {
      mnemonic: form.mnemonic,
      text: [".intel_syntax noprefix", ...lines, ".att_syntax"].join("; "),
      pointer: "D",
      clobbers: [...this.clobbers, ...(loads.length + stores.length > 0 ? X87_STACK : [])],
    };
  }

  private spell(operand: Operand, position: number): string {
    const { mask, prefixes } = this.instruction;
    const { kind, size, index, scale, value } = operand;
    const zeroing = prefixes & ZEROING_MASK ? "%{z%}" : "";
    const masking = position === 0 && mask !== NO_REGISTER ? `%{k1%}${zeroing}` : "";
    if (kind === "immediate") return `${value & 0xff}`;
    if (kind === "register") return this.mover(operand, position)[1] + masking;
    const indices = isVector(index)
      ? ` + ${vectorName(1 + position, operand.indexSize)} * ${scale} + ${value}`
      : "";
    const width = size in SIZE_WORDS ? `${SIZE_WORDS[size]} ${prefixes & BROADCAST ? "bcst" : "ptr"} ` : "";
    return `${width}[${REGISTER_NAMES[R8 + position]}${indices}]${masking}`;
  }

  /** The instruction that loads or stores a register operand, and the register that stands for it. */
  private mover({ register, size }: Operand, position: number): [string, string] {
    const isFixed = position < 0 || this.instruction.form.mnemonic === "fnstsw";
    if (isVector(register))
      return [this.vectorMove(size), this.vector(isFixed ? register - XMM0 : 1 + position, size)];
    if (isMask(register)) return ["kmovq", isFixed ? "k1" : `k${2 + position}`];
    const whole = this.general(isFixed ? register : R8 + position);
    if (!isFixed) return ["mov", whole + SIZE_SUFFIXES[size]];
    return ["mov", size === 8 ? whole : size === 4 ? `e${whole.slice(1)}` : whole.slice(1)];
  }

  private general(register: number): string {
    this.clobbers.add(REGISTER_NAMES[register]);
    return REGISTER_NAMES[register];
  }

  private vector(number: number, size: number): string {
    this.clobbers.add(`xmm${number}`);
    return vectorName(number, size);
  }

  private vectorMove(size: number): string {
    return size > 16 || this.instruction.form.encoding !== "legacy" ? "vmovups" : "movups";
  }

  private slot(size = SLOT_SIZE): string {
    const offset = this.slots * SLOT_SIZE;
    this.slots += Math.ceil(size / SLOT_SIZE);
    return `[rdi + ${offset}]`;
  }
}
