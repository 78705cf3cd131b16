// Turns the indices and paths of schema/syntax.yml into objects.
import type { FunctionCode, Value } from "../../generated/typescript/code.ts";
import type {
  BitField,
  DynamicFunction,
  Function,
  GlobalVariable,
  ImportedVariable,
  LocalVariable,
  StructField,
  UnionField,
} from "../../generated/typescript/project-model.ts";
import type { FunctionSyntax, SyntaxNode } from "../../generated/typescript/syntax.ts";
import { entityAt, functionAt } from "./answers.ts";

type Named =
  | Function
  | DynamicFunction
  | GlobalVariable
  | ImportedVariable
  | LocalVariable
  | StructField
  | BitField
  | UnionField;

const codes = new WeakMap<FunctionSyntax, FunctionCode>();
const treeOf = (node: SyntaxNode): FunctionSyntax => node.$owner as FunctionSyntax;

export function functionSyntaxMixin() {
  return {
    get function(): Function {
      return functionAt(this, this.entry);
    },
    /** The node of the whole function; nothing if it has a `failure`. */
    get root(): SyntaxNode | undefined {
      return this.nodes.at(0);
    },
  } satisfies ThisType<FunctionSyntax>;
}

export function syntaxNodeMixin() {
  return {
    get function(): Function {
      return treeOf(this).function;
    },
    get parent(): SyntaxNode | undefined {
      return this.parentIndex === undefined ? undefined : treeOf(this).nodes[this.parentIndex];
    },
    get children(): SyntaxNode[] {
      return this.childIndices.map((index) => treeOf(this).nodes[index]);
    },
    /** All the nodes inside it, each before its children. */
    get descendants(): SyntaxNode[] {
      const { nodes } = treeOf(this);
      let last = this.index;
      while (nodes[last].childIndices.length > 0)
        last = nodes[last].childIndices[nodes[last].childIndices.length - 1];
      return nodes.slice(this.index + 1, last + 1);
    },
    /** What it names or calls. A local has an entity only once the model says something of it. */
    get entity(): Named | undefined {
      return entityAt(this, this.entityPath);
    },
    /** The value of the function's `code()` that it spells. */
    get value(): Value | undefined {
      if (this.valueIndex === undefined) return undefined;
      const tree = treeOf(this);
      const code = codes.get(tree) ?? tree.function.code();
      codes.set(tree, code);
      return code.values[this.valueIndex];
    },
  } satisfies ThisType<SyntaxNode>;
}
