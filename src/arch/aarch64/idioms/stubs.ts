// The code that linkers put between a call and its callee: PLT entries, Mach-O stubs and veneers. All of it computes a
// destination in x16 and x17, and jumps there.
import type { Image } from "../../../binary/image.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import { type Address, toAddress } from "../../../support/address.ts";
import type { Decoder } from "../decoding/decoder.ts";
import type { Operand } from "../decoding/instruction.ts";
import { X16, X17 } from "../registers.ts";

const MAX_LENGTH = 8;

export interface Stub {
  /** Where it goes or, if `isSlot`, where that is stored. */
  readonly address: Address;
  readonly isSlot: boolean;
  readonly end: Address;
}

export function readStub(decoder: Decoder, image: Image, start: Address): Stub | undefined {
  const values = new Map<number, Omit<Stub, "end">>();
  const numberIn = ({ kind, register, value, modifier }: Operand) => {
    const base = register === NO_REGISTER ? undefined : values.get(register);
    if (kind !== "register" && register === NO_REGISTER) return value;
    return base === undefined || base.isSlot || modifier !== "" ? Number.NaN : base.address + value;
  };
  for (
    let [at, count] = [decoder.decode(start), 0];
    at && count < MAX_LENGTH;
    at = decoder.decode(at.next), count++
  ) {
    const { mnemonic, flow, operands, next } = at;
    const [target, first, second] = operands;
    // A `nop` that comes first is padding, unless it is what the linker has left of an `adrp`.
    if (mnemonic === "nop" && count === 0 && !decoder.decode(next)?.memory?.size) return undefined;
    if (mnemonic === "bti" || mnemonic === "nop" || mnemonic.endsWith("1716")) continue;
    if (target?.register !== X16 && target?.register !== X17) return undefined;
    const known = values.get(target.register);
    if (flow === "indirect-jump")
      return known && !Number.isNaN(known.address) ? { ...known, end: next } : undefined;
    if (mnemonic === "adr" || mnemonic === "adrp" || mnemonic === "add")
      values.set(target.register, {
        address: numberIn(first) + (second ? numberIn(second) : 0),
        isSlot: false,
      });
    else if (mnemonic === "ldr" && first.update === "") {
      const address = numberIn(first);
      const literal =
        first.isFixed && decoder.wordAt(address) !== undefined ? image.readConstant(address, 8) : undefined;
      values.set(target.register, {
        address: literal === undefined ? address : toAddress(literal),
        isSlot: literal === undefined,
      });
    } else return undefined;
  }
  return undefined;
}
