/** The functions that stand for the standard library's operations. In the IR, each is an intrinsic. */
import { spellType } from "../../c/tree/spelling.ts";
import { CHAR, CONST, type CType, pointerTo, qualified, U64, VOID } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { type Binding, machineBinding } from "../emit/binding.ts";
import type { Helper } from "../emit/helpers.ts";
import type { DeclaredCallee } from "../environment.ts";
import type { LibraryHelper } from "./operation.ts";

const POINTER_SIZE = 8;

const INTRINSICS = new Map<string, LibraryHelper>();

/** Two libraries' helpers of one name differ in no more than the size of their object, and their text. */
export function intrinsicFor(helper: LibraryHelper): string {
  const name = `${helper.name}.${helper.objectSize}`;
  INTRINSICS.set(name, helper);
  return name;
}

/** The helper that an instruction calls, if it calls one. */
export const libraryHelperOf = (value: Value): Omit<LibraryHelper, "define"> | undefined =>
  value.op === Op.Intrinsic ? INTRINSICS.get(value.name) : undefined;

const LITERAL = "literal.";

/** The IR has no strings, so an intrinsic whose name holds the bytes gives their address. */
export const literalIntrinsic = (bytes: string): string =>
  LITERAL + Buffer.from(bytes, "latin1").toString("hex");

export const literalOf = (value: Value): string | undefined =>
  value.op === Op.Intrinsic && value.name.startsWith(LITERAL)
    ? Buffer.from(value.name.slice(LITERAL.length), "hex").toString("latin1")
    : undefined;

/** Whether it calls a helper that only reads. */
export const isAccessorCall = (instruction: Value): boolean =>
  libraryHelperOf(instruction)?.result !== undefined;

export function bindingOfHelper({ parameters, result }: Omit<LibraryHelper, "define">): Binding {
  const types: Record<LibraryHelper["parameters"][number], CType> = {
    object: pointerTo(result ? qualified(VOID, CONST) : VOID, POINTER_SIZE),
    text: pointerTo(qualified(CHAR, CONST), POINTER_SIZE),
    size: U64,
  };
  const results = result
    ? [result === "size" ? U64 : pointerTo(result === "text" ? CHAR : VOID, POINTER_SIZE)]
    : [];
  return machineBinding(
    parameters.map((kind) => types[kind]),
    results,
    -1,
  );
}

/** `callee` is the function that the inlined code calls, such as `operator delete`, whatever its prototype. */
export function defineHelper(helper: LibraryHelper, callee: DeclaredCallee | undefined): Helper {
  const type = callee?.variable.type.resolved;
  const parameters = type?.kind === "function" ? type.parameters : [];
  const cast = (to: CType, operand: string): string =>
    `(${spellType(to)})${operand.includes(" ") ? `(${operand})` : operand}`;
  const call = (...operands: string[]): string =>
    `${callee?.variable.name}(${parameters.map((each, index) => cast(each, operands[index] ?? "UNDEF")).join(", ")})`;
  return { name: helper.name, kind: "operation", text: `static inline ${helper.define(call)}` };
}
