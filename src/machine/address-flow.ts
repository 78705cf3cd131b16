// Follows addresses that code builds in several instructions, from a base and an offset: the GOT and a distance from
// it, or a page and a place in it. What each instruction moves and adds comes from its `Meaning`.
import type { CallingConvention } from "../abi/calling-convention.ts";
import type { CodeLinks } from "../binary/code-links.ts";
import { Op } from "../ir/opcodes.ts";
import type { Address } from "../support/address.ts";
import { present } from "../support/errors.ts";
import { type Architecture, isCall, type MachineInstruction } from "./architecture.ts";
import { join, type Known, KnownValues, STRAY } from "./known-values.ts";
import { baseOf, type MachineExpression } from "./meaning/expression.ts";
import { NO_REGISTER } from "./register-file.ts";

/** A stack pointer that has been aligned, or moved by an unknown amount, starts a numbering this far from the others. */
const STACK_SPACING = 2 ** 32;
const NO_VARIABLE: readonly Known["kind"][] = ["base", "page", "label", "offset"];

/** An architecture's part in following addresses. It is asked only of functions in which something `holdsOffset`. */
export interface AddressIdioms {
  /** If `flow` knows the address that an instruction computes or uses, one that does the same and spells it out. */
  plainFormOf(instruction: MachineInstruction, flow: AddressFlow): MachineInstruction | undefined;
  /** In the place of an instruction that takes a label's address, one that takes another. */
  retake(instruction: MachineInstruction, address: Address): MachineInstruction;
}

interface Label {
  readonly instruction: MachineInstruction;
  readonly address: Address;
}

/** What is known just before the instruction that is being followed. */
export class AddressFlow {
  readonly unresolved = new Set<Address>();
  /** For each instruction that was reached, the one to take its place, if any. */
  private readonly plain = new Map<Address, MachineInstruction | undefined>();
  private readonly stackNumberings = new Map<Address, number>();
  private readonly labels = new Map<Address, Label>();
  /** The instructions that add an offset to a label, which gives the base. */
  private readonly anchors = new Map<Address, { readonly label: Label; readonly base: Address }>();
  private values = new KnownValues();
  private at: Address = 0;

  constructor(
    private readonly architecture: Architecture,
    private readonly convention: CallingConvention,
    private readonly links: CodeLinks,
    private readonly isNeverTaken: (value: Known) => boolean,
  ) {}

  step(original: MachineInstruction, values: KnownValues): void {
    this.values = values;
    this.at = original.address;
    this.unresolved.delete(this.at);
    this.anchors.delete(this.at);
    const plain = this.architecture.addressIdioms.plainFormOf(original, this);
    this.plain.set(this.at, plain);
    if (!isCall(original) || original.parts !== undefined) this.execute(plain ?? original);
    if (isCall(original)) {
      // Compilers keep values in any other register across a call that they know to leave it alone.
      for (const [index, register] of this.convention.integerResults.entries())
        if (index === 0 || this.get(register)?.kind !== "base") values.set(register, undefined);
    }
  }

  /** Gives the replacements. A label may be spilled, and has no address in the C, so its base takes its place. */
  finish(): ReadonlyMap<Address, MachineInstruction | undefined> {
    for (const { label, base } of this.anchors.values())
      this.plain.set(
        label.instruction.address,
        this.architecture.addressIdioms.retake(label.instruction, base),
      );
    return this.plain;
  }

  get(register: number): Known | undefined {
    return this.values.registers.get(register);
  }

  /** The place in the stack at a displacement from a register, if that points there. */
  placeAt(register: number, displacement: number): Known | undefined {
    const base = this.get(register);
    return base?.kind === "stack" ? { kind: "stack", value: base.value + displacement } : undefined;
  }

  /** The word at a place in the stack, or in a slot of the GOT. */
  load(from: Known | undefined): Known | undefined {
    if (from?.kind === "stack") return this.values.slots.get(from.value);
    const isSlot = from?.kind === "address" && this.links.isLinkSlot(from.value);
    return isSlot ? { kind: "pointer", value: from.value } : undefined;
  }

  /** A variable may change through a pointer, so a slot is followed only if it holds what no variable can. */
  store(place: Known | undefined, size: number, value: Known | undefined): void {
    if (place?.kind !== "stack") return;
    this.values.forgetSlots(place.value, size, this.convention.wordSize);
    if (value !== undefined && (NO_VARIABLE.includes(value.kind) || this.isNeverTaken(value)))
      this.values.slots.set(place.value, value);
  }

  /** What it gives to take a fixed address. */
  private take(address: Address): Known {
    const { at, links } = this;
    if (this.findsBase || links.startsLinkTable(address)) return { kind: "base", value: address };
    if (this.plain.get(at) !== undefined || !links.isCode(address))
      return { kind: "address", value: address };
    this.labels.set(at, { instruction: present(this.architecture.decode(at)), address });
    return { kind: "label", value: at };
  }

  /** Whether the instruction's `sum` was that of a label and an offset. */
  get findsBase(): boolean {
    return this.anchors.has(this.at);
  }

  /** The one address that a base or a label, an offset, and a constant add up to. */
  sum(left: Known | undefined, right: Known | undefined, more = 0): Address | undefined {
    const [start, offset] = left?.kind === "offset" ? [right, left] : [left, right];
    if (offset?.kind !== "offset") return undefined;
    if (start?.kind === "label" && offset.values.length === 1) {
      const label = present(this.labels.get(start.value));
      const base = label.address + offset.values[0] + more;
      this.anchors.set(this.at, { label, base });
      return base;
    }
    if (start?.kind !== "base") return undefined;
    const sums = offset.values.map((value) => start.value + value + more);
    if (sums.length === 1) return sums[0];
    // Data keeps its distances in the C, but code and the GOT do not.
    if (sums.some((sum) => this.links.isCode(sum) || this.links.isLinkSlot(sum)))
      this.unresolved.add(this.at);
    return undefined;
  }

  /** Notes a sum that no instruction can spell out. */
  cannotSpell(sum: Address): void {
    if (this.links.isCode(sum)) this.unresolved.add(this.at);
  }

  /** A sum that has no one address. Code lies below the GOT: a positive offset may be a plain address. */
  private strayFrom(...parts: (Known | undefined)[]): Known | undefined {
    const isPart = (part: Known | undefined) =>
      part?.kind === "base" || (part?.kind === "offset" && part.values.every((value) => value < 0));
    return parts.some(isPart) ? STRAY : undefined;
  }

  /** Where a call or a jump through a register goes: to a fixed address, or through the slot at one. */
  destinationIn(register: number): { readonly address: Address; readonly isSlot: boolean } | undefined {
    const known = this.get(register);
    if (known?.kind === "stray") this.unresolved.add(this.at);
    const isFixed =
      known?.kind === "pointer" || (known?.kind === "address" && this.links.isCode(known.value));
    return isFixed ? { address: known.value, isSlot: known.kind === "pointer" } : undefined;
  }

  private execute(instruction: MachineInstruction): void {
    const { architecture, values, stackNumberings } = this;
    const { stackPointer } = architecture.registerFile;
    const meaning = architecture.meaningOf(instruction);
    if (!meaning.movesStack && !this.mayInvolveAddress(instruction)) {
      for (const register of meaning.written(instruction)) values.set(register, undefined);
      return;
    }
    const newStack = meaning.newStack(instruction);
    if (newStack !== undefined) values.set(stackPointer, this.evaluate(newStack));
    const written = meaning.written(instruction);
    const results = written.map((register) => this.evaluate(meaning.resultIn(instruction, register)));
    for (const { address, size, value } of meaning.stores(instruction))
      this.store(this.placeOf(address), size, this.evaluate(value));
    for (const [index, register] of written.entries()) values.set(register, results[index]);
    if (!meaning.movesStack) return;
    const top = this.placeAt(stackPointer, meaning.stackChange(instruction));
    if (top === undefined && !stackNumberings.has(this.at))
      stackNumberings.set(this.at, stackNumberings.size + 1);
    values.set(
      stackPointer,
      top ?? { kind: "stack", value: present(stackNumberings.get(this.at)) * STACK_SPACING },
    );
  }

  /** Most instructions do not, and this spares them a closer look. */
  private mayInvolveAddress({ operands, holdsOffset, parts }: MachineInstruction): boolean {
    const { registers } = this.values;
    for (const { kind, register, index } of operands)
      if (register === NO_REGISTER ? kind === "memory" : registers.has(register) || registers.has(index))
        return true;
    return holdsOffset || parts !== undefined;
  }

  private evaluate(value: MachineExpression | undefined): Known | undefined {
    if (value === undefined || value.size < this.convention.wordSize) return undefined;
    if (value.register >= 0) return this.get(value.register);
    switch (value.op) {
      case Op.Const:
        return value.at.holdsOffset ? { kind: "offset", values: [present(value.constant)] } : undefined;
      case Op.Global:
        // An address that is only a part of one is a page.
        return value.at.holdsOffset
          ? { kind: "page", value: present(value.constant) }
          : this.take(present(value.constant));
      case Op.Load:
        return this.load(this.placeOf(value.operand(0)));
      case Op.Select:
        return join(this.evaluate(value.operand(2)), this.evaluate(value.operand(1)));
      case Op.Frame:
      case Op.Add: {
        const { terms } = value.sum;
        const isScaled = terms.some(({ scale }) => scale !== 1);
        return isScaled
          ? undefined
          : (this.placeOf(value) ?? this.strayFrom(...terms.map((term) => this.evaluate(term.value))));
      }
      default:
        return undefined;
    }
  }

  /** A fixed address, or a place in the stack. */
  private placeOf(address: MachineExpression): Known | undefined {
    const { sum } = address;
    if (address.op === Op.Global) return { kind: "address", value: sum.offset };
    return sum.terms.length === 1 ? this.placeAt(baseOf(sum), sum.offset) : undefined;
  }
}
