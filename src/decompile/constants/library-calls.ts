/** Recognises the system library's functions in the C tree. */
import { withoutConversions } from "../../c/tree/conversions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { I32 } from "../../c/tree/types.ts";
import { helperVariable } from "../emit/helpers.ts";

export const ERRNO = helperVariable("errno", I32);

/** The name of the import that an expression calls. The instruction for a system call counts as `syscall`. */
export function libraryCallee(expression: Expression): string | undefined {
  const callee = expression.kind === "call" ? withoutConversions(expression.callee) : undefined;
  if (callee?.kind !== "variable") return undefined;
  const { role, name, identity } = callee.variable;
  if (role === "helper") return name.startsWith("osteon_syscall") ? "syscall" : undefined;
  return identity.startsWith("/ImportedDynamicFunctions/") ? name : undefined;
}
