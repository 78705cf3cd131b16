import type { Value } from "../../ir/value.ts";
import type { MachineInstruction } from "../architecture.ts";
import type { MachineBlock } from "../blocks.ts";
import type { Processor, Workplace } from "./processor.ts";

/** Where a block that ends in a conditional jump goes. */
export interface Fork {
  readonly condition: Value;
  readonly ifTrue: MachineBlock;
  readonly ifFalse: MachineBlock;
}

/** How an instruction reads memory. */
export interface MemoryRead {
  readonly size: number;
  /** Whether its address has an index register. */
  readonly isIndexed: boolean;
  /** Whether it does nothing but load a register. */
  readonly isMove: boolean;
}

/**
 * What an architecture's instructions mean, as IR. Calls, jumps and returns need no meaning of their own: the lifter
 * builds them from their `flow`. The methods take only processors that `start` made.
 */
export interface Semantics {
  /** The intrinsics whose first input decides which of the others they read, as a system call's number does. */
  readonly openEndedIntrinsics: ReadonlySet<string>;
  start(workplace: Workplace): Processor;
  /** Emits an instruction whose flow is `next`. */
  execute(machine: Processor, instruction: MachineInstruction): void;
  /** For the processor's block. It may look past a successor that only completes the test. */
  fork(machine: Processor): Fork;
  /** Where an indirect call or jump goes. */
  destinationOf(machine: Processor, transfer: MachineInstruction): Value;
  /** The address that an instruction is about to read, if any. */
  addressReadBy(machine: Processor, instruction: MachineInstruction): Value | undefined;
  /** Does what the unwinder does between the call that ends the processor's block and its landing pad. */
  land(machine: Processor, exception: Value, selector: Value, argumentBytes: number): void;
  memoryReadOf(instruction: MachineInstruction): MemoryRead | undefined;
  isPrefetch(instruction: MachineInstruction): boolean;
}
