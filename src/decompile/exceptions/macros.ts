/** `try`, `catch` and `throw` in a file that is C. They compile, and stand for what only the C++ runtime can do. */
import { bitCast } from "../../c/tree/conversions.ts";
import { call, reference } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { FunctionType, pointerTo, VOID } from "../../c/tree/types.ts";
import type { Value } from "../../ir/value.ts";
import { builtin, type Helper, helperVariable } from "../emit/helpers.ts";
import type { Environment } from "../environment.ts";

export const TRY_AND_CATCH: Helper = {
  name: "try",
  kind: "intrinsic",
  text: `bool osteon_catches(const char *type); /* Whether the block before was left by such an exception. */
#define try if (!osteon_catches(""))
#define catch(...) else if (osteon_catches(#__VA_ARGS__))`,
};

const THROW: Helper = {
  name: "throw",
  kind: "intrinsic",
  text: `_Noreturn void osteon_throw(void *object, const char *type);
#define throw(object, ...) osteon_throw((void *)(object), #__VA_ARGS__)`,
};

const RETHROW: Helper = { name: "rethrow", kind: "intrinsic", text: "_Noreturn void rethrow(void);" };

/** As a macro's argument. A name that could be more than that, as one from a hostile file, keeps only its words. */
export function asArgument(type: string): string {
  let depth = 0;
  for (const each of type) if (depth >= 0) depth += Number(each === "(") - Number(each === ")");
  const plain = depth === 0 ? type : type.replace(/[()]/g, "_");
  return plain.replace(/[^\w :<>,*&()[\].~+-]/g, "_");
}

/** The spelling of a call, if it throws. `use` spells an operand. */
export function spellThrow(
  instruction: Value,
  environment: Environment,
  use: (value: Value) => Expression,
): Expression | undefined {
  const { exceptions } = environment;
  if (exceptions === undefined || exceptions.showsCleanups) return undefined;
  const role = exceptions.roleOf(instruction);
  if (role === "rethrow" || (role === "throw" && instruction.operands[2]?.is(0))) {
    environment.require(RETHROW);
    return builtin(RETHROW.name, VOID, []);
  }
  const type = exceptions.thrownType(instruction);
  if (type === undefined) return undefined;
  environment.require(THROW);
  const [, thrown] = instruction.operands;
  const object = bitCast(use(thrown), pointerTo(VOID, thrown.type.size));
  const name: Expression = { kind: "verbatim", type: object.type, text: asArgument(type) };
  return call(
    reference(helperVariable(THROW.name, new FunctionType(VOID, [object.type, name.type], false))),
    [object, name],
  );
}
