import type { Expression, Statement } from "../../c/tree/nodes.ts";
import type { Address } from "../../support/address.ts";
import { firstVisits, postorder } from "../../support/graph.ts";
import { countCalls } from "../tidy/walk.ts";

/** What a multi-way node switches on. */
export interface Selection {
  readonly value: Expression;
  /** The case values that lead to each successor. */
  readonly values: readonly (readonly bigint[])[];
  /** Whether successor 0 takes all other values. Otherwise no other value occurs. */
  readonly hasDefault: boolean;
}

/** A `try` block, by the types that its handlers take. */
export interface TryBlock {
  readonly types: readonly string[];
}

/**
 * Straight-line C and the way on from it. With a `condition`, control goes to successor 0 if it holds and
 * to successor 1 if not. Without successors, the last statement returns or never finishes.
 */
export class FlowNode {
  statements: Statement[] = [];
  successors: FlowNode[] = [];
  condition: Expression | undefined;
  selection: Selection | undefined;
  /** Its successors are then the block's body, its handlers, and the nodes that must come after them all. */
  opens: TryBlock | undefined;
  /** In a function that catches: the innermost block that guards its calls; null if they may throw, and none does. */
  within: TryBlock | null | undefined;

  /** The instruction that ends it. */
  exitAddress: Address | undefined;
  /** The number of edges to it, as `simplifyGraph` keeps it. */
  entries = 0;

  constructor(
    /** Dense within a graph, for side tables. */
    readonly id: number,
    readonly address: Address,
  ) {}

  /** How many calls its statements and its condition make. */
  get calls(): number {
    let calls = this.condition === undefined ? 0 : countCalls(this.condition);
    for (const statement of this.statements) {
      const expression =
        statement.kind === "return"
          ? statement.value
          : statement.kind === "expression"
            ? statement.expression
            : undefined;
      if (expression !== undefined) calls += countCalls(expression);
    }
    return calls;
  }

  /** Roughly, the lines that it prints as. */
  get weight(): number {
    return this.statements.length + (this.successors.length > 1 ? 1 : 0);
  }
}

/** A function's control flow. The first node is the entry, and no edge leads to it. */
export class FlowGraph {
  readonly nodes: FlowNode[] = [];
  /** How many calls the function makes. */
  calls = 0;

  add(address: Address): FlowNode {
    const node = new FlowNode(this.nodes.length, address);
    this.nodes.push(node);
    return node;
  }

  /** The nodes that the entry reaches, each after its successors but for cycles. */
  postOrder(): FlowNode[] {
    const enter = firstVisits<FlowNode>(new Uint8Array(this.nodes.length), ({ id }) => id);
    return postorder(this.nodes[0], (node, index) => node.successors.at(index), enter);
  }
}
