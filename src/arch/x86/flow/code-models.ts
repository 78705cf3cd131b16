// Position-independent code of the large and medium models reaches things by their distance from the GOT. Once a
// function's values have been followed, this decoder gives the small model's instruction in the place of each use:
//
//   L: lea r15, [L]; movabs r11, GOT-L; add r15, r11        lea r15, [GOT]
//   movabs rax, x-GOT; mov edi, [r15+rax]                   mov edi, [x]
//   movabs rax, f-GOT; add rax, r15; call rax               lea rax, [f]; call f
import type { CodeLinks } from "../../../binary/code-links.ts";
import {
  type FlowGraph,
  followValues,
  join,
  type Known,
  KnownValues,
  type Resolution,
  STRAY,
} from "../../../machine/address-flow.ts";
import type { Address } from "../../../support/address.ts";
import { present } from "../../../support/errors.ts";
import { SYSTEM_V } from "./convention.ts";
import { Decoder } from "./decoder.ts";
import { WRITE } from "./form.ts";
import { Instruction } from "./instruction.ts";
import { Operand } from "./operand.ts";
import { NO_REGISTER, RAX, RDX, RSP } from "./registers.ts";
import { isCall, writtenRegisters } from "./slice.ts";
import { ThunkDecoder } from "./thunks.ts";

const WORD = SYSTEM_V.wordSize;
/** A stack pointer that has been aligned, or moved by an unknown amount, starts a numbering this far from the others. */
const STACK_SPACING = 2 ** 32;

const NO_VARIABLE: readonly Known["kind"][] = ["base", "label", "offset"];

const ENCODINGS = {
  nothing: [0x90],
  lea: [0x48, 0x8d, 0x05, 0, 0, 0, 0],
  call: [0xe8, 0, 0, 0, 0],
  jump: [0xe9, 0, 0, 0, 0],
  callThrough: [0xff, 0x15, 0, 0, 0, 0],
  jumpThrough: [0xff, 0x25, 0, 0, 0, 0],
};
type Encoding = keyof typeof ENCODINGS;
const samples = new Map<Encoding, Instruction>();

function formOf(encoding: Encoding): Instruction["form"] {
  const bytes = Uint8Array.from(ENCODINGS[encoding]);
  const sample = samples.get(encoding) ?? present(new Decoder([{ address: 0, bytes }]).decode(0));
  samples.set(encoding, sample);
  return sample.form;
}

export class CodeModelDecoder extends ThunkDecoder {
  private readonly replacements = new Map<Address, Instruction>();

  override decode(address: Address): Instruction | undefined {
    return (this.replacements.size > 0 && this.replacements.get(address)) || super.decode(address);
  }

  /** `isNeverTaken` tells of a function, or of its slot, that no variable of the program can point to it. */
  resolve(graph: FlowGraph<Instruction>, isNeverTaken: (value: Known) => boolean = () => false): Resolution {
    const reader = new SumReader(this.links, isNeverTaken);
    const atEntry = new KnownValues(new Map([[RSP, { kind: "stack", value: 0 }]]));
    followValues(graph, atEntry, ({ address }, values) =>
      reader.step(present(super.decode(address)), values),
    );
    reader.replaceLabels();
    let isChanged = false;
    for (const [address, plain] of reader.plain) {
      isChanged ||= fixedAddressIn(plain) !== fixedAddressIn(this.replacements.get(address));
      if (plain === undefined) this.replacements.delete(address);
      else this.replacements.set(address, plain);
    }
    return { isChanged, unresolved: [...reader.unresolved] };
  }
}

function fixedAddressIn(plain: Instruction | undefined): Address | undefined {
  return plain?.operands.find(({ kind, isRipRelative }) => isRipRelative || kind === "branch")?.value;
}

class SumReader {
  /** For each instruction that was reached, the one to take its place, if any. */
  readonly plain = new Map<Address, Instruction | undefined>();
  readonly unresolved = new Set<Address>();
  private readonly stackNumberings = new Map<Address, number>();
  private readonly labels = new Map<Address, Instruction>();
  /** The instructions that add an offset to a label, which gives the base. */
  private readonly anchors = new Map<Address, { readonly label: Instruction; readonly base: Address }>();
  private values = new KnownValues();

  constructor(
    private readonly links: CodeLinks,
    private readonly isNeverTaken: (value: Known) => boolean,
  ) {}

  step(original: Instruction, values: KnownValues): void {
    this.values = values;
    this.unresolved.delete(original.address);
    this.anchors.delete(original.address);
    const plain = this.plainFormOf(original);
    this.plain.set(original.address, plain);
    const instruction = plain ?? original;
    if (!isCall(instruction)) this.execute(instruction, original);
    else {
      // Compilers keep values in any other register across a call that they know to leave it alone.
      values.set(RAX, undefined);
      if (values.registers.get(RDX)?.kind !== "base") values.set(RDX, undefined);
    }
  }

  /** A label may be spilled, and has no address in the C. So the base takes its place from the start. */
  replaceLabels(): void {
    for (const { label, base } of this.anchors.values())
      this.plain.set(label.address, replace(label, label.form, [label.operands[0], memoryAt(base, 0)]));
  }

  private plainFormOf(instruction: Instruction): Instruction | undefined {
    const { form, flow, operands } = instruction;
    const [first, second] = operands;
    if ((flow === "indirect-call" || flow === "indirect-jump") && first.kind === "register")
      return this.directFormOf(instruction, this.read(first));
    if (form.mnemonic === "add" && first.size === WORD && !isSum(first)) {
      const sum = this.sum(instruction, this.read(first), this.read(second), 0);
      if (sum !== undefined && first.kind === "register")
        return replace(instruction, formOf("lea"), [first, memoryAt(sum, 0)]);
      if (this.anchors.has(instruction.address)) {
        this.store(this.placeOf(first), WORD, { kind: "base", value: present(sum) });
        return replace(instruction, formOf("nothing"), []);
      }
      if (sum !== undefined && this.links.isCode(sum)) this.unresolved.add(instruction.address);
    }
    const memory = operands.find(isSum);
    if (memory === undefined) return undefined;
    const { registers } = this.values;
    const sum = this.sum(
      instruction,
      registers.get(memory.register),
      registers.get(memory.index),
      memory.value,
    );
    if (sum === undefined) return undefined;
    const fixed = operands.map((operand) => (operand === memory ? memoryAt(sum, memory.size) : operand));
    return replace(instruction, form, fixed);
  }

  private directFormOf(transfer: Instruction, destination: Known | undefined): Instruction | undefined {
    const verb = isCall(transfer) ? "call" : "jump";
    if (destination?.kind === "stray") this.unresolved.add(transfer.address);
    if (destination?.kind === "pointer")
      return replace(transfer, formOf(`${verb}Through`), [memoryAt(destination.value, WORD)]);
    if (destination?.kind !== "address" || !this.links.isCode(destination.value)) return undefined;
    const operand = Object.assign(new Operand("branch", WORD), { value: destination.value });
    return Object.assign(replace(transfer, formOf(verb), [operand]), { destination: destination.value });
  }

  /** The one address that a base or a label, and an offset, add up to. */
  private sum(
    at: Instruction,
    left: Known | undefined,
    right: Known | undefined,
    more: number,
  ): Address | undefined {
    const [start, offset] = left?.kind === "offset" ? [right, left] : [left, right];
    if (offset?.kind !== "offset") return undefined;
    if (start?.kind === "label" && offset.values.length === 1) {
      const label = present(this.labels.get(start.value));
      const base = label.operands[1].value + offset.values[0] + more;
      this.anchors.set(at.address, { label, base });
      return base;
    }
    if (start?.kind !== "base") return undefined;
    const sums = offset.values.map((value) => start.value + value + more);
    if (sums.length === 1) return sums[0];
    // Data keeps its distances in the C, but code and the GOT do not.
    if (sums.some((sum) => this.links.isCode(sum) || this.links.isLinkSlot(sum)))
      this.unresolved.add(at.address);
    return undefined;
  }

  private execute(instruction: Instruction, original: Instruction): void {
    const { values } = this;
    const { form, operands, address } = instruction;
    const [first] = operands;
    const result = this.resultOf(instruction, original);
    const top = values.registers.get(RSP);
    const written = writtenRegisters(instruction);
    if (first?.kind === "memory" && form.accesses[0] & WRITE)
      this.store(this.placeOf(first), first.size, result);
    for (const register of values.registers.keys())
      if (written.has(register)) values.set(register, undefined);
    if (first?.kind === "register" && written.has(first.register)) values.set(first.register, result);
    if (top?.kind === "stack" && (form.mnemonic === "push" || form.mnemonic === "pop")) {
      const value = top.value + (form.mnemonic === "push" ? -WORD : WORD);
      values.set(RSP, { kind: "stack", value });
      if (form.mnemonic === "push") this.store(value, WORD, result);
    } else if (written.has(RSP) && !values.registers.has(RSP)) {
      const numbering = this.stackNumberings.get(address) ?? this.stackNumberings.size + 1;
      this.stackNumberings.set(address, numbering);
      values.set(RSP, { kind: "stack", value: numbering * STACK_SPACING });
    }
  }

  /** What an instruction writes to its first operand, or pushes. */
  private resultOf(
    { form: { mnemonic }, operands, holdsOffset }: Instruction,
    original: Instruction,
  ): Known | undefined {
    const [first, second] = operands;
    if (first === undefined || first.size < WORD) return undefined;
    if (holdsOffset) return { kind: "offset", values: [second.value] };
    if (/^(mov|v?movq)$/.test(mnemonic)) return this.read(second);
    if (mnemonic.startsWith("cmov")) return join(this.read(first), this.read(second));
    const top = this.values.registers.get(RSP);
    switch (mnemonic) {
      case "push":
        return this.read(first);
      case "pop":
        return top?.kind === "stack" ? this.values.slots.get(top.value) : undefined;
      case "lea":
        return this.addressOf(second, original);
      case "add":
      case "sub": {
        const known = this.read(first);
        if (known?.kind === "stack" && second.kind === "immediate")
          return { kind: "stack", value: known.value + (mnemonic === "add" ? second.value : -second.value) };
        return mnemonic === "add" ? strayFrom(known, this.read(second)) : undefined;
      }
      default:
        return undefined;
    }
  }

  private addressOf(memory: Operand, original: Instruction): Known | undefined {
    const { registers } = this.values;
    const { value } = memory;
    if (memory.isRipRelative) {
      if (this.anchors.has(original.address) || this.links.startsLinkTable(value))
        return { kind: "base", value };
      if (original.operands[1] !== memory || !this.links.isCode(value)) return { kind: "address", value };
      this.labels.set(original.address, original);
      return { kind: "label", value: original.address };
    }
    if (isSum(memory)) return strayFrom(registers.get(memory.register), registers.get(memory.index));
    const place = this.placeOf(memory);
    return place === undefined ? undefined : { kind: "stack", value: place };
  }

  private read(operand: Operand): Known | undefined {
    if (operand.size < WORD) return undefined;
    if (operand.kind === "register") return this.values.registers.get(operand.register);
    if (operand.isRipRelative)
      return this.links.isLinkSlot(operand.value) ? { kind: "pointer", value: operand.value } : undefined;
    const place = this.placeOf(operand);
    return place === undefined ? undefined : this.values.slots.get(place);
  }

  /** A variable may change through a pointer, so a slot is followed only if it holds what no variable can. */
  private store(place: number | undefined, size: number, value: Known | undefined): void {
    if (place === undefined) return;
    this.values.forgetSlots(place, size, WORD);
    if (value !== undefined && (NO_VARIABLE.includes(value.kind) || this.isNeverTaken(value)))
      this.values.slots.set(place, value);
  }

  private placeOf({ kind, register, index, value }: Operand): number | undefined {
    const base = kind === "memory" && index === NO_REGISTER ? this.values.registers.get(register) : undefined;
    return base?.kind === "stack" ? base.value + value : undefined;
  }
}

function isSum({ kind, register, index, scale, segment, isNarrowAddress }: Operand): boolean {
  const hasBoth = kind === "memory" && register !== NO_REGISTER && index !== NO_REGISTER;
  return hasBoth && scale === 1 && segment === NO_REGISTER && !isNarrowAddress;
}

/** Code lies below the GOT. A positive offset may be a plain address, in fixed-address code. */
function strayFrom(...parts: (Known | undefined)[]): Known | undefined {
  const isPart = (part: Known | undefined) =>
    part?.kind === "base" || (part?.kind === "offset" && part.values.every((value) => value < 0));
  return parts.some(isPart) ? STRAY : undefined;
}

function memoryAt(address: Address, size: number): Operand {
  return Object.assign(new Operand("memory", size), { value: address, isRipRelative: true });
}

function replace(
  original: Instruction,
  form: Instruction["form"],
  operands: readonly Operand[],
): Instruction {
  const { address, next, prefixes, mask } = original;
  return Object.assign(new Instruction(address, next, form, operands), { prefixes, mask });
}
