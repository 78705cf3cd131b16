// Why the parameters that point to a struct share it.
import type { Parameter, Reason } from "../../../generated/typescript/evidence.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { within } from "../../page/content/place.ts";
import type { Link, Tie } from "../../page/content/questions.ts";
import { present } from "../../support/errors.ts";
import type { Pages } from "./pages.ts";

const REASONS: Partial<Record<Reason, string>> = {
  Class: "both point to one class",
  Declared: "a declaration says so",
  Argument: "one is passed as the other",
  Result: "one is returned as the other",
  Choice: "one variable holds either",
  Field: "one field holds both",
  Variable: "one global holds both",
  FrameSlot: "one slot of a frame holds both",
  Member: "both are the address of one member",
  Element: "they point into one array",
  Nested: "they lie in the same bytes of a struct and its member",
  Slot: "one pointer may call both functions",
  Copy: "one is copied to the other",
  Table: "they are tables with the same function",
  Method: "one holds a function that takes the other",
  Likeness: "their fields are alike",
};

export function tieOf(
  pages: Pages,
  { function: entry, index, joinedFunction, joinedIndex, reasons }: Parameter,
): Tie {
  const { table, links } = pages.writer;
  const linkTo = (address: string, position: number): Link => {
    const fn = present(table.model.functions.get(address));
    const name = table.names.parameters(present(prototypeOf(fn)))[position];
    return { place: within(links.ofSymbol(fn), name), name: `${table.names.of(fn)}.${name}` };
  };
  return {
    parameter: linkTo(entry, index),
    other: joinedFunction === "" ? undefined : linkTo(joinedFunction, joinedIndex),
    reason: reasons.map((reason) => REASONS[reason] ?? reason).join(", then "),
  };
}
