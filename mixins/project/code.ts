// Turns the indices and paths of schema/code.yml into objects.
import type { Block, FunctionCode, SwitchCase, Value } from "../../generated/typescript/code.ts";
import type {
  DynamicFunction,
  Function,
  GlobalVariable,
  ImportedVariable,
  StructField,
  TypeDefinition,
  UnionField,
} from "../../generated/typescript/project-model.ts";
import { entityAt, functionAt } from "./answers.ts";

const codeOf = (part: Block | Value): FunctionCode => part.$owner as FunctionCode;

export function functionCodeMixin() {
  return {
    get function(): Function {
      return functionAt(this, this.entry);
    },
    /** The values that the function is called with. */
    get parameters(): Value[] {
      return this.values.filter(({ opcode }) => opcode === "param");
    },
  } satisfies ThisType<FunctionCode>;
}

export function blockMixin() {
  return {
    /** Its instructions, in order. */
    get values(): Value[] {
      return this.valueIndices.map((index) => codeOf(this).values[index]);
    },
    get predecessors(): Block[] {
      return this.predecessorIndices.map((index) => codeOf(this).blocks[index]);
    },
    get successors(): Block[] {
      return this.successorIndices.map((index) => codeOf(this).blocks[index]);
    },
  } satisfies ThisType<Block>;
}

export function switchCaseMixin() {
  return {
    get block(): Block {
      return codeOf(this.$owner as Block).blocks[this.blockIndex];
    },
  } satisfies ThisType<SwitchCase>;
}

export function valueMixin() {
  return {
    get function(): Function {
      return codeOf(this).function;
    },
    get block(): Block | undefined {
      return this.blockIndex === undefined ? undefined : codeOf(this).blocks[this.blockIndex];
    },
    get operands(): Value[] {
      return this.operandIndices.map((index) => codeOf(this).values[index]);
    },
    get users(): Value[] {
      return this.userIndices.map((index) => codeOf(this).values[index]);
    },
    /** A call's arguments, in C's order. One that the code does not set is `undefined`. */
    get arguments(): (Value | undefined)[] {
      return this.argumentIndices.map((index) => (index < 0 ? undefined : codeOf(this).values[index]));
    },
    /** The function, import or variable that it calls or points into. */
    get entity(): Function | DynamicFunction | GlobalVariable | ImportedVariable | undefined {
      return entityAt(this, this.entityPath);
    },
    /** The definition that its type is, or points to. */
    get definition(): TypeDefinition | undefined {
      return entityAt(this, this.definitionPath);
    },
    /** The first of `fields`. */
    get field(): StructField | UnionField | undefined {
      return entityAt(this, this.fieldPaths.at(0));
    },
    /** The fields that it reads, writes or passes the address of, and after them those around these. */
    get fields(): (StructField | UnionField)[] {
      return this.fieldPaths.flatMap((path) => entityAt<StructField | UnionField>(this, path) ?? []);
    },
  } satisfies ThisType<Value>;
}
