/** What the destructor of a `std::vector` does, after those of its elements. */
import { Op } from "../../ir/opcodes.ts";
import { BIG_BLOCK_HEADER, DELETE, freeing, HEAP, spellFree } from "./heap.ts";
import type { Case, LibraryHelper, Operation } from "./operation.ts";
import type { Content } from "./trial.ts";

/** Elements of most sizes fill it. */
const BYTES = 3840n;

const helper = (body: LibraryHelper["define"]): LibraryHelper => ({
  name: "std_vector_free",
  parameters: ["object"],
  objectSize: 24,
  define: (call) => `void std_vector_free(void *vector) {
  struct { char *begin, *end, *limit; } *v = vector;
  if (v->begin) {
${body(call)}
  }
}`,
});

/** A test of the first pointer, which is then the second operand of a `sign`. That tells it from any other `delete`. */
const testBefore =
  (sign: Op): Operation["find"] =>
  ({ op, operands: [begin, zero] }, { successors }) => {
    if ((op !== Op.Eq && op !== Op.Ne) || begin.op !== Op.Load || !zero.is(0)) return undefined;
    const freed = successors[op === Op.Ne ? 0 : 1].instructions();
    const isSign = freed.some(
      (each) => each.op === sign && (each.operands[1] === begin || each.operands[1].op === Op.Phi),
    );
    return isSign ? [{ value: begin.operands[0], offset: 0 }] : undefined;
  };

const holding = (vector: bigint, bytes: bigint): Content[] => [
  [vector, 8, HEAP],
  [vector + 16n, 8, HEAP + bytes],
];
const empty = (vector: bigint): Case => ({ before: [[vector, 8, 0n]] });

export const GNU_VECTOR_FREE: Operation = {
  helper: helper((call) => `    ${call("v->begin", "v->limit - v->begin")};`),
  find: testBefore(Op.Sub),
  cases: ([vector]) => [
    { before: holding(vector, BYTES), calls: [{ to: /^_ZdlPvm$/, arguments: [HEAP, BYTES] }] },
    empty(vector),
  ],
};

export const LIBCXX_VECTOR_FREE: Operation = {
  helper: helper((call) => `    v->end = v->begin;\n    ${call("v->begin", "v->limit - v->begin")};`),
  find: testBefore(Op.Store),
  cases: ([vector]) => [
    {
      before: holding(vector, BYTES),
      calls: [{ to: DELETE, arguments: [HEAP, BYTES] }],
      after: [[vector + 8n, 8, HEAP]],
    },
    empty(vector),
  ],
};

export const MICROSOFT_VECTOR_FREE: Operation = {
  helper: helper(
    (call) => `${spellFree(call, "v->begin", "v->limit - v->begin")}\n    v->begin = v->end = v->limit = 0;`,
  ),
  find: testBefore(Op.Sub),
  cases: ([vector]) => [
    ...[2n * BYTES, BYTES].map(
      (bytes): Case => ({
        before: [...holding(vector, bytes), BIG_BLOCK_HEADER],
        calls: [freeing(bytes)],
        optional: [[vector, 24, 0n]],
      }),
    ),
    empty(vector),
  ],
};
