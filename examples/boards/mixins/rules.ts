import type { Report } from "osteon/tree";
import type { Board } from "../out/typescript/model.js";

/** These rules hold in Python and on the command line too. */
export function rulesMixin() {
  return {
    checkRules(report: Report): void {
      for (const part of this.parts)
        if (this.layers === 1 && part.side === "Bottom")
          report(part, "a board of one layer has no bottom", "side");
    },
  } satisfies ThisType<Board>;
}
