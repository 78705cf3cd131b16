// Intrinsics whose operands are fixed registers. Their order is stated here, since others give them meaning.
import { I32, I64, type IRType } from "../../../ir/types.ts";
import { UNDEFINED } from "../../../machine/registers/content.ts";
import { R8, R9, R10, R11, RAX, RBX, RCX, RDI, RDX, RSI } from "../flow/registers.ts";
import type { Handler, Handlers } from "../machine.ts";

const intrinsic =
  (
    type: IRType,
    inputs: readonly number[],
    outputs: readonly number[],
    clobbered: readonly number[] = [],
  ): Handler =>
  (machine, { form }) => {
    const { builder } = machine;
    const values = inputs.map((register) => machine.get(register, type));
    const call = builder.intrinsic(
      form.mnemonic,
      values,
      outputs.map(() => type),
    );
    for (const [index, register] of outputs.entries()) machine.set(register, builder.result(call, index));
    for (const register of clobbered) machine.state.registers[register] = UNDEFINED;
  };

export const SYSTEM: Handlers = {
  cpuid: intrinsic(I32, [RAX, RCX], [RAX, RBX, RCX, RDX]),
  xgetbv: intrinsic(I32, [RCX], [RAX, RDX]),
  rdtsc: intrinsic(I32, [], [RAX, RDX]),
  syscall: intrinsic(I64, [RAX, RDI, RSI, RDX, R10, R8, R9], [RAX], [RCX, R11]),
};
