// The variables that the debug info places in a function's stack frame.
import { Operation } from "./constants.ts";
import type { Entries, Entry } from "./entries.ts";
import type { EntryId } from "./entry-table.ts";

export interface DebugLocal {
  readonly name: string;
  /** From the stack pointer on entry. */
  readonly offset: number;
  /** Its `variable` shape, or `NO_DEFINITION`. */
  shape: number;
}

/**
 * How far each frame base lies from the stack pointer on entry, on x86-64. clang's other base, `rsp`,
 * is at a distance that the entry does not give.
 */
const BASE_OFFSETS = new Map<number, number>([
  [Operation.callFrameCfa, 8],
  [Operation.reg6, -8],
]);

/** Collects locals by the entry of their function. Those of inlined calls count as the caller's. */
export class LocalReader {
  private readonly byFunction = new Map<EntryId, DebugLocal[]>();
  private readonly baseOffsets = new Map<EntryId, number>();

  constructor(
    private readonly entries: Entries,
    private readonly shapeOf: (chain: readonly Entry[]) => number,
  ) {}

  /** The list that the function's locals will be added to. */
  open({ id, frameBase }: Entry): DebugLocal[] {
    const locals: DebugLocal[] = [];
    const baseOffset = BASE_OFFSETS.get(frameBase);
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
