// System calls, system registers and barriers.
import { Op } from "../../../ir/opcodes.ts";
import { I64 } from "../../../ir/types.ts";
import { CANARY } from "../../../machine/lifting/stack.ts";
import type { Flag } from "../../../machine/lifting/status-flags.ts";
import { fromValues } from "../../../machine/registers/content.ts";
import { FLAG_BITS, flagsFrom } from "../flags.ts";
import type { Handlers } from "../machine.ts";
import { REGISTER_FILE, X0, X16 } from "../registers.ts";
import { fence } from "./atomics.ts";
import { shiftBy } from "./bits.ts";
import { liftIntrinsic } from "./intrinsic.ts";

/** Where the flags lie in the register `nzcv`. */
const FLAGS_SHIFT = 28;
/** Darwin's system calls have this immediate, and their number in x16. */
const DARWIN_CALL = 0x80;

/** Programs behave the same with their pointers unsigned, as they do on a processor that cannot sign them. */
export const WITHOUT_EFFECT = /^(nop|hint|bti|yield|csdb|clrex|prfu?m|xpac.*|(pac|aut)[id].*)$/;

/** No real instructions: an idiom is read as one of these. */
export const LOAD_CANARY = ".canary";
export const LOAD_THREAD_POINTER = ".thread";

export const SYSTEM: Handlers = {
  [LOAD_CANARY]: (machine, { operands: [target] }) => machine.setContent(target, CANARY),
  [LOAD_THREAD_POINTER]: (machine, { operands: [target] }) =>
    machine.write(target, machine.builder.intrinsic("thread_pointer", [], [I64])),
  dmb: fence,
  svc(machine, { operands: [{ value }] }) {
    const { systemCallNumber, systemCallArguments } = REGISTER_FILE;
    const registers = [value === DARWIN_CALL ? X16 : systemCallNumber, ...systemCallArguments];
    const inputs = registers.map((register) => machine.get(register, I64));
    machine.set(X0, machine.builder.intrinsic("syscall", inputs, [I64]));
  },
  mrs(machine, instruction) {
    const { builder } = machine;
    const [target, { name }] = instruction.operands;
    if (name === "tpidr_el0") {
      machine.threadPointer ??= fromValues([machine.addresses.threadPointer()]);
      machine.setContent(target, machine.threadPointer);
    } else if (name === "nzcv") {
      const bits = Object.entries(FLAG_BITS).map(([flag, bit]) => {
        const isSet = builder.convert(Op.ZExt, machine.test(flag === "b" ? "ae" : (flag as Flag)), I64);
        return shiftBy(builder, Op.Shl, isSet, FLAGS_SHIFT + Math.log2(bit));
      });
      machine.write(
        target,
        bits.reduce((all, bit) => builder.binary(Op.Or, all, bit)),
      );
    } else liftIntrinsic(machine, instruction);
  },
  msr(machine, instruction) {
    const [{ name }, source] = instruction.operands;
    if (name !== "nzcv") liftIntrinsic(machine, instruction);
    else machine.flags = flagsFrom(shiftBy(machine.builder, Op.LShr, machine.read(source), FLAGS_SHIFT));
  },
};
