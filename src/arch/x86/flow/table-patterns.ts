// Recognises jumps through tables. Whatever the compiler and its options, the destination is
// `load(table + size * index)`, plus a base where entries are distances; only the spelling varies.
import type { FlowView, TableShape } from "../../../machine/architecture.ts";
import { boundOf } from "./index-bounds.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER, RAX } from "./registers.ts";
import { isStackSlot, Slice } from "./slice.ts";

/** The longest chain of copies and extensions that is followed. */
const MAX_CHAIN = 5;
/** How many definitions of a table's base are tried. Others than the first matter only on false paths. */
const MAX_BASES = 3;

/** A register, as it is just before an instruction. */
interface Use {
  readonly register: number;
  readonly at: Instruction;
}

interface EntryLoad {
  readonly load: Instruction;
  readonly memory: Operand;
  readonly isSigned: boolean;
}

export function tablesOf(jump: Instruction, view: FlowView): TableShape[][] {
  return waysFrom(new Slice(view), jump.operands[0], jump, 0);
}

/** The ways in which an operand of the instruction `at` gets its value. */
function waysFrom(slice: Slice, operand: Operand, at: Instruction, chain: number): TableShape[][] {
  if (chain > MAX_CHAIN || operand.kind === "immediate") return [[]];
  if (operand.kind === "register") return waysInto(slice, { register: operand.register, at }, chain);
  if (!isStackSlot(operand)) return [shapesOf(slice, { load: at, memory: operand, isSigned: false })];
  return slice.spills(operand, at).flatMap((spill) => waysFrom(slice, spill.operands[1], spill, chain + 1));
}

function waysInto(slice: Slice, { register, at }: Use, chain: number): TableShape[][] {
  return slice.definitions(register, at).flatMap((definition) => {
    const { form, operands } = definition;
    const [destination, source] = operands;
    if (operands.length !== 2 || destination.size !== 8) return [[]];
    if (form.mnemonic === "mov") return waysFrom(slice, source, definition, chain + 1);
    if (form.mnemonic === "add" && source.kind === "register")
      return waysIntoSum(slice, definition, destination.register, source.register, 0);
    if (form.mnemonic === "add" && source.kind === "immediate")
      return waysIntoSum(slice, definition, destination.register, NO_REGISTER, source.value);
    // The large code model has entries as wide as addresses, and adds them straight from memory.
    if (form.mnemonic === "add" && source.index !== NO_REGISTER) {
      const bases = basesOf(slice, { register: destination.register, at: definition });
      return [
        bases.length === 0
          ? []
          : shapesOf(slice, { load: definition, memory: source, isSigned: true }, bases),
      ];
    }
    if (form.mnemonic === "lea" && source.scale === 1 && source.register !== NO_REGISTER)
      return waysIntoSum(slice, definition, source.register, source.index, source.value);
    return [[]];
  });
}

/** One term of the sum is an entry, and the other its base. */
function waysIntoSum(
  slice: Slice,
  at: Instruction,
  left: number,
  right: number,
  offset: number,
): TableShape[][] {
  for (const [entry, base] of [
    [left, right],
    [right, left],
  ]) {
    if (entry === NO_REGISTER) continue;
    const loads = entryLoads(slice, { register: entry, at }, false, 0);
    if (loads.length === 0) continue;
    const bases = (base === NO_REGISTER ? [0] : basesOf(slice, { register: base, at })).map(
      (each) => each + offset,
    );
    if (bases.length > 0) return loads.map((load) => shapesOf(slice, load, bases));
  }
  return [[]];
}

function basesOf(slice: Slice, { register, at }: Use): number[] {
  const nearest = slice.constants(register, at, 1);
  return nearest.length > 0
    ? nearest
    : slice.constants(register, at, Number.POSITIVE_INFINITY).slice(0, MAX_BASES);
}

function entryLoads(slice: Slice, { register, at }: Use, isSigned: boolean, chain: number): EntryLoad[] {
  if (chain >= MAX_CHAIN) return [];
  return slice.definitions(register, at, MAX_BASES).flatMap((definition) => {
    const { mnemonic } = definition.form;
    if (mnemonic === "cdqe") return entryLoads(slice, { register: RAX, at: definition }, true, chain + 1);
    const signExtends = mnemonic === "movsxd" || mnemonic === "movsx";
    if (!signExtends && mnemonic !== "mov" && mnemonic !== "movzx") return [];
    const source = definition.operands[1];
    if (source.kind === "register")
      return entryLoads(
        slice,
        { register: source.register, at: definition },
        isSigned || signExtends,
        chain + 1,
      );
    if (isStackSlot(source))
      return slice
        .spills(source, definition, MAX_BASES)
        .filter((spill) => spill.operands[1].kind === "register")
        .flatMap((spill) =>
          entryLoads(
            slice,
            { register: spill.operands[1].register, at: spill },
            isSigned || signExtends,
            chain + 1,
          ),
        );
    if (source.kind !== "memory" || source.isRipRelative) return [];
    return [{ load: definition, memory: source, isSigned: isSigned || signExtends }];
  });
}

function shapesOf(slice: Slice, { load, memory, isSigned }: EntryLoad, bases?: number[]): TableShape[] {
  const address = splitAddress(slice, load, memory, memory.size, 0);
  if (address === undefined) return [];
  const bound = boundOf(slice, address.index.register, address.index.at);
  return address.tables.map((table) => ({
    table,
    entrySize: memory.size,
    isSigned,
    base: bases?.includes(table) ? table : bases?.[0],
    load: load.address,
    ...bound,
  }));
}

interface IndexedAddress {
  readonly tables: number[];
  readonly index: Use;
}

/** Reads an address as `table + size * index`. */
function splitAddress(
  slice: Slice,
  at: Instruction,
  memory: Operand,
  size: number,
  chain: number,
): IndexedAddress | undefined {
  const { register: base, index, scale, value } = memory;
  if (memory.segment !== NO_REGISTER || (base === NO_REGISTER && index === NO_REGISTER)) return undefined;
  if (index !== NO_REGISTER && scale === size)
    return withBase(slice, { register: index, at }, base, at, value);
  if (scale !== 1 || isStackSlot(memory)) return undefined;
  return splitSum(slice, at, base, index, value, size, chain);
}

function splitSum(
  slice: Slice,
  at: Instruction,
  left: number,
  right: number,
  offset: number,
  size: number,
  chain: number,
): IndexedAddress | undefined {
  if (chain >= MAX_CHAIN) return undefined;
  for (const [term, other] of [
    [left, right],
    [right, left],
  ]) {
    const [definition] = term === NO_REGISTER ? [] : slice.definitions(term, at, 1);
    if (definition === undefined || definition.operands.length !== 2) continue;
    const { mnemonic } = definition.form;
    const source = definition.operands[1];
    let inner: IndexedAddress | undefined;
    if (mnemonic === "shl" && source.kind === "immediate" && 1 << source.value === size)
      inner = { tables: [0], index: { register: term, at: definition } };
    else if (mnemonic === "lea") inner = splitAddress(slice, definition, source, size, chain + 1);
    else if (mnemonic === "add" && source.kind === "register")
      inner = splitSum(slice, definition, term, source.register, 0, size, chain + 1);
    else if (mnemonic === "add" && source.kind === "immediate")
      inner = splitSum(slice, definition, term, NO_REGISTER, source.value, size, chain + 1);
    if (inner !== undefined) return withBase(slice, inner.index, other, at, offset + inner.tables[0]);
  }
  return undefined;
}

function withBase(
  slice: Slice,
  index: Use,
  base: number,
  at: Instruction,
  offset: number,
): IndexedAddress | undefined {
  const bases = base === NO_REGISTER ? [0] : basesOf(slice, { register: base, at });
  return bases.length === 0 ? undefined : { tables: bases.map((each) => each + offset), index };
}
