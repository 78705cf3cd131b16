/** The inlined operations of `std::shared_ptr`, on the block that counts its owners. */
import { baseOf, offsetOf } from "../../ir/analysis/addresses.ts";
import type { Block } from "../../ir/block.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { loadUnder } from "../../runtime/std/marks.ts";
import { ANY_CALLEE, type Case, type ExpectedCall, type LibraryHelper, type Operation } from "./operation.ts";
import { type Content, isGlobalByte, readMemory } from "./trial.ts";

/** Where a block has its count of owners. */
const OWNERS = 8;
const MAX_DISTANCE = 3;

const isNullTest = ({ op, operands }: Value): boolean =>
  (op === Op.Eq || op === Op.Ne) && operands[1].is(0) && operands[0].type.size === 8;

/** Finds the block whose count changes by `step` soon after a test of it, of its counts, or of whether there are threads. */
const changedBy =
  (step: number): Operation["find"] =>
  (test, head) => {
    const load = loadUnder(test);
    const isOfThreads = load !== undefined && isGlobalByte(load.type.size, load.operands[0]);
    const counted = load && offsetOf(load.operands[0]) === OWNERS ? baseOf(load.operands[0]) : undefined;
    const tested = isNullTest(test) ? test.operands[0] : counted;
    let blocks: readonly Block[] = tested || isOfThreads ? [head] : [];
    for (let distance = 0; distance < MAX_DISTANCE; distance++) {
      blocks = blocks.flatMap(({ successors }) => (successors.length > 2 ? [] : successors));
      for (const block of blocks)
        for (let value = block.first; value !== null && value.op !== Op.Call; value = value.next) {
          if (value.op !== Op.AtomicAdd || !value.operands[1].is(step)) continue;
          const [address] = value.operands;
          if (offsetOf(address) === OWNERS && (isOfThreads || baseOf(address) === tested))
            return [{ value: baseOf(address), offset: 0 }];
        }
    }
    return undefined;
  };

/** Each case with and without threads, and a null pointer if the code tests for one. */
const allCases = (cases: readonly Case[], test: Value): Case[] => [
  ...cases.flatMap((each) => [0n, 1n].map((flag) => ({ ...each, flag }))),
  ...(isNullTest(test) ? [{ operands: { 0: 0n }, before: [] }] : []),
];

const virtualCall = (block: bigint, slot: number): ExpectedCall => ({
  to: readMemory([], (readMemory([], block, 8) ?? 0n) + BigInt(8 * slot), 8),
  arguments: [block],
});

const helper = (name: string, count: string, body: LibraryHelper["define"]): LibraryHelper => ({
  name,
  parameters: ["object"],
  objectSize: 16,
  define: (call) => `void ${name}(void *block) {
  struct { void (**vtable)(void *); ${count} owners, weak; } *counts = block;
${body(call)}
}`,
});

const decrement = (count: string) => `__atomic_fetch_sub(&counts->${count}, 1, __ATOMIC_ACQ_REL)`;

const counts = (block: bigint, owners: bigint, weak: bigint): Content[] => [
  [block + 8n, 4, owners],
  [block + 12n, 4, weak],
];

/**
 * The virtual function in `slot` frees the object, and the next one the block. With `isSplit`, as since gcc 12, only the
 * case with no weak pointers is inlined, and a cold function does the rest.
 */
function release(slot: number, isSplit: boolean): Operation {
  return {
    helper: helper(
      "std_shared_release",
      "int",
      () => `  if (!counts || ${decrement("owners")} != 1)
    return;
  counts->vtable[${slot}](block);
  if (${decrement("weak")} == 1)
    counts->vtable[${slot + 1}](block);`,
    ),
    find: changedBy(-1),
    cases([block], test) {
      const [dispose, destroy] = [virtualCall(block, slot), virtualCall(block, slot + 1)];
      const last = (weak: bigint, calls: ExpectedCall[]): Case => ({
        before: counts(block, 1n, weak),
        calls,
        after: [[block + 8n, 8, undefined]],
      });
      const watched = isSplit
        ? [last(2n, [{ to: ANY_CALLEE, arguments: [block] }])]
        : [last(2n, [{ ...dispose, writes: [[block + 12n, 4, 1n]] }, destroy]), last(2n, [dispose])];
      const shared: Case = { before: counts(block, 2n, 1n), after: [[block + 8n, 4, 1n]] };
      return allCases([last(1n, [dispose, destroy]), ...watched, shared], test);
    },
  };
}

const GNU_ACQUIRE: Operation = {
  helper: helper(
    "std_shared_acquire",
    "int",
    () => "  if (counts)\n    __atomic_fetch_add(&counts->owners, 1, __ATOMIC_ACQ_REL);",
  ),
  // Without the test for threads, it could be any count at all.
  find(test, head) {
    const tests = [test, ...head.successors.flatMap(({ terminator }) => terminator.operands)];
    const isOfThreads = (load: Value | undefined) =>
      load !== undefined && isGlobalByte(load.type.size, load.operands[0]);
    return tests.map(loadUnder).some(isOfThreads) ? changedBy(1)(test, head) : undefined;
  },
  cases: ([block], test) => allCases([{ before: counts(block, 1n, 1n), after: [[block + 8n, 4, 2n]] }], test),
};

export const GNU_COUNTS = [release(2, true), release(2, false), GNU_ACQUIRE];
export const MICROSOFT_RELEASE = release(0, false);

/** libc++ counts the owners but one. */
export const LIBCXX_RELEASE: Operation = {
  helper: helper(
    "std_shared_release",
    "int64_t",
    (call) =>
      `  if (!counts || ${decrement("owners")} != 0)\n    return;\n  counts->vtable[2](block);\n  ${call("block")};`,
  ),
  find: changedBy(-1),
  cases: ([block], test) =>
    allCases(
      [
        {
          before: [[block + 8n, 8, 0n]],
          calls: [virtualCall(block, 2), { to: /__release_weak/, arguments: [block] }],
          after: [[block + 8n, 8, undefined]],
        },
        { before: [[block + 8n, 8, 1n]], after: [[block + 8n, 8, 0n]] },
      ],
      test,
    ),
};
