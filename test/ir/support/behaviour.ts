// Runs a function in an invented world, and records all that the world could see of it.
import { libraryAttributes } from "../../../src/debug/library/attributes.ts";
import type { ConstantMemory } from "../../../src/ir/constant-memory.ts";
import type { IRFunction } from "../../../src/ir/function.ts";
import { interpret, type Machine } from "../../../src/ir/interpreter.ts";
import { Op } from "../../../src/ir/opcodes.ts";
import { resultTypes } from "../../../src/ir/types.ts";
import { Random } from "./random.ts";

const FRAME_BASE = 0x7fff_0000_0000n;
const FRAME_REACH = 0x100_0000n;

const isInFrame = (address: bigint) =>
  address > FRAME_BASE - FRAME_REACH && address < FRAME_BASE + FRAME_REACH;

function inventedByte(address: bigint): bigint {
  const mixed = Math.imul(Number(BigInt.asIntN(32, address)) + 1, 0x9e3779b1) >>> 20;
  return mixed & 0x300 ? 0n : BigInt(mixed & 0xff);
}

function read(address: bigint, size: number, byteAt: (address: bigint) => bigint): bigint {
  let value = 0n;
  for (let index = size - 1; index >= 0; index--) value = (value << 8n) | byteAt(address + BigInt(index));
  return value;
}

/** The page at 0x1000 is read-only, and ignores stores. */
export const INVENTED_MEMORY: ConstantMemory = {
  isReadOnly: (address, size) => address >= 0x1000 && address + size <= 0x2000,
  isFunctionThat: ({ op, name }, attribute) =>
    op === Op.Import && libraryAttributes(name)?.Attributes?.includes(attribute) === true,
  readConstant: (address, size) =>
    INVENTED_MEMORY.isReadOnly(address, size) ? read(BigInt(address), size, inventedByte) : undefined,
};

export interface WorldOptions {
  readonly memory?: ConstantMemory;
  readonly fuel?: number;
}

/** The calls with their arguments, the outcome, and the memory outside the frame. */
export function behaviourOf(
  fn: IRFunction,
  seed: number,
  { memory = INVENTED_MEMORY, fuel }: WorldOptions = {},
): string[] {
  const random = new Random(seed);
  const written = new Map<bigint, bigint>();
  const events: string[] = [];
  const byteAt = (address: bigint) =>
    memory.readConstant(Number(address), 1) ??
    written.get(address) ??
    (isInFrame(address) ? 0n : inventedByte(address));
  const machine: Machine = {
    frameBase: FRAME_BASE,
    load: (address, size) => read(address, size, byteAt),
    store(address, size, value) {
      for (let index = 0n; index < size; index++)
        written.set(address + index, (value >> (index * 8n)) & 0xffn);
    },
    call(instruction, operands) {
      events.push(
        `${instruction.op === Op.Call ? instruction.operands[0].name : instruction.name} ${operands}`,
      );
      if (memory === INVENTED_MEMORY) {
        machine.store(0x2000n + BigInt(random.below(24)), 8, random.bits(64));
        for (const pointer of operands.filter(isInFrame))
          machine.store(pointer + 8n, 8, machine.load(pointer, 8) + 1n);
      }
      return resultTypes(instruction.type).map((type) => random.bits(type.bits));
    },
  };
  const outcome = interpret(
    fn,
    fn.parameters.map(({ type }) => random.bits(type.bits)),
    machine,
    fuel,
  );
  const visible = [...written]
    .filter(([address]) => !isInFrame(address))
    .map(([address, byte]) => `${address}=${byte}`);
  return [
    outcome.kind === "return" ? `return ${outcome.values}` : outcome.kind,
    ...events,
    visible.sort().join(" "),
  ];
}
