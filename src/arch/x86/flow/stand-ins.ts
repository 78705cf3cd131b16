// Plain instructions that take the place of idioms.
import { WORD } from "../../../abi/x64.ts";
import type { Address } from "../../../support/address.ts";
import { present } from "../../../support/errors.ts";
import { Decoder } from "./decoder.ts";
import { Instruction } from "./instruction.ts";
import { Operand } from "./operand.ts";
import { CANARY_OFFSET, FS } from "./registers.ts";

const ENCODINGS = {
  nothing: [0x90],
  lea: [0x48, 0x8d, 0x05, 0, 0, 0, 0],
  subtractConstant: [0x48, 0x81, 0xec, 0, 0, 0, 0],
  call: [0xe8, 0, 0, 0, 0],
  jump: [0xe9, 0, 0, 0, 0],
  callThrough: [0xff, 0x15, 0, 0, 0, 0],
  jumpThrough: [0xff, 0x25, 0, 0, 0, 0],
};
type Encoding = keyof typeof ENCODINGS;
const samples = new Map<Encoding, Instruction>();

/** The stack canary, where the C library keeps it. */
export const CANARY = Object.assign(new Operand("memory", WORD), { segment: FS, value: CANARY_OFFSET });

export function formOf(encoding: Encoding): Instruction["form"] {
  const bytes = Uint8Array.from(ENCODINGS[encoding]);
  const sample = samples.get(encoding) ?? present(new Decoder([{ address: 0, bytes }]).decode(0));
  samples.set(encoding, sample);
  return sample.form;
}

export function memoryAt(address: Address, size: number): Operand {
  return Object.assign(new Operand("memory", size), { value: address, isRipRelative: true });
}

export function replace(
  original: Instruction,
  form: Instruction["form"],
  operands: readonly Operand[],
): Instruction {
  const { address, next, prefixes, mask } = original;
  return Object.assign(new Instruction(address, next, form, operands), { prefixes, mask });
}

/** In the place of `original`, a direct call, jump or branch of this form. */
export function transferTo(
  original: Instruction,
  form: Instruction["form"],
  destination: Address,
): Instruction {
  const operand = Object.assign(new Operand("branch", WORD), { value: destination });
  return Object.assign(replace(original, form, [operand]), { destination });
}

export const standIn = (instruction: Instruction, standsFor: string) =>
  Object.assign(instruction, { standsFor });
export const nothing = (original: Instruction) => standIn(replace(original, formOf("nothing"), []), "nop");
