/** The marks by which code shows that it works on an object of the standard library. */
import { baseOf, distanceBetween, offsetOf } from "../../ir/analysis/addresses.ts";
import { type Block, instructionsIn } from "../../ir/block.ts";
import { isAddressLeaf, isTest, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { type ClassKind, type Initial, LIBRARY_CLASSES } from "./classes.ts";
import type { StandardLibrary } from "./library.ts";

/** An object lies `offset` bytes from an address that the code uses. */
export interface Mark {
  readonly kind: ClassKind;
  readonly address: Value;
  readonly offset: number;
  /** The phi or select that gives a string's text, which may be the string's own address. */
  readonly text?: Value | undefined;
}

/** Both counts of libstdc++'s `shared_ptr` at 1, which it tests as one word. */
const SOLE_OWNER = 0x1_0000_0001;

export function findMarks(blocks: readonly Block[], library: StandardLibrary): Mark[] {
  return new MarkFinder(instructionsIn(blocks), library).run();
}

/** The load that a test compares with a constant, perhaps after masking it or changing its width. */
export function loadUnder({ op, operands }: Value): Value | undefined {
  if (!isTest(op) || operands[1].op !== Op.Const) return undefined;
  let [value] = operands;
  while (value.op === Op.And || (value.op >= Op.ZExt && value.op <= Op.Trunc)) [value] = value.operands;
  return value.op === Op.Load ? value : undefined;
}

/** `fact` about the bytes at `shift` from an address, as text that is equal for equal places. */
function keyOf(address: Value, shift: number, fact: string): string {
  const { op, payload, imm } = address;
  return isAddressLeaf(op)
    ? `${op} ${payload} ${imm + shift} ${fact}`
    : `${baseOf(address).id} ${offsetOf(address) + shift} ${fact}`;
}

/** How far apart two loads read. */
const gapBetween = (first: Value, second: Value): number | undefined =>
  first.op === Op.Load && second.op === Op.Load && first.type.size === 8 && second.type.size === 8
    ? distanceBetween(first.operands[0], second.operands[0])
    : undefined;

class MarkFinder {
  private readonly marks: Mark[] = [];
  /** What the function does at each place, in any order. */
  private readonly facts = new Set<string>();
  /** Each store, or half of a wide one, that may be the first of a class's `empty` stores. */
  private readonly stores: { address: Value; shift: number; fact: string }[] = [];

  constructor(
    private readonly code: readonly Value[],
    private readonly library: StandardLibrary,
  ) {}

  run(): Mark[] {
    for (const value of this.code) this.note(value);
    for (const { kind, empty } of LIBRARY_CLASSES[this.library]) {
      if (empty === undefined) continue;
      const first = factOf(empty[0]);
      for (const { address, shift, fact } of this.stores)
        if (fact === first && this.isEmptied(address, shift - empty[0][0], empty))
          this.mark(kind, address, shift - empty[0][0]);
    }
    for (const value of this.code) {
      this.markVector(value);
      this.markSharedPointer(value);
      if (this.library === "libstdc++") this.markGnuString(value);
      else this.markShortString(value);
      if (this.library === "microsoft") this.markHead(value);
    }
    return this.marks;
  }

  private mark(kind: ClassKind, address: Value, offset = 0, text?: Value): void {
    this.marks.push({ kind, address, offset, text });
  }

  private has(address: Value, shift: number, fact: string): boolean {
    return this.facts.has(keyOf(address, shift, fact));
  }

  private isEmptied(address: Value, shift: number, stores: readonly Initial[]): boolean {
    return stores.every((store) => this.has(address, shift + store[0], factOf(store)));
  }

  private note(value: Value): void {
    const { op, operands } = value;
    const [first, second] = operands;
    const add = (address: Value, fact: string) => this.facts.add(keyOf(address, 0, fact));
    if (op === Op.Store) {
      this.noteStore(first, 0, second);
      if (baseOf(first).op === Op.Load) add(baseOf(first).operands[0], "is written through");
    } else if (op === Op.AtomicAdd && second.is(-1)) add(first, `counts down ${value.type.size}`);
    else if (op === Op.Sub && gapBetween(second, first) === 8)
      add(second.operands[0], "is taken from the next");
    else if (op === Op.Add && first.op === Op.Load && second.is(1)) add(first.operands[0], "gets 1 added");
    else if (op === Op.Call)
      for (const operand of operands) {
        if (operand.op === Op.Load) add(operand.operands[0], "is passed");
        if (first.op === Op.Import && first.name.includes("__release_weak")) add(operand, "is released");
      }
    const tested = loadUnder(value);
    if (tested) add(tested.operands[0], `${tested.type.size} tested with ${second.imm}`);
  }

  private noteStore(address: Value, shift: number, stored: Value): void {
    const { size } = stored.type;
    if (stored.op === Op.Concat) {
      for (const half of [0, 1])
        this.noteStore(address, shift + (half * size) / 2, stored.operands[1 - half]);
      return;
    }
    const add = (at: number, fact: string): void => {
      this.facts.add(keyOf(address, at, fact));
      this.stores.push({ address, shift: at, fact });
    };
    this.facts.add(keyOf(address, shift, `gets ${size} bytes`));
    const distance = size === 8 ? distanceBetween(address, stored) : undefined;
    if (distance !== undefined) add(shift, factOf([0, { self: distance - shift }]));
    if (stored.op === Op.Const)
      for (let at = 0; at < size; at += 8)
        add(shift + at, factOf([0, Number(BigInt.asUintN(64, stored.bits >> BigInt(8 * at)))]));
  }

  /** Its capacity is its third word less its first. To append, it compares the last two, and writes through the second. */
  private markVector({ op, operands: [first, second] }: Value): void {
    if (op === Op.Sub && gapBetween(second, first) === 16) {
      const [start] = second.operands;
      if (this.has(start, 0, "is taken from the next") || this.has(start, 0, "is passed"))
        this.mark("vector", start);
    } else if (op >= Op.Eq && op <= Op.UGe && Math.abs(gapBetween(first, second) ?? 0) === 8) {
      const [finish] = (gapBetween(first, second) === 8 ? first : second).operands;
      if (this.has(finish, 0, "is written through") && this.has(finish, 0, "gets 8 bytes"))
        this.mark("vector", finish, -8);
    }
  }

  /** The counts lie behind the second word. */
  private markSharedPointer(load: Value): void {
    if (load.op !== Op.Load || load.type.size !== 8) return;
    const isReleased =
      this.library === "libstdc++"
        ? this.has(load, 8, `8 tested with ${SOLE_OWNER}`)
        : this.has(load, 8, "counts down 8") && this.has(load, 0, "is released");
    if (isReleased || (this.has(load, 8, "counts down 4") && this.has(load, 12, "counts down 4")))
      this.mark("shared_ptr", load.operands[0], -8);
  }

  /** A short one points into itself. So do other small buffers, but they are neither terminated nor freed with one byte more. */
  private markGnuString({ op, operands }: Value): void {
    const [first, second] = operands;
    if (op === Op.Store && distanceBetween(first, second) === 16) {
      if (this.has(first, 8, "gets 8 bytes") && this.has(first, 16, "gets 1 bytes"))
        this.mark("string", first);
    } else if (op === Op.Eq || op === Op.Ne)
      for (const [data, buffer] of [operands, [second, first]]) {
        const [string] = data.operands;
        if (data.op !== Op.Load || distanceBetween(string, buffer) !== 16) continue;
        if (this.has(string, 16, "gets 1 added") || this.has(string, 0, "is passed"))
          this.mark("string", string);
      }
  }

  /** In the other libraries, code chooses between a pointer that the string holds and one into it. */
  private markShortString(choice: Value): void {
    const { op, operands } = choice;
    if (op !== Op.Phi && op !== Op.Select) return;
    const [data, buffer] = this.library === "libc++" ? [16, 1] : [0, 0];
    for (const load of operands.filter((each) => each.op === Op.Load)) {
      const [address] = load.operands;
      if (!operands.some((other) => distanceBetween(address, other) === buffer - data)) continue;
      const isTested = (offset: number, size: number, ...numbers: number[]) =>
        numbers.some((number) => this.has(address, offset - data, `${size} tested with ${number}`));
      if (this.library !== "microsoft") {
        if (isTested(this.library === "apple" ? 23 : 0, 1, 0, -1))
          this.mark("string", address, -data, choice);
      } else if (isTested(24, 8, 15, 16)) this.mark("string", address, 0, choice);
      else if (isTested(24, 8, 7, 8)) this.mark("wstring", address, 0, choice);
    }
  }

  private markHead({ op, operands: [address, head] }: Value): void {
    if (op !== Op.Store || head.op !== Op.Call || baseOf(address) === head) return;
    const found = LIBRARY_CLASSES[this.library].find(
      ({ emptyHead }) => emptyHead && this.isEmptied(head, 0, emptyHead),
    );
    if (found) this.mark(found.kind, address);
  }
}

const factOf = ([offset, stored]: Initial): string =>
  typeof stored === "number" ? `gets ${stored}` : `points ${stored.self - offset} on`;
