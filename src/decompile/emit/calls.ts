/** Which prototype spells each call. */

import { spellDeclaration, spellType } from "../../c/tree/spelling.ts";
import { CHAR, type CType, type FunctionType, pointeeOf, pointerTo, VOID } from "../../c/tree/types.ts";
import { assemblyNamed } from "../../ir/assembly.ts";
import { Op } from "../../ir/opcodes.ts";
import { type IRType, resultTypes } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { CATCHES, CAUGHT, COPY_CAUGHT } from "../../machine/exceptions.ts";
import type { DeclaredCallee, Environment } from "../environment.ts";
import { VA_ARG } from "../prepare/variable-arguments.ts";
import { bindingOfHelper, libraryHelperOf, literalOf } from "../std/helpers.ts";
import { defaultType } from "../values/machine-types.ts";
import { assemblyHelper } from "./assembly.ts";
import { type Binding, machineBinding } from "./binding.ts";
import { type Helper, helperVariable, intrinsicName } from "./helpers.ts";

export class CallEmitter {
  private readonly callees = new Map<Value, DeclaredCallee | undefined>();
  private readonly indirect = new Map<Value, { pointer: CType | undefined; binding: Binding }>();

  constructor(private readonly environment: Environment) {}

  /** What a direct call or an intrinsic reaches. */
  calleeOf(call: Value): DeclaredCallee | undefined {
    if (!this.callees.has(call))
      this.callees.set(call, call.op === Op.Intrinsic ? this.intrinsic(call) : this.environment.callee(call));
    return this.callees.get(call);
  }

  /** `pointer` is the type of the address that is called, whose prototype an indirect call may take. */
  bindingOf(call: Value, pointer: CType | undefined): Binding {
    const callee = this.calleeOf(call);
    if (callee !== undefined) return callee.binding;
    const known = this.indirect.get(call);
    if (known !== undefined && known.pointer === pointer) return known.binding;
    const pointee = pointer && pointeeOf(pointer)?.resolved;
    const binding = this.environment.bindIndirect(call, pointee?.kind === "function" ? pointee : undefined);
    this.indirect.set(call, { pointer, binding });
    return binding;
  }

  private intrinsic(instruction: Value): DeclaredCallee {
    const operation = libraryHelperOf(instruction);
    if (operation !== undefined) {
      const binding = bindingOfHelper(operation);
      return { variable: helperVariable(operation.name, binding.type), binding, parameterNames: [] };
    }
    if (literalOf(instruction) !== undefined) {
      const binding = machineBinding([], [pointerTo(CHAR, instruction.type.size)], -1);
      return { variable: helperVariable("", binding.type), binding, parameterNames: [] };
    }
    const inputs = instruction.operands.map(({ type }) => type);
    const takesPointers = instruction.name === CAUGHT || instruction.name === COPY_CAUGHT;
    const typeOf = (type: IRType): CType => (takesPointers ? pointerTo(VOID, type.size) : defaultType(type));
    const binding = machineBinding(inputs.map(typeOf), resultTypes(instruction.type).map(typeOf), -1);
    const assembly = assemblyNamed(instruction.name);
    const helper = assembly
      ? assemblyHelper(assembly, binding.type)
      : declareIntrinsic(
          intrinsicName(instruction.name, takesPointers ? [] : inputs, resultTypes(instruction.type)),
          binding.type,
        );
    // Later passes spell these two.
    if (instruction.name !== VA_ARG && instruction.name !== CATCHES) this.environment.require(helper);
    return { variable: helperVariable(helper.name, binding.type), binding, parameterNames: [] };
  }
}

function declareIntrinsic(name: string, { result, parameters }: FunctionType): Helper {
  const list = parameters.map((type) => spellType(type)).join(", ") || "void";
  return { name, kind: "intrinsic", text: `${spellDeclaration(result, `${name}(${list})`)};` };
}
