// IR that layout analysis has made, kept for printing C: that saves a tenth of the time from a binary to its C.
import type { IRFunction } from "../../ir/function.ts";
import type { CodeShelf } from "../../machine/program.ts";
import { type Memo, Query } from "../../store/memo.ts";
import { STRUCTURE } from "./facts.ts";

/** About 100 MB. */
const MOST_VALUES = 600_000;

export const OPTIMISED_CODE = new Query<IRFunction>();

/** C that is printed from such code lacks the look-ups of lifting among its reads, and so must not be stored. */
export function codeShelf(memo: Memo): CodeShelf {
  let values = 0;
  return {
    keep(entry, fn) {
      values += fn.valueCount;
      if (values <= MOST_VALUES) memo.keep(OPTIMISED_CODE, `${entry}`, { result: fn, reads: [STRUCTURE] });
    },
    take: (entry) => memo.take(OPTIMISED_CODE, `${entry}`),
  };
}
