/** The attributes that change how a function is called. Each is honoured or refused. */

import type { CABIFunctionDefinition } from "../../../generated/typescript/model.ts";
import { conventionsFor } from "../../abi/conventions.ts";
import { X86_CONVENTION } from "./dialects.ts";
import type { Note } from "./extensions.ts";
import type { DeclarationReader } from "./reader.ts";
import { DeclarationError, type SyntaxNode } from "./syntax.ts";

const CONVENTIONS = new Set(
  `ms_abi sysv_abi regparm sseregparm stdcall fastcall thiscall pascal vectorcall regcall callee_pop_aggregate_return
  preserve_most preserve_all preserve_none no_caller_saved_registers no_callee_saved_registers interrupt swiftcall
  swiftasynccall intel_ocl_bicc pcs aarch64_vector_pcs aarch64_sve_pcs riscv_vector_cc usercall ${X86_CONVENTION}`.split(
    /\s+/,
  ),
);

export function isConvention({ name }: Note): boolean {
  return CONVENTIONS.has(name);
}

/** A function declarator, with the prototype that it made. */
export interface SpelledPrototype {
  readonly node: SyntaxNode;
  readonly prototype: CABIFunctionDefinition;
}

/**
 * `spelled` runs inwards, towards the name. An attribute belongs to the innermost declarator around it, as in
 * `int (__attribute__((ms_abi)) *pick(void))(int)`, and otherwise to the innermost of all.
 */
export function applyConventions(
  { model }: DeclarationReader,
  spelled: readonly SpelledPrototype[],
  notes: readonly Note[],
): void {
  for (const { name, start } of notes.filter(isConvention)) {
    // Windows' compilers accept the conventions of x86 anywhere, and IDA calls every 64-bit one `__fastcall`.
    const isOfX86 =
      name === X86_CONVENTION ||
      (model.defaultAbi.startsWith("Microsoft") && /^(std|fast|this)call$/.test(name));
    if (isOfX86 && model.architecture !== "x86") continue;
    const abi = isOfX86
      ? "Other"
      : conventionsFor(model.architecture).find(({ attribute }) => attribute === name)?.abi;
    if (abi === undefined)
      throw new DeclarationError(
        start,
        `the attribute "${name}" changes the calling convention, and is not supported`,
      );
    const owner = spelled.findLast(({ node }) => node.start <= start && start < node.end) ?? spelled.at(-1);
    if (owner === undefined)
      throw new DeclarationError(
        start,
        `"${name}" must stand in the declaration that lists the function's parameters`,
      );
    owner.prototype.abi = abi;
  }
}
