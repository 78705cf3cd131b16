// Flags are lazy: an instruction only records what it would set them from, and a later test builds the comparison.
// Which flags and conditions there are is up to the architecture.
import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { BOOL } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";

export interface Flags<Condition extends string = string> {
  /** Whether a condition holds. */
  test(builder: Builder, condition: Condition): Value;
}

/** A test of merged flags, whose phi still needs each predecessor's answer. */
export interface PendingTest {
  readonly condition: string;
  readonly phi: Value;
}

/** The flags at the start of a block whose predecessors may set them differently. */
export class MergedFlags implements Flags {
  private tests: PendingTest[] | undefined = undefined;

  constructor(
    private readonly block: Block,
    private readonly pending: PendingTest[],
  ) {}

  test(builder: Builder, condition: string): Value {
    this.tests ??= [];
    let test = this.tests.find((each) => each.condition === condition);
    if (test === undefined) {
      test = { condition, phi: builder.phi(this.block, BOOL) };
      this.tests.push(test);
      this.pending.push(test);
    }
    return test.phi;
  }
}
