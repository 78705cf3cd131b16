/** Which functions let no C++ exception out. */
import { prototypeOf } from "../../../mixins/base/types.ts";
import { isCall } from "../../machine/architecture.ts";
import { readCode } from "../../machine/blocks.ts";
import { type Callee, FunctionFacts } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";

/** How deep into a function's callees the search goes, and how much code each may have. */
const [MAX_DEPTH, MAX_BYTES] = [2, 1024];

/** Destructors and `operator delete`, in Itanium's mangling and in Microsoft's. */
const RELEASES = /^_Zd[la]Pv|^_Z.*D[012]Ev$|^\?\?(1|3|_V)/;
/** Of the C++ runtime, or with a function to call back. */
const NOT_PLAIN_C = /^(_Z|\?|__cxa_|_Cxx|_Unwind_)|sort|search|once|ftw/;

/** False where that cannot be told cheaply. */
export function neverThrows(program: Program, callee: Callee | undefined, depth = 0): boolean {
  if (callee === undefined) return false;
  if (callee.kind === "import") {
    const { name } = callee.entity;
    return (
      RELEASES.test(name) || (prototypeOf(callee.entity)?.origin === "Library" && !NOT_PLAIN_C.test(name))
    );
  }
  const bytes = callee.entity.codeRanges.reduce((total, { size }) => total + size, 0);
  if (depth > MAX_DEPTH || bytes > MAX_BYTES || callee.entity.failure) return false;
  const code = readCode(program, new FunctionFacts(callee.entity));
  const callees = code.blocks.flatMap(({ kind, address, instructions }) =>
    kind === "outside"
      ? [program.calleeAt(address)]
      : instructions
          .filter(
            (each) => isCall(each) || (each.flow === "indirect-jump" && !code.facts.jumps.has(each.address)),
          )
          .map((call) => code.callFacts(call).callee),
  );
  return code.failure === "" && [...new Set(callees)].every((each) => neverThrows(program, each, depth + 1));
}
