// What a linker adds for the symbols that objects use: stubs to call, slots to load from, and stand-in addresses for
// imported variables. All of it lies below `OBJECT_BASE`.
import type { Address } from "../../support/address.ts";
import type { Segment } from "../memory.ts";
import { MalformedError } from "../reader.ts";
import type { Fixup, ImportedPlace, Section } from "../tables.ts";
import type { ObjectSymbol, ObjectTarget, Relocation } from "./object-file.ts";
import { alignUp, OBJECT_BASE, PAGE_BYTES, type Placement } from "./placement.ts";
import { ADRP, LOW_12, type SlotKind, WORD_32 } from "./relocation-rules.ts";

const STUB_BYTES = 16;
/** Each has room for the two words of a thread-local variable. */
const SLOT_BYTES = 16;
/** A window stands for the bytes of an import around one offset. It reaches twice as far as the offsets that use it. */
const WINDOW_BYTES = 2048;
const WINDOW_STEP = WINDOW_BYTES / 2;
/** As far as an AArch64 call reaches. */
const MAX_LINKAGE_BYTES = 2 ** 27;

export const pageOf = (address: Address): Address => address - (address & (PAGE_BYTES - 1));

const STUB_WRITERS = {
  /** `jmp [slot]`, and padding. */
  x86_64(view: DataView, at: number, stub: Address, slot: Address) {
    for (let offset = 0; offset < STUB_BYTES; offset++) view.setUint8(at + offset, 0x90);
    view.setUint16(at, 0xff25);
    WORD_32.write(view, at + 2, slot - stub - 6);
  },
  /** `adrp x16, slot; ldr x17, [x16, slot]; add x16, x16, slot; br x17` */
  aarch64(view: DataView, at: number, stub: Address, slot: Address) {
    for (const [index, word] of [0x9000_0010, 0xf940_0211, 0x9100_0210, 0xd61f_0220].entries())
      view.setUint32(at + 4 * index, word, true);
    ADRP.write(view, at, pageOf(slot) - pageOf(stub));
    LOW_12[3].write(view, at + 4, slot);
    LOW_12[0].write(view, at + 8, slot);
  },
};

/** Numbers things in the order in which they are first asked for. */
class Numbering<Detail> {
  readonly entries: (readonly [ObjectSymbol | undefined, Detail])[] = [];
  private readonly numbers = new Map<ObjectSymbol | undefined, Map<Detail, number>>();

  of(symbol: ObjectSymbol | undefined, detail: Detail): number {
    const known = this.numbers.get(symbol) ?? new Map<Detail, number>();
    const number = known.get(detail) ?? this.entries.push([symbol, detail]) - 1;
    this.numbers.set(symbol, known.set(detail, number));
    return number;
  }
}

export class Linkage {
  /** By name. */
  readonly imports = new Map<string, ObjectSymbol>();
  /** What offsets in a PE image count from. Its headers would lie there. */
  readonly imageBase: Address;
  readonly slotsStart: Address;
  private readonly windowsStart: Address;
  private readonly stubsStart: Address;
  private readonly stubs = new Map<ObjectSymbol, number>();
  private readonly slots = new Numbering<SlotKind | "call">();
  private readonly windows = new Numbering<number>();

  /** Throws `MalformedError`. */
  constructor(
    private readonly placement: Placement,
    symbols: readonly ObjectSymbol[],
    relocations: readonly Relocation[],
  ) {
    const called = new Set(
      relocations.flatMap(({ rule, symbol }) => (rule.subject === "callee" ? symbol.name : [])),
    );
    for (const each of symbols) {
      const symbol = placement.resolve(each.slotOf ?? each);
      const { name, isDefined, marks } = symbol;
      if (isDefined || marks || name === "" || this.imports.has(name)) continue;
      const type = called.has(name) ? "function" : symbol.type === "none" ? "object" : symbol.type;
      this.imports.set(name, { ...symbol, type });
    }
    // The first pass only numbers what is needed, as the addresses depend on how much that is.
    this.imageBase = this.slotsStart = this.windowsStart = this.stubsStart = 0;
    for (const relocation of relocations) this.subjectOf(relocation);
    this.stubsStart = OBJECT_BASE - alignUp(STUB_BYTES * this.stubs.size, PAGE_BYTES);
    this.slotsStart = this.stubsStart - alignUp(SLOT_BYTES * this.slots.entries.length + 1, PAGE_BYTES);
    this.windowsStart = this.slotsStart - alignUp(WINDOW_BYTES * this.windows.entries.length, PAGE_BYTES);
    this.imageBase = this.windowsStart - PAGE_BYTES;
    if (OBJECT_BASE - this.imageBase > MAX_LINKAGE_BYTES) throw new MalformedError("it has too many imports");
  }

  /** The definition or the import that a use of a symbol stands for. */
  resolve(used: ObjectSymbol): ObjectSymbol {
    const symbol = this.placement.resolve(used);
    return (!symbol.isDefined && this.imports.get(symbol.name)) || symbol;
  }

  /** The value of a relocation's subject, with its addend. What lies in a dropped section counts from 0. */
  subjectOf({ symbol: used, rule: { subject }, addend }: Relocation): number {
    const symbol = this.resolve(used);
    if (subject === "size") return symbol.size + addend;
    if (subject === "links" || symbol.marks === "links") return this.slotsStart + addend;
    if (symbol.marks === "image") return this.imageBase + addend;
    if (subject === "own-module") return this.slotFor(undefined, "thread-module") + addend;
    if (subject !== "symbol" && subject !== "callee") return this.slotFor(symbol, subject) + addend;
    if (symbol.slotOf) return this.slotFor(this.resolve(symbol.slotOf), "pointer") + addend;
    if (symbol.type === "ifunc" || (symbol.type === "function" && !symbol.isDefined))
      return this.stubFor(symbol) + addend;
    if (symbol.isDefined || symbol.name === "") return (this.placement.addressOf(symbol) ?? 0) + addend;
    const step = Math.round(addend / WINDOW_STEP);
    const middle = this.windowsStart + WINDOW_BYTES * (this.windows.of(symbol, step) + 0.5);
    return middle + addend - step * WINDOW_STEP;
  }

  /** The place in an imported variable that a stand-in address is for. */
  importAt(address: Address): ImportedPlace | undefined {
    const offset = address - this.windowsStart;
    const [symbol, step = 0] = this.windows.entries[Math.floor(offset / WINDOW_BYTES)] ?? [];
    return symbol && { importName: symbol.name, offset: (offset % WINDOW_BYTES) + (step - 1) * WINDOW_STEP };
  }

  /** The pointer at `address`, to a resolved symbol. */
  pointerTo(symbol: ObjectSymbol, addend: number, address: Address): Fixup {
    const own = this.placement.addressOf(symbol);
    return {
      address,
      size: 8,
      kind: symbol.type === "ifunc" ? "chosen" : "pointer",
      target:
        own === undefined
          ? { importName: symbol.name, offset: addend }
          : { importName: undefined, address: own + addend },
      symbol: this.imports.get(symbol.name) === symbol ? symbol : undefined,
      slotFor: undefined,
    };
  }

  /** What the slots hold, by address. */
  get fixups(): Fixup[] {
    return this.slots.entries.flatMap(([symbol, kind], index): Fixup | Fixup[] => {
      const address = this.slotsStart + SLOT_BYTES * index;
      if (symbol === undefined)
        return { address, size: 8, kind: "thread-module", target: undefined, symbol, slotFor: undefined };
      const pointer = this.pointerTo(symbol, 0, address);
      if (kind === "pointer" || kind === "call")
        return { ...pointer, slotFor: kind === "call" ? kind : "address" };
      const offset = { ...pointer, address: address + 8, kind: "thread-offset" } as const;
      return [{ ...pointer, kind }, ...(kind === "thread-module" ? [offset] : [])];
    });
  }

  /** In address order. Those with bytes lie in `memory` as they do from `slotsStart` on. */
  get areas(): (Segment & Section)[] {
    const area = (address: Address, size: number, role: Section["role"], isFilled: boolean) => ({
      address,
      size,
      role,
      memorySize: size,
      offset: isFilled ? address - this.slotsStart : 0,
      fileSize: isFilled ? size : 0,
      alignment: SLOT_BYTES,
      isReadable: true,
      isWritable: !isFilled,
      isExecutable: role === "stubs",
    });
    return [
      area(this.windowsStart, WINDOW_BYTES * this.windows.entries.length, "loader", false),
      area(this.slotsStart, SLOT_BYTES * this.slots.entries.length, "links", true),
      area(this.stubsStart, STUB_BYTES * this.stubs.size, "stubs", true),
    ].filter(({ size }) => size > 0);
  }

  /** `memory` starts at `slotsStart`. */
  writeStubs(memory: DataView, architecture: ObjectTarget["architecture"]): void {
    for (const symbol of this.stubs.keys()) {
      const stub = this.stubFor(symbol);
      STUB_WRITERS[architecture](memory, stub - this.slotsStart, stub, this.slotFor(symbol, "call"));
    }
  }

  private slotFor(symbol: ObjectSymbol | undefined, kind: SlotKind | "call"): Address {
    return this.slotsStart + SLOT_BYTES * this.slots.of(symbol, kind);
  }

  private stubFor(symbol: ObjectSymbol): Address {
    const number = this.stubs.get(symbol) ?? this.stubs.size;
    this.stubs.set(symbol, number);
    this.slotFor(symbol, "call");
    return this.stubsStart + STUB_BYTES * number;
  }
}
