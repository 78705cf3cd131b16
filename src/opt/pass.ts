import type { Analyses, IRContext } from "../ir/context.ts";

/** A transformation of one function. It keeps no state between runs. */
export interface Pass {
  /** Also its flag, after `--`. */
  readonly name: string;
  /** One line, for the command line's help. */
  readonly summary: string;
  /** The analyses that are still right after it has changed something. */
  readonly preserves: Analyses;
  /** Works on `context.fn`, and returns whether it changed anything. */
  run(context: IRContext): boolean;
}
