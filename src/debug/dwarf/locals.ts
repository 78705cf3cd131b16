// The variables that the debug info places in a function's stack frame.
import type { DebugAbi } from "../../abi/debug-abi.ts";
import type { DebugLocal } from "../debug-info.ts";
import { Operation } from "./constants.ts";
import type { Entries, Entry } from "./entries.ts";
import type { EntryId } from "./entry-table.ts";

/** How far a frame base, which is one operation, lies from the stack pointer on entry, if that is known. */
function offsetOfBase(frameBase: number, abi: DebugAbi | undefined): number | undefined {
  return frameBase === Operation.callFrameCfa
    ? abi?.frameAddressOffset
    : abi?.baseRegisterOffsets.get(frameBase - Operation.reg0);
}

/** Collects locals by the entry of their function. Those of inlined calls count as the caller's. */
export class LocalReader {
  private readonly byFunction = new Map<EntryId, DebugLocal[]>();
  private readonly baseOffsets = new Map<EntryId, number>();

  constructor(
    private readonly entries: Entries,
    private readonly abi: DebugAbi | undefined,
    private readonly shapeOf: (chain: readonly Entry[]) => number,
  ) {}

  /** The list that the function's locals will be added to. */
  open({ id, frameBase }: Entry): DebugLocal[] {
    const locals: DebugLocal[] = [];
    const baseOffset = offsetOfBase(frameBase, this.abi);
    if (baseOffset !== undefined) {
      this.byFunction.set(id, locals);
      this.baseOffsets.set(id, baseOffset);
    }
    return locals;
  }

  include(entry: Entry, frameOffset: number): void {
    const owner = this.entries.parent(entry.id);
    const locals = this.byFunction.get(owner);
    if (locals === undefined || !Number.isSafeInteger(frameOffset)) return;
    const chain = this.entries.withOrigins(entry);
    const name = chain.find((each) => each.name)?.name ?? "";
    locals.push({
      name,
      offset: frameOffset + (this.baseOffsets.get(owner) ?? 0),
      shape: this.shapeOf(chain),
    });
  }
}
