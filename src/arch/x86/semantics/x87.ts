// The x87, which compilers use for `long double`. The depth of its stack is known at every instruction, so
// its registers are ordinary ones. Where its control word only changes around the stores with which
// compilers truncate, those changes are left out.
import { Op } from "../../../ir/opcodes.ts";
import { F32, F64, F80, I16, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { signalIfUnordered } from "../../../machine/caution.ts";
import type { Condition } from "../../../machine/lifting/status-flags.ts";
import { Piece, UNDEFINED } from "../../../machine/registers/content.ts";
import { FloatComparison } from "../flags.ts";
import { isBracketedStore } from "../float-environment.ts";
import type { Instruction } from "../flow/instruction.ts";
import type { Operand } from "../flow/operand.ts";
import { ST0 } from "../flow/registers.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";
import { liftIntrinsic } from "./intrinsic.ts";

const DEFAULT_CONTROL_WORD = 0x37f;
const ONE = 0x3fff_8000_0000_0000_0000n;

function floatType({ size }: Operand) {
  return size === 4 ? F32 : size === 8 ? F64 : F80;
}

function get(machine: X86Machine, index: number): Value {
  return machine.get(machine.floatRegister(index), F80);
}

function set(machine: X86Machine, index: number, value: Value): void {
  machine.state.registers[machine.floatRegister(index)] = new Piece(0, value, UNDEFINED);
}

function push(machine: X86Machine, value: Value): void {
  machine.state.floatDepth++;
  set(machine, 0, value);
}

/** Pops as many values as the instruction does. */
function finish(machine: X86Machine, { form }: Instruction): void {
  machine.state.floatDepth += form.x87Pushes;
}

function readFloat(machine: X86Machine, operand: Operand): Value {
  if (operand.kind === "register") return get(machine, operand.register - ST0);
  return machine.builder.convert(Op.FConvert, machine.read(operand, floatType(operand)), F80);
}

function readInteger(machine: X86Machine, operand: Operand): Value {
  return machine.builder.convert(Op.SToF, machine.read(operand), F80);
}

const arithmetic =
  (op: Op, isReversed: boolean, read: typeof readFloat): Handler =>
  (machine, instruction) => {
    const { operands } = instruction;
    const target = operands.length === 2 ? operands[0].register - ST0 : 0;
    const [own, other] = [get(machine, target), read(machine, operands[operands.length - 1])];
    set(
      machine,
      target,
      isReversed ? machine.builder.binary(op, other, own) : machine.builder.binary(op, own, other),
    );
    finish(machine, instruction);
  };

/** `fadd`, `faddp` and `fiadd`, and so for the others. */
function family(name: string, op: Op, isReversed = false): Handlers {
  return {
    [`f${name}`]: arithmetic(op, isReversed, readFloat),
    [`f${name}p`]: arithmetic(op, isReversed, readFloat),
    [`fi${name}`]: arithmetic(op, isReversed, readInteger),
  };
}

const unary =
  (op: Op): Handler =>
  (machine) =>
    set(machine, 0, machine.builder.unary(op, get(machine, 0)));

const store: Handler = (machine, instruction) => {
  const [target] = instruction.operands;
  const value = get(machine, 0);
  if (target.kind === "register") set(machine, target.register - ST0, value);
  else machine.write(target, machine.builder.convert(Op.FConvert, value, floatType(target)));
  finish(machine, instruction);
};

/** Whether the function's loads and stores of the control word are all parts of casts, and can be left out. */
function onlyCasts({ usesFloatEnvironment, caution, fn }: X86Machine): boolean {
  return !(caution ? fn.hasFloatFlags : usesFloatEnvironment);
}

const storeInteger: Handler = (machine, instruction) => {
  const { builder, neighbours } = machine;
  const [target] = instruction.operands;
  const truncates =
    instruction.form.mnemonic === "fisttp" ||
    (onlyCasts(machine) && isBracketedStore(neighbours, neighbours.indexOf(instruction)));
  const value = truncates ? get(machine, 0) : builder.unary(Op.FNearest, get(machine, 0));
  machine.write(target, builder.convert(Op.FToS, value, integerType(target.size)));
  finish(machine, instruction);
};

const compare: Handler = (machine, instruction) => {
  const [left, right] = [get(machine, 0), readFloat(machine, instruction.operands[1])];
  if (instruction.form.mnemonic.startsWith("fcom")) signalIfUnordered(machine.builder, left, right);
  machine.flags = new FloatComparison(left, right);
  finish(machine, instruction);
};

const moveIf =
  (condition: Condition): Handler =>
  (machine, { operands }) =>
    set(
      machine,
      0,
      machine.builder.select(machine.test(condition), readFloat(machine, operands[1]), get(machine, 0)),
    );

export const X87: Handlers = {
  ...family("add", Op.FAdd),
  ...family("mul", Op.FMul),
  ...family("sub", Op.FSub),
  ...family("subr", Op.FSub, true),
  ...family("div", Op.FDiv),
  ...family("divr", Op.FDiv, true),
  fld: (machine, { operands }) => push(machine, readFloat(machine, operands[0])),
  fild: (machine, { operands }) => push(machine, readInteger(machine, operands[0])),
  fldz: (machine) => push(machine, machine.fn.constantBits(F80, 0n)),
  fld1: (machine) => push(machine, machine.fn.constantBits(F80, ONE)),
  fst: store,
  fstp: store,
  fist: storeInteger,
  fistp: storeInteger,
  fisttp: storeInteger,
  fchs: unary(Op.FNeg),
  fabs: unary(Op.FAbs),
  fsqrt: unary(Op.FSqrt),
  fcomi: compare,
  fcomip: compare,
  fucomi: compare,
  fucomip: compare,
  fcmovb: moveIf("b"),
  fcmove: moveIf("e"),
  fcmovbe: moveIf("be"),
  fcmovu: moveIf("p"),
  fcmovnb: moveIf("ae"),
  fcmovne: moveIf("ne"),
  fcmovnbe: moveIf("a"),
  fcmovnu: moveIf("np"),
  ffreep: finish,
  fxch(machine, { operands }) {
    const { registers } = machine.state;
    const [top, other] = [machine.floatRegister(0), machine.floatRegister(operands[1].register - ST0)];
    [registers[top], registers[other]] = [registers[other], registers[top]];
  },
  fnstcw(machine, instruction) {
    if (!onlyCasts(machine)) liftIntrinsic(machine, instruction);
    else machine.write(instruction.operands[0], machine.fn.constant(I16, DEFAULT_CONTROL_WORD));
  },
  fldcw(machine, instruction) {
    if (!onlyCasts(machine)) liftIntrinsic(machine, instruction);
  },
  fnstsw(machine, instruction) {
    if (machine.floatStatus === undefined) liftIntrinsic(machine, instruction);
    else machine.write(instruction.operands[0], machine.floatStatus);
    machine.floatStatus = undefined;
  },
};
