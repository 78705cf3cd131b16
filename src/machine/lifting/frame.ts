// What lifting learns of a function's fixed frame: how far it reaches, and which slots no pointer does.
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Address } from "../../support/address.ts";

/** A function that saves this many words has used up the registers that calls preserve. */
const CROWDED_SAVES = 7;

export class FrameFacts {
  /** The frame offset that each constant growth of the stack reached, by its instruction. */
  readonly growths = new Map<Address, number>();
  /** The bottom of the registers saved just below the return address. */
  lowestSaved = 0;
  /** Whether the prologue points the frame pointer at its saved value. */
  hasFramePointer = false;
  canarySlot: number | undefined = undefined;
  /** Where the link register is saved. */
  returnAddressSlot: number | undefined = undefined;
  /** Where a variadic function kept its registers, before those saves were removed. */
  saveArea: number | undefined = undefined;
  /** The top of the arguments that were pushed for calls. */
  pushedEnd = Number.NEGATIVE_INFINITY;
  /** Just below the saved registers, a push of any register makes room for locals. */
  lowestPushed = 0;
  /** Where the room ends that the deepest call leaves to its callee, if the convention has such. */
  shadowEnd: number | undefined;
  /** Whether it keeps values above the return address, as Go does with its register arguments. */
  ownsCallersRoom = false;
  alignment: number;

  /** `top` is the frame offset of the caller's stack pointer, just above any return address. */
  constructor(
    readonly top: number,
    readonly stackAlignment: number,
  ) {
    this.alignment = stackAlignment;
  }

  get isRealigned(): boolean {
    return this.alignment > this.stackAlignment;
  }

  /** Fills in `fn.frame`, once all of the function's code is known. */
  describe(fn: IRFunction, argumentBytes: number): void {
    let low = Math.min(this.lowestSaved, this.lowestPushed);
    let high = this.top + argumentBytes;
    let lowestEscape = 0;
    let lowestAbove = Number.POSITIVE_INFINITY;
    let highestEscape = Number.NEGATIVE_INFINITY;
    for (const reached of this.growths.values()) low = Math.min(low, reached);
    for (const block of fn.blocks)
      for (let value = block.first; value !== null; value = value.next)
        for (let index = 0; index < value.operands.length; index++) {
          const { op, imm } = value.operands[index];
          if (op !== Op.Frame) continue;
          const isAccess = index === 0 && (value.op === Op.Load || value.op === Op.Store);
          const accessed = value.op === Op.Store ? value.operands[1] : value;
          low = Math.min(low, imm);
          high = Math.max(high, imm + (isAccess ? accessed.type.size : 0));
          if (!isAccess && imm > 0) lowestAbove = Math.min(lowestAbove, imm);
          if (isAccess || imm > 0) continue;
          lowestEscape = Math.min(lowestEscape, imm);
          highestEscape = Math.max(highestEscape, imm);
        }

    // No object spans the canary or the save area, so what lies above is reached only by its own addresses.
    const { canarySlot, saveArea } = this;
    const pushedEnd = Math.max(this.pushedEnd, this.shadowEnd ?? this.pushedEnd);
    let bottom = this.lowestSaved;
    for (const barrier of [canarySlot, saveArea])
      if (barrier !== undefined && barrier >= Math.max(low, highestEscape))
        bottom = Math.min(bottom, barrier);
    const ceiling = this.ownsCallersRoom ? Math.max(this.top, Math.min(high, lowestAbove)) : this.top;
    const privateSlots = [{ offset: bottom, size: ceiling - bottom }];
    if (pushedEnd > low && pushedEnd <= Math.min(lowestEscape, privateSlots[0].offset))
      privateSlots.unshift({ offset: low, size: pushedEnd - low });
    const { frame } = fn;
    // With a link register, a frame may be empty, and yet the code may take the address of its top.
    const size = high - low || (highestEscape === 0 ? this.stackAlignment : 0);
    frame.objects = size > 0 ? [{ offset: low, size }] : [];
    frame.privateSlots = privateSlots.filter((slot) => slot.size > 0);
    frame.alignment = this.alignment;
    frame.alignedOffset = this.top;
    frame.isCrowded = this.top - this.lowestSaved >= CROWDED_SAVES * fn.addressType.size;
  }
}
