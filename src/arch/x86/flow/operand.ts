import { iced } from "./iced.ts";
import { ES, K0, MM0, NO_REGISTER, RAX, RSP, ST0, SYSTEM_REGISTER, XMM0 } from "./registers.ts";

export type OperandKind = "register" | "memory" | "immediate" | "branch";

/** An operand. All kinds share one shape, so that code which reads operands stays monomorphic. */
export class Operand {
  readonly kind: OperandKind;
  /** The bytes read or written. An immediate has the size that it is extended to; `lea`'s address has 0. */
  readonly size: number;
  /** The register, or a memory operand's base. */
  register = NO_REGISTER;
  /** Whether it is ah, ch, dh or bh. */
  isHighByte = false;
  index = NO_REGISTER;
  /** For a gather, the size of the vector of indices. */
  indexSize = 0;
  scale = 1;
  /**
   * An immediate, sign-extended from its size; a branch's destination; or a displacement. A displacement
   * from rip is already resolved to the address, and has no base.
   */
  value = 0;
  /** The exact signed value of a full 64-bit immediate or displacement, which `value` may round. */
  wideValue: bigint | undefined = undefined;
  isRipRelative = false;
  /** FS or GS where one applies. */
  segment = NO_REGISTER;
  /** Whether the address is computed in 32 bits. */
  isNarrowAddress = false;

  constructor(kind: OperandKind, size: number) {
    this.kind = kind;
    this.size = size;
  }
}

/** The shared operand for each of iced's registers, by iced's number. */
export function registerOperands(): Operand[] {
  const { Register, RegisterExt } = iced();
  const operands = Array.from({ length: 256 }, () => new Operand("register", 8));
  for (const operand of operands) operand.register = SYSTEM_REGISTER;
  const define = (first: number, count: number, register: number, isHighByte = false) => {
    for (let index = 0; index < count; index++) {
      const operand = new Operand("register", RegisterExt.size(first + index));
      operand.register = register + index;
      operand.isHighByte = isHighByte;
      operands[first + index] = operand;
    }
  };
  define(Register.None, 1, NO_REGISTER);
  define(Register.EIP, 1, NO_REGISTER);
  define(Register.RIP, 1, NO_REGISTER);
  define(Register.AL, 4, RAX);
  define(Register.AH, 4, RAX, true);
  define(Register.SPL, 12, RSP);
  for (const first of [Register.AX, Register.EAX, Register.RAX]) define(first, 16, RAX);
  for (const first of [Register.XMM0, Register.YMM0, Register.ZMM0]) define(first, 32, XMM0);
  define(Register.ST0, 8, ST0);
  define(Register.K0, 8, K0);
  define(Register.MM0, 8, MM0);
  define(Register.ES, 6, ES);
  return operands;
}
