// What the page may ask, and which thread answers it.
import { z } from "zod";
import { type Calls, OPERATIONS, type RequestOf } from "../../page/content/questions.ts";

/** Edits and what the reader waits for have a thread to themselves. So has the diff, which may take minutes. */
export type LaneName = "quick" | "slow" | "diff";

const MOST_BYTES = 1 << 16;

const nothing = z.object({});
const anchor = z.object({ place: z.string(), path: z.string().optional() });
const subject = anchor.extend({ local: z.string().optional(), statement: z.string().optional() });
const from = z.int().nonnegative();

export const REQUESTS: { readonly [Name in keyof Calls]: readonly [LaneName, z.ZodType<RequestOf<Name>>] } = {
  overview: ["quick", nothing],
  page: ["quick", anchor],
  list: ["quick", z.object({ name: z.enum(["Functions", "Types", "Data", "Strings"]) })],
  search: ["quick", z.object({ query: z.string() })],
  locate: ["quick", anchor],
  describe: ["quick", subject],
  instructions: ["quick", anchor],
  bytes: ["quick", z.object({ address: z.string(), size: z.int().min(0).max(MOST_BYTES) })],
  typeNames: ["quick", nothing],
  history: ["quick", nothing],
  classes: ["slow", nothing],
  related: ["slow", anchor],
  uses: ["slow", anchor.extend({ from })],
  evidence: ["slow", anchor.extend({ from })],
  lines: ["slow", z.object({ query: z.string().min(1), from })],
  graph: ["slow", anchor],
  ties: ["slow", anchor],
  diff: ["diff", nothing],
  edit: [
    "quick",
    z.object({
      operation: z.enum(OPERATIONS),
      subject: subject.optional(),
      operands: z.array(z.string()),
      was: z.string().optional(),
    }),
  ],
  analyse: ["quick", nothing],
  cancel: ["quick", nothing],
};
