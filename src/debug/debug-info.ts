// All that import takes from debug info of any format, as plain data.
import type { Image } from "../binary/image.ts";
import type { Address } from "../support/address.ts";
import { mergeTypes } from "./types/merge.ts";
import { type SettleOptions, settleTypes } from "./types/settle.ts";
import { NO_DEFINITION, type TypeShape } from "./types/shape.ts";
import type { TypeGraph } from "./types/type-graph.ts";

export interface DebugInfo {
  readonly shapes: readonly TypeShape[];
  readonly functions: readonly DebugSymbol[];
  readonly variables: readonly DebugSymbol[];
}

/** A function or a variable. */
export interface DebugSymbol {
  /** With its namespaces and classes. */
  readonly name: string;
  /** What the symbol table calls it. */
  readonly symbolName: string;
  /** Undefined where it is only declared. For a thread-local variable, its offset. */
  readonly address: Address | undefined;
  /** Where the parts of a function start, other than the first. */
  readonly otherParts: readonly Address[];
  readonly isThreadLocal: boolean;
  /** Whether it is one copy of something described elsewhere, as the compiler's clones are. */
  readonly isInstance: boolean;
  /** Whether LLVM shows no place for one of its parameters. It drops those from local functions, unannounced before version 15. */
  readonly mayLackParameters: boolean;
  readonly isNoReturn: boolean;
  /** Its `prototype` or `variable` shape, or `NO_DEFINITION`. */
  shape: number;
  /** A function's variables that keep one place in its frame. */
  readonly locals: readonly DebugLocal[];
}

export interface DebugLocal {
  readonly name: string;
  /** From the stack pointer on entry. */
  readonly offset: number;
  /** Its `variable` shape, or `NO_DEFINITION`. */
  shape: number;
}

/** What the reader of a format is told, besides the debug info. */
export interface DebugRequest {
  readonly image: Image;
  /** Whether the binary has a use for the type of a symbol that is only declared. */
  readonly wantsDeclarationOf: (symbolName: string) => boolean;
  /** For what is missing from debug info that is otherwise sound. The file's name is added. */
  readonly warn: (text: string) => void;
}

/** Merges the types in `graph`. The symbols, whose shapes were its nodes, then refer to the result. */
export function settleDebugInfo(
  graph: TypeGraph,
  functions: readonly DebugSymbol[],
  variables: readonly DebugSymbol[],
  options: SettleOptions,
): DebugInfo {
  const { shapes, indexOf } = mergeTypes(graph);
  const isTrue = settleTypes(shapes, options);
  for (const symbol of [...functions, ...variables, ...functions.flatMap(({ locals }) => locals)])
    if (symbol.shape !== NO_DEFINITION)
      symbol.shape = isTrue[indexOf[symbol.shape]] ? indexOf[symbol.shape] : NO_DEFINITION;
  return { shapes, functions, variables };
}
