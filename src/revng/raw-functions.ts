/** rev.ng's `RawFunctionDefinition` lists registers. Ours are C prototypes, and the code supplies the rest. */
import { isMapping } from "../tree/data-reader.ts";
import type { Losses } from "./losses.ts";
import { PLATFORMS } from "./platforms.ts";
import { integerIn, type Mapping, mappingsIn, saysSomething, take } from "./untyped.ts";

/** Elsewhere, registers are used in the order of their numbers. */
const X86_ORDER = { Arguments: ["rdi", "rsi", "rdx", "rcx"], ReturnValues: ["rax", "eax"] };
const byNumber = new Intl.Collator("en", { numeric: true }).compare;

/** Since version 11 a vector register goes by its widest name, though a value in it has at most 16 bytes. */
const registerOf = ({ Location }: Mapping): string =>
  String(Location).replace(/_.*/, "").replace(/^zmm/, "xmm");

function takeRegisters(definition: Mapping, field: keyof typeof X86_ORDER): Mapping[] {
  const rank = (register: string): number => {
    const fixed = X86_ORDER[field].indexOf(register);
    return fixed >= 0 ? fixed : /^(xmm|st|[vqf])\d/.test(register) ? 20 : 10;
  };
  const sorted = mappingsIn(take(definition, field)).sort(
    (a, b) => rank(registerOf(a)) - rank(registerOf(b)) || byNumber(registerOf(a), registerOf(b)),
  );
  return sorted.map((value) => {
    const comment = [value.Comment, `In ${registerOf(value)}.`].filter(Boolean).join("\n");
    take(value, "Location");
    return { ...value, Comment: comment };
  });
}

/** Rewrites the definition in place. `define` adds a struct to the model, and gives the type that names it. */
export function convertRawFunction(
  definition: Mapping,
  define: (struct: Mapping) => Mapping,
  losses: Losses,
): void {
  losses.note("a RawFunctionDefinition became a C prototype, with its registers only in comments");
  const platform = PLATFORMS.get(take(definition, "Architecture"));
  for (const field of ["PreservedRegisters", "FinalStackOffset"])
    if (saysSomething(take(definition, field)))
      losses.note(`RawFunctionDefinition.${field} is dropped: Osteon finds it in the code`);
  const stack = take(definition, "StackArgumentsType");
  const parameters = [
    ...takeRegisters(definition, "Arguments"),
    ...(isMapping(stack) ? [{ Name: "stack_arguments", Type: stack }] : []),
  ];
  definition.Kind = "CABIFunctionDefinition";
  definition.ABI = platform?.abi;
  definition.Arguments = parameters.map((parameter, Index) => ({ Index, ...parameter }));

  const results = takeRegisters(definition, "ReturnValues");
  if (results.length === 1) {
    const [{ Type, Name, Comment }] = results;
    definition.ReturnType = Type;
    definition.ReturnValueComment = [definition.ReturnValueComment, Name, Comment].filter(Boolean).join("\n");
  } else if (results.length > 1)
    definition.ReturnType = define(structOf(results, BigInt(platform?.pointerSize ?? 8)));
}

/** Each result has a word to itself, or more if it is a wider float. */
function structOf(results: readonly Mapping[], word: bigint): Mapping {
  let size = 0n;
  const fields = results.map((result) => {
    const offset = size;
    const wanted = (isMapping(result.Type) && integerIn(result.Type.Size)) || word;
    size += ((wanted + word - 1n) / word) * word;
    return { Offset: offset, ...result };
  });
  return { Size: size, Fields: fields };
}
