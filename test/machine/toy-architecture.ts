// A made-up load-store machine: a link register, no push or pop, and addresses built from a page and an offset.

import { RegisterSet } from "../../src/abi/register-set.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { BOOL, I64 } from "../../src/ir/types.ts";
import { Processor } from "../../src/machine/lifting/processor.ts";
import { Meaning } from "../../src/machine/meaning/meaning.ts";
import { registerFile } from "../../src/machine/register-file.ts";
import { Piece, ZERO } from "../../src/machine/registers/content.ts";
import { readUnset } from "../../src/machine/registers/unset.ts";

const NAMES = ["a0", "a1", "t0", "s0", "s1", "fp", "lr", "sp"];
const [A0, A1, T0, , , FP, LR, SP] = NAMES.keys();
const FLOWS = { ret: "return", bgt: "branch", callr: "indirect-call" };

const MACHINE = {
  registerNames: NAMES,
  registerCount: NAMES.length,
  wordSize: 8,
  stackPointer: SP,
  framePointer: FP,
  linkRegister: LR,
  stackAlignment: 16,
};

export const CONVENTION = {
  ...MACHINE,
  abi: "Other",
  integerArguments: [A0, A1],
  integerResults: [A0],
  shadowSpace: 0,
  callerSaved: RegisterSet.of(A0, A1, T0, LR),
};

/** Each line is `op`, up to three registers, and a number. A line with no base register has a fixed address. */
export function assemble(start, lines) {
  return lines.map((line, index) => {
    const [op, ...words] = line.split(/[ ,]+/);
    const [first, second, third] = words
      .filter((word) => NAMES.includes(word))
      .map((word) => NAMES.indexOf(word));
    const number = Number(words.at(-1)) || 0;
    const address = start + 4 * index;
    const flow = FLOWS[op] ?? "next";
    const destination = flow === "branch" ? number : 0;
    return {
      address,
      next: address + 4,
      flow,
      destination,
      holdsOffset: op === "page",
      operands: [first, second, third].flatMap((register) =>
        register === undefined ? [] : { kind: "register", register, index: -1 },
      ),
      op,
      first,
      second,
      third,
      number,
    };
  });
}

const word = (machine, register) => machine.get(register, I64);
const sum = (machine, { second, number }) =>
  second === undefined
    ? machine.addresses.at(number)
    : machine.builder.binaryWith(Op.Add, word(machine, second), number);

const HANDLERS = {
  page: (machine, { first, number }) => machine.set(first, machine.fn.global(number)),
  add: (machine, { first, second, third }) =>
    machine.set(first, machine.builder.binary(Op.Add, word(machine, second), word(machine, third))),
  addi(machine, instruction) {
    if (instruction.first === SP) machine.stack.move(instruction.number);
    else machine.set(instruction.first, sum(machine, instruction));
  },
  load(machine, instruction) {
    const { first, second, number } = instruction;
    machine.state.registers[first] =
      second === SP
        ? machine.stack.loadWord(number, first)
        : new Piece(0, machine.load(I64, sum(machine, instruction)), ZERO);
  },
  store(machine, instruction) {
    const { first, second, number } = instruction;
    if (second === SP) machine.stack.storeWord(number, machine.contentOf(first));
    else machine.builder.store(sum(machine, instruction), word(machine, first));
  },
  compare(machine, { first, number }) {
    const left = word(machine, first);
    machine.flags = { test: (builder) => builder.binaryWith(Op.SGt, left, number) };
  },
};

const SEMANTICS = {
  openEndedIntrinsics: new Set(),
  start: (workplace) => new Processor(workplace, { test: (builder) => readUnset(builder, "flags", BOOL) }),
  execute: (machine, instruction) => HANDLERS[instruction.op](machine, instruction),
  fork(machine) {
    const [ifTrue, ifFalse] = machine.block.successors;
    return { condition: machine.test("greater"), ifTrue, ifFalse };
  },
  destinationOf: (machine, { first }) => word(machine, first),
  addressReadBy: () => undefined,
  memoryReadOf: ({ op }) => (op === "load" ? { size: 8, isIndexed: false, isMove: true } : undefined),
  isPrefetch: () => false,
};

const isFixed = ({ op, second }) => second === undefined && ["addi", "load", "store"].includes(op);

const PAGES = {
  plainFormOf(instruction, flow) {
    if (instruction.op === "callr") {
      const destination = flow.destinationIn(instruction.first);
      return destination && { ...instruction, flow: "call", destination: destination.address };
    }
    const page = flow.get(instruction.second);
    const number = page?.kind === "page" ? page.value + instruction.number : undefined;
    return number === undefined ? undefined : { ...instruction, second: undefined, number };
  },
};

/** As much of an `Architecture` as lifting and listing ask for. */
export function toyArchitecture(instructions) {
  return {
    registerFile: registerFile({ ...MACHINE, generalCount: NAMES.length, passingCount: NAMES.length }),
    semantics: SEMANTICS,
    addressIdioms: PAGES,
    decode: (address) => instructions.find((each) => each.address === address),
    isPadding: () => false,
    slotOf: () => undefined,
    meaningOf(instruction) {
      return new Meaning(this, instruction, {});
    },
    references(instruction, sink) {
      const { op, number } = instruction;
      if (isFixed(instruction)) sink.refer(instruction, number, op === "addi" ? 0 : 8, op === "store");
    },
  };
}
