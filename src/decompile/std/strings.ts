/** The inlined operations of `std::string`. */
import { distanceBetween } from "../../ir/analysis/addresses.ts";
import type { Block } from "../../ir/block.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { loadUnder } from "../../runtime/std/marks.ts";
import { BIG_BLOCK, BIG_BLOCK_HEADER, DELETE, freeing, HEAP, spellFree } from "./heap.ts";
import type { Accessor, Case, LibraryHelper, Operand, Operation } from "./operation.ts";
import { type Content, instructionsBefore, readMemory } from "./trial.ts";

/** The object whose field at `offset` a test reads. */
function objectTested(test: Value, offset: number, size: number): Operand[] | undefined {
  const load = loadUnder(test);
  return load && load.type.size >= size ? [{ value: load.operands[0], offset: -offset }] : undefined;
}

const destroyer = (name: string, objectSize: number, body: Accessor["define"]): Operation["helper"] => ({
  name,
  parameters: ["object"],
  objectSize,
  define: (call) => `void ${name}(void *string) {\n${body(call)}\n}`,
});

const GNU_STRING = "struct { char *data; uint64_t length, capacity; } *s = string;";

const GNU_DESTROY: Operation = {
  helper: destroyer(
    "std_string_destroy",
    32,
    (call) =>
      `  ${GNU_STRING}\n  if (s->data != (char *)&s->capacity)\n    ${call("s->data", "s->capacity + 1")};`,
  ),
  find({ op, operands }) {
    if (op !== Op.Eq && op !== Op.Ne) return undefined;
    const data = operands.find(
      (each, index) => each.op === Op.Load && distanceBetween(each.operands[0], operands[1 - index]) === 16,
    );
    return data && [{ value: data.operands[0], offset: 0 }];
  },
  cases: ([string]) => [
    {
      before: [
        [string, 8, HEAP],
        [string + 16n, 8, 30n],
      ],
      calls: [{ to: DELETE, arguments: [HEAP, 31n] }],
    },
    { before: [[string, 8, string + 16n]] },
  ],
};

export const M_CREATE = /basic_stringIc.*9_M_createERmm$/;

/** The calls of a block and of the one that it jumps to, with each operand as it is on that way. */
function callsFrom(start: Block): Value[][] {
  const [next] = start.successors;
  const edge = next?.predecessors.indexOf(start);
  const onTheWay = (value: Value) =>
    value.op === Op.Phi && value.block === next ? value.operands[edge] : value;
  return [start, ...(start.successors.length === 1 ? [next] : [])]
    .flatMap((block) => block.instructions())
    .filter(({ op }) => op === Op.Call)
    .map(({ operands }) => operands.map(onTheWay));
}

export const CONSTRUCT: LibraryHelper = {
  name: "std_string_construct",
  parameters: ["object", "text", "size"],
  objectSize: 32,
  define: (call) => `void std_string_construct(void *string, const char *text, uint64_t length) {
  ${GNU_STRING}
  s->data = (char *)&s->capacity;
  if (length > 15) {
    s->data = (char *)${call("string", "&length", "0")};
    s->capacity = length;
  }
  __builtin_memcpy(s->data, text, length);
  s->data[s->length = length] = '\\0';
}`,
};

/** For a short literal. */
export const INITIALISE: LibraryHelper = {
  name: "std_string_init",
  parameters: ["object", "text"],
  objectSize: 32,
  define: () => `void std_string_init(void *string, const char *text) {
  ${GNU_STRING}
  s->data = __builtin_strcpy((char *)&s->capacity, text);
  s->length = __builtin_strlen(text);
}`,
};

/** How many instructions before its test a construction may start. */
const MAX_PREPARATION = 24;

/** Its operands are the string, the text, the length, the temporary through which `_M_create` gets that, and the short buffer. */
const GNU_CONSTRUCT: Operation = {
  helper: CONSTRUCT,
  find({ op, operands: [length, limit] }, head) {
    if (op < Op.ULt || op > Op.UGe || !(limit.is(15) || limit.is(16))) return undefined;
    const [create, copy] = callsFrom(head.successors[op >= Op.UGt ? 0 : 1]);
    if (create?.length !== 4 || copy?.length !== 4) return undefined;
    const buffer = preparationOf(head, create[1])?.operands.slice(1) ?? [];
    return [create[1], copy[2], length, create[2], ...buffer].map((value) => ({
      value,
      offset: 0,
    }));
  },
  cases: ([string, text, , temporary, buffer]) =>
    [16n, 15n, 2n, 1n, 0n].map((length): Case => {
      const isLong = length > 15n;
      const data = isLong ? HEAP : string + 16n;
      const copied: Content[] = length ? [[data, Number(length), readMemory([], text, Number(length))]] : [];
      const capacity: Content[] = isLong ? [[string + 16n, 8, length]] : [];
      return {
        operands: buffer === undefined ? { 2: length } : { 2: length, 4: string + 16n },
        before: [
          [string, 8, string + 16n],
          [temporary, 8, length],
        ],
        calls: isLong ? [{ to: M_CREATE, arguments: [string, temporary, 0n], result: HEAP }] : [],
        after: [
          [string, 8, data],
          [string + 8n, 8, length],
          ...capacity,
          ...copied,
          [data + length, 1, 0n],
          [temporary, 8, undefined],
        ],
      };
    }),
  preparations: (head, [string, , length, temporary, buffer]) =>
    [...instructionsBefore(head.terminator, MAX_PREPARATION)].filter(
      ({ op, operands: [address, stored] }) =>
        op === Op.Store &&
        (address === temporary.value
          ? stored === length.value
          : address === string.value && stored === buffer?.value),
    ),
};

/** The store that points a new string at its own buffer. */
const preparationOf = (head: Block, string: Value): Value | undefined =>
  [...instructionsBefore(head.terminator, MAX_PREPARATION)].find(
    ({ op, operands }) => op === Op.Store && operands[0] === string,
  );

const GNU_MOVE: Operation = {
  helper: {
    name: "std_string_move",
    parameters: ["object", "object"],
    objectSize: 32,
    define: () => `void std_string_move(void *string, void *from) {
  struct { char *data; uint64_t length; char buffer[16]; } *s = string, *old = from;
  *s = *old;
  if (old->data == old->buffer)
    s->data = s->buffer;
  old->data = old->buffer;
  old->data[old->length = 0] = '\\0';
}`,
  },
  find(test, head) {
    const [from] = GNU_DESTROY.find(test, head) ?? [];
    const taken = from && head.successors[test.op === Op.Ne ? 0 : 1].instructions();
    const string = taken?.find(({ op, operands }) => op === Op.Store && test.operands.includes(operands[1]))
      ?.operands[0];
    const prepared = string && preparationOf(head, string);
    return prepared && distanceBetween(string, prepared.operands[1]) === 16
      ? [{ value: string, offset: 0 }, from]
      : undefined;
  },
  // Since gcc 12 a short text is copied by its length, and not at all if that is -1, which no string's is.
  cases: ([string, from]) =>
    [30n, 9n, BigInt.asUintN(64, -1n)].map((length): Case => {
      const isLong = length === 30n;
      const size = isLong ? 8 : Number(BigInt.asUintN(64, length + 1n));
      const buffer = (object: bigint, bytes: number): Content[] =>
        bytes > 0 ? [[object + 16n, bytes, readMemory([], HEAP, bytes)]] : [];
      return {
        before: [
          [string, 8, string + 16n],
          [from, 8, isLong ? HEAP : from + 16n],
          [from + 8n, 8, length],
          ...buffer(from, 16),
        ],
        after: [[string, 8, isLong ? HEAP : string + 16n], [string + 8n, 8, length], ...buffer(string, size)],
        optional: [...buffer(string, 16), [from, 8, from + 16n], [from + 8n, 8, 0n], [from + 16n, 1, 0n]],
      };
    }),
  preparations: (head, [string]) => [preparationOf(head, string.value) ?? []].flat(),
};

export const GNU_STRINGS = [GNU_DESTROY, GNU_CONSTRUCT, GNU_MOVE];

/** libc++ keeps a short string's length, and the bit that marks a long one, in the first byte; or Apple's way, in the last. */
export function libcxxStrings(isApple: boolean): Operation[] {
  const [data, capacity, tag] = isApple ? [0, 16, 23] : [16, 0, 0];
  const longBit = isApple ? 1n << 63n : 1n;
  const isLong = isApple ? "((const int8_t *)string)[23] < 0" : "*(const uint8_t *)string & 1";
  const word = (type: string, offset: number) => `((${type} *)string)[${offset / 8}]`;
  const states = (string: bigint): Case[] => [
    {
      before: [
        [string + BigInt(capacity), 8, 48n | longBit],
        [string + 8n, 8, 30n],
        [string + BigInt(data), 8, HEAP],
      ],
    },
    { before: [[string + BigInt(tag), 1, 10n]] },
  ];
  const find = (test: Value) => (loadUnder(test)?.type.size === 1 ? objectTested(test, tag, 1) : undefined);
  const accessor = (
    name: string,
    result: "text" | "size",
    long: string,
    short: string,
    read: Accessor["read"],
  ): Accessor => ({
    name,
    parameters: ["object"],
    objectSize: 24,
    result,
    read,
    define: () =>
      `${result === "text" ? "char *" : "uint64_t "}${name}(const void *string) {\n  return ${isLong} ? ${long} : ${short};\n}`,
  });
  const accessors = [
    accessor(
      "std_string_data",
      "text",
      word("char *const", data),
      `(char *)string${isApple ? "" : " + 1"}`,
      (read, string) => (read(tag, 1) & (isApple ? 0x80n : 1n) ? read(data) : string + BigInt(!isApple)),
    ),
    accessor(
      "std_string_size",
      "size",
      word("const uint64_t", 8),
      `((const uint8_t *)string)[${tag}]${isApple ? "" : " >> 1"}`,
      (read) => (read(tag, 1) & (isApple ? 0x80n : 1n) ? read(8) : read(tag, 1) >> BigInt(!isApple)),
    ),
  ];
  const size = `${word("uint64_t", capacity)} & ~0x${longBit.toString(16)}ULL`;
  return [
    {
      helper: destroyer(
        "std_string_destroy",
        24,
        (call) => `  if (${isLong})\n    ${call(word("char *", data), size)};`,
      ),
      find,
      cases([string]) {
        const [long, short] = states(string);
        return [{ ...long, calls: [{ to: DELETE, arguments: [HEAP, 48n] }] }, short];
      },
    },
    { accessors, find, cases: ([string]) => states(string) },
  ];
}

/** For characters of one or two bytes. */
export function microsoftStrings(width: 1 | 2): Operation[] {
  const [name, unit] = [width === 1 ? "std_string" : "std_wstring", BigInt(width)];
  const short = 16n / unit - 1n;
  const fields = "struct { char *data, *rest; uint64_t size, capacity; } *s = string;";
  const find = (test: Value) =>
    test.operands[1]?.is(Number(short)) || test.operands[1]?.is(Number(short) + 1)
      ? objectTested(test, 24, 8)
      : undefined;
  const state = (string: bigint, capacity: bigint): Content[] => [
    [string, 8, HEAP],
    [string + 24n, 8, capacity],
    BIG_BLOCK_HEADER,
  ];
  const destroy: Operation = {
    helper: destroyer(
      `${name}_destroy`,
      32,
      (call) => `  ${fields}
  if (s->capacity > ${short}) {
${spellFree(call, "s->data", `(s->capacity + 1)${width === 1 ? "" : " * 2"}`)}
  }
  s->size = 0;
  s->capacity = ${short};
  __builtin_memset(string, 0, ${width});`,
    ),
    find,
    cases: ([string]) =>
      [BIG_BLOCK / unit - 1n, BIG_BLOCK / unit - 2n, short + 1n, short].map((capacity): Case => {
        return {
          before: state(string, capacity),
          calls: capacity > short ? [freeing((capacity + 1n) * unit)] : [],
          optional: [
            [string, width, 0n],
            [string + 16n, 8, 0n],
            [string + 24n, 8, short],
          ],
        };
      }),
  };
  const data: Accessor = {
    name: `${name}_data`,
    parameters: ["object"],
    objectSize: 32,
    result: width === 1 ? "text" : "pointer",
    read: (read, string) => (read(24) > short ? read(0) : string),
    define: () =>
      `${width === 1 ? "char" : "void"} *${name}_data(const void *string) {\n  const ${fields}\n  return s->capacity > ${short} ? s->data : (char *)string;\n}`,
  };
  const cases = ([string]: readonly bigint[]) =>
    [short + 1n, short].map((capacity) => ({ before: state(string, capacity) }));
  return [destroy, { accessors: [data], find, cases }];
}
