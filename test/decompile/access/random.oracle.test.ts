// Each rewrite, over random types, against the same expression left as it was.
import { expect, test } from "vitest";
import { printHeader } from "../../../src/c/header/index.ts";
import { bitCast, convert, integer, withoutBitCast } from "../../../src/c/tree/conversions.ts";
import { assign, compare, reference } from "../../../src/c/tree/expressions.ts";
import { BODY_PRELUDE } from "../../../src/c/tree/prelude.ts";
import { spellDeclaration } from "../../../src/c/tree/spelling.ts";
import { I64, integerType, U128 } from "../../../src/c/tree/types.ts";
import { Rewriter } from "../../../src/decompile/access/rewriter.ts";
import { randomRecords, seededRandom } from "../../c/support.ts";
import { compile, run } from "../../support/programs.ts";
import { at, op, printStatements, rewritten, times, variablesOver } from "./support.ts";

const SEEDS = Number(process.env.OSTEON_ACCESS_SEEDS ?? 2);
const RECORDS = 24;
const result = reference({ role: "global", name: "result", type: U128, identity: "", pointerSize: 8 });

function setting(seed) {
  const random = seededRandom(seed);
  const source = randomRecords(random, RECORDS);
  const tags = source.match(/^\w+ t\d+/gm);
  const pointerTypes = Object.fromEntries(
    [...tags, "short", "void", "char *"].map((tag, position) => [`p${position}`, `${tag} *`]),
  );
  const { table, i, j, ...pointers } = variablesOver(source, { ...pointerTypes, i: "int", j: "uint64_t" });
  const { below, pick } = random;
  /** Mostly at or near a member, where there is something to get wrong. */
  const access = (type, pointer = pick(Object.values(pointers))) => {
    let inner = pointer.type.pointee.resolved;
    const parts = [below(6) === 0 ? inner.size * (below(3) - 1) : 0];
    if (below(6) === 0) parts.push(times(i, pick([inner.size, 1, 4, -2])));
    while (inner.kind === "record" || inner.kind === "array") {
      const field = inner.kind === "record" ? pick(inner.fields) : undefined;
      parts.push(
        field?.offset ??
          (below(2) ? times(pick([i, j]), inner.element.size) : below(inner.count) * inner.element.size),
      );
      inner = (field?.type ?? inner.element).resolved;
    }
    if (below(4) === 0) parts.push(below(7) - 3);
    return at(
      type ?? integerType(below(2) && inner.size ? inner.size : 1 << below(5), below(4) === 0),
      pointer,
      ...parts,
    );
  };
  const header = printHeader(table).text + BODY_PRELUDE;
  const declarations = Object.values(pointers).map(
    ({ variable }) => `${spellDeclaration(variable.type, variable.name)} = (void *)(memory + 16384);`,
  );
  const program = (body) => `${header}
    int printf(const char *, ...); int memcmp(const void *, const void *, unsigned long); void *memcpy(void *, const void *, unsigned long);
    _Alignas(64) unsigned char memory[65536], start[65536], expected[65536]; uint128_t result, wanted; int i = 1; uint64_t j = 0;
    ${declarations.join("\n")}
    void reset(void) { memcpy(memory, start, sizeof memory); result = 0; }
    void keep(void) { memcpy(expected, memory, sizeof memory); wanted = result; reset(); }
    void check(int line) { if (wanted != result || memcmp(expected, memory, sizeof memory)) printf("%d\\n", line); reset(); }
    int main(void) {
      for (unsigned at = 0, state = 1; at < sizeof start; at++) start[at] = (state = state * 1103515245 + 12345) >> 16;
      reset();\n${body.join("\n")}\n}`;
  return { random, table, access, program, i, j };
}

function wrongLines(source) {
  const lines = run(compile(source, { flags: ["-w", "-fwrapv", "-fno-strict-aliasing"] })).split("\n");
  return lines.slice(0, -1).map((line) => source.split("\n")[line - 1]);
}

test.each(Array.from({ length: SEEDS }, (_, seed) => seed + 1))(
  "seed %i: the address and the width stay",
  (seed) => {
    const { table, access, program } = setting(seed);
    const pairs = Array.from({ length: 800 }, () => access()).map((before) => [
      printStatements([before]),
      printStatements([withoutBitCast(new Rewriter(table).rewrite(before))]),
    ]);
    expect(pairs.filter(([, after]) => /->|\[/.test(after)).length).toBeGreaterThan(300);
    const body = pairs.map(
      ([a, b]) =>
        `if ((char *)&${a} != (char *)&${b} || sizeof ${a} != sizeof(${b})) printf("%d\\n", __LINE__);`,
    );
    expect(wrongLines(program(body))).toEqual([]);
  },
);

test.each(Array.from({ length: SEEDS }, (_, seed) => seed + 1))(
  "seed %i: the clean-up keeps results and memory",
  (seed) => {
    const { random, table, access, program, j } = setting(seed);
    const { below, pick } = random;
    const statement = () => {
      const place = access();
      const { type } = place;
      const bits = type.size * 8;
      const start = pick([0, 0, below(Math.min(bits, 8)), below(bits)]);
      const width = 1 + below(pick([Math.min(bits - start, 4), bits - start]));
      const mask = ((1n << BigInt(width)) - 1n) << BigInt(start);
      const constant = (value) => integer(value, type);
      const noise = BigInt(below(2 ** 32)) * 0x10000000100000001000000010001n;
      const variable = convert(op("+", j, below(2 ** 30)), type);
      const cleared = op("&", place, constant(~mask));
      return pick([
        () => assign(result, op("&", op(">>", place, start), constant(mask >> BigInt(start)))),
        () => assign(result, op("&", convert(place, I64), integer(mask, I64))),
        () =>
          assign(
            result,
            op(
              ">>",
              bitCast(op("<<", place, bits - start - width), integerType(type.size, below(2) === 0)),
              bits - width,
            ),
          ),
        () =>
          assign(
            result,
            compare(
              pick(["==", "!="]),
              op("&", place, constant(mask)),
              constant(pick([0n, mask, noise & mask])),
            ),
          ),
        () => assign(result, compare("<", place, constant(0n))),
        () =>
          assign(
            place,
            pick([cleared, op("|", place, constant(mask)), op("|", cleared, constant(noise & mask))]),
          ),
        () => assign(place, op("|", cleared, op("&", op("<<", variable, start), constant(mask)))),
        () => assign(place, constant(noise)),
        () => assign(place, access(type, pointerOf(place))),
      ])();
    };
    const body = Array.from({ length: 1200 }, statement).map(
      (before) =>
        `${printStatements([before])}; keep(); ${printStatements(rewritten(before, table))}; check(__LINE__);`,
    );
    expect(wrongLines(program(body))).toEqual([]);
  },
);

function pointerOf(place) {
  let inner = place;
  while (inner.kind !== "variable") inner = inner.operand ?? inner.left;
  return inner;
}
