import type { MachineInstruction } from "../../machine/architecture.ts";
import type { Slice } from "../../machine/meaning/slice.ts";
import type { Address } from "../../support/address.ts";
import type { CodeMap, Extent } from "./code-map.ts";
import type { Routine, TracedBody } from "./routine.ts";
import type { TracedCode } from "./traced-code.ts";

/** An instruction, with the bytes of stack in use at it. */
export interface Position {
  readonly instruction: MachineInstruction;
  readonly depth: number;
}

/** What has been traced of one function so far, as the search for the targets of its jumps sees it. */
export interface Trace {
  readonly code: CodeMap;
  readonly routine: Routine;
  readonly body: TracedBody;
  readonly traced: TracedCode;
  /** The extents that the code has entered. */
  readonly extents: readonly Extent[];
  /** The fixed addresses that the code mentions. */
  readonly references: readonly Address[];
  /** For one query, backwards through the code. */
  slice(): Slice;
  /** What a jump to an address calls; undefined if the jump is local. */
  tailCallee(address: Address): Routine | undefined;
}
