// Functions and variables as the C declares them.
import type {
  DynamicFunction,
  GlobalVariable,
  ImportedVariable,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { displayName } from "../binary/demangle.ts";
import { declaredType } from "../c/header/symbols.ts";
import { currentTable } from "../c/tree/current-table.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import { attempt } from "../decompile/index.ts";
import { type FunctionSymbol, Symbols } from "../decompile/model/symbols.ts";
import type { Program } from "../machine/program.ts";
import { type ExportedPrototype, type ExportedType, exportCType, exportPrototype } from "./types.ts";

type Callable = ModelFunction | DynamicFunction;

/** How the C declares a function. Undefined where no code is read, or its signature makes no sense. */
export function declarationOf(program: Program, entity: Callable): FunctionSymbol | undefined {
  if (!program.platform.canLift) return undefined;
  const outcome = attempt(() => Symbols.of(program).function(entity));
  return "result" in outcome ? outcome.result : undefined;
}

/** The place, among the parameters of the C, of the first that is exported. */
export const firstExported = ({ hasPrototype, binding }: FunctionSymbol): number =>
  Number(hasPrototype && binding.hasResultPointer);

/**
 * The model's prototype, with its parameters' names, unless the `declaration` could not use that. So it lacks those that
 * only the C spells: the address for a result, which other tools place by themselves, and registers that are only passed on.
 * A struct that is passed by reference is a pointer, as in the C.
 */
export function exportSignature(
  { model }: Program,
  entity: Callable,
  declaration: FunctionSymbol | undefined,
): ExportedPrototype | undefined {
  const table = currentTable(model);
  const prototype = prototypeOf(entity);
  if (declaration === undefined) {
    if (prototype === undefined) return undefined;
    const [plain, names] = [exportPrototype(table, prototype), table.names.parameters(prototype)];
    return {
      ...plain,
      parameters: plain.parameters.map(({ type }, index) => ({ name: names[index], type })),
    };
  }
  const { binding, parameterNames, hasPrototype } = declaration;
  const { result, parameters, isVariadic, convention } = binding.type;
  const all = parameters.map((type, index) => {
    const argument = prototype?.arguments.get(binding.hasResultPointer ? index - 1 : index);
    const comment = argument?.comment ?? "";
    return { name: parameterNames[index], type: exportCType(table, type, argument?.type), comment };
  });
  const first = firstExported(declaration);
  if (prototype && hasPrototype)
    return {
      ...exportPrototype(table, prototype),
      parameters: all.slice(first, first + prototype.arguments.length),
    };
  return {
    kind: "function",
    result: exportCType(table, result, prototype?.returnType),
    parameters: all,
    isVariadic,
    abi: convention === "unknown" ? "Other" : convention?.abi,
  };
}

export function exportVariableType(
  table: TypeTable,
  variable: GlobalVariable | ImportedVariable,
): ExportedType {
  return exportCType(table, declaredType(table, variable), variable.type);
}

/** The mangled symbol, unless it has since got another name. */
export function mangledName({ name, linkageName }: ModelFunction | GlobalVariable): string | undefined {
  return linkageName !== "" && displayName(linkageName) === name ? linkageName : undefined;
}
