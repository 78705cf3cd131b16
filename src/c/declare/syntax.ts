/** C syntax trees. tree-sitter starts only asynchronously, so it runs in a thread that we wait for. */
import { BlockingWorker } from "../../support/blocking-worker.ts";

export interface SyntaxNode {
  /** tree-sitter's name for it. Of the unnamed nodes, only operators are kept. */
  readonly type: string;
  /** Its role in its parent, or empty. */
  readonly field: string;
  readonly start: number;
  readonly end: number;
  readonly children: readonly SyntaxNode[];
}

/** A top-level node, with the first fault in it. Bodies of functions are left out, faults and all. */
export interface TopLevel {
  readonly node: SyntaxNode;
  readonly fault: { readonly at: number; readonly expected?: string; readonly isTooDeep?: true } | undefined;
}

/** How deep declarations and expressions may nest. */
export const DEEPEST = 500;

let parser: BlockingWorker<string, string> | undefined;

export function parseC(text: string): TopLevel[] {
  parser ??= new BlockingWorker("c-parser");
  return JSON.parse(parser.call(text));
}

export function childOf(node: SyntaxNode, field: string): SyntaxNode | undefined {
  return node.children.find((child) => child.field === field);
}

/** A fault in the user's C, at a position in the source. */
export class DeclarationError extends Error {
  readonly at: number;
  constructor(at: number | SyntaxNode, message: string) {
    super(message);
    this.at = typeof at === "number" ? at : at.start;
  }
}

export function declaratorsOf(declaration: SyntaxNode): SyntaxNode[] {
  return declaration.children.filter(({ field }) => field === "declarator");
}
