// The functions of a recompilable file: the decompiler's own text, and whether it can be trusted to run.

import { parsePlace } from "../abi/place.ts";
import { decompileFunction, type Helper, type SymbolReference } from "../decompile/index.ts";
import { Symbols } from "../decompile/model/symbols.ts";
import type { Caution } from "../machine/caution.ts";
import type { Program } from "../machine/program.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { defineIntrinsic, describeIntrinsic } from "./intrinsics.ts";

export interface RecompiledBody {
  readonly text: string;
  /** Where the text names a global variable: a start and an end for each. */
  readonly mentions: readonly (readonly [number, number])[];
  readonly self: SymbolReference;
  readonly references: readonly SymbolReference[];
  readonly helpers: readonly Helper[];
  /** Why it cannot be compiled to do what the original does. */
  readonly problem: string | undefined;
}

export interface BodyOptions {
  readonly caution: Caution;
  readonly optimisation?: readonly string[] | undefined;
}

/**
 * Code addresses other than entries are mere numbers in the new binary. That serves the labels of a known
 * jump, and sums that only pass through the code, but not a function or a label that the model lacks.
 */
function strayCode(
  program: Program,
  entry: Address,
  references: readonly SymbolReference[],
): string | undefined {
  const { image } = program;
  const hasJumps = program.functionAt(entry)?.jumpTables.length !== 0;
  for (const { kind, address } of references) {
    const frame = kind === "data" && address !== undefined ? image.frameAt(address) : undefined;
    if (address === undefined || frame === undefined || (hasJumps && program.functionContaining(address)))
      continue;
    if (frame.start === address || frame === image.frameAt(entry))
      return `it uses the code at ${formatAddress(address)}, which is neither a function nor the target of a jump`;
  }
  return undefined;
}

/** The chain of a nested function becomes a parameter, which only works if no trampoline on the stack passes it. */
function nestedFunction(program: Program, entry: Address): string | undefined {
  const { registerNames, staticChain } = program.platform.convention;
  const hasChain = program
    .functionAt(entry)
    ?.signature.arguments.some((label) => parsePlace(label)?.register === registerNames[staticChain]);
  const hasTrampolines = hasChain && program.image.relinking?.hasExecutableStack;
  return hasTrampolines ? "it is a nested function, which may be called through a trampoline" : undefined;
}

/** The new file's own calls keep no register that C does not, but another binary's rely on the convention. */
function foreignConvention(program: Program, entry: Address): string | undefined {
  const entity = program.functionAt(entry);
  if (entity === undefined || entity.exportedNames.length === 0) return undefined;
  const symbols = Symbols.of(program);
  const declared = symbols.table.of(entity.prototype).resolved;
  const isKept =
    declared.kind !== "function" || declared.convention === symbols.function(entity).binding.type.convention;
  return isKept ? undefined : "it is exported, in a calling convention that its C cannot have";
}

/** Control enters the middle of compiled code with any register or frame slot live, which no signature describes. */
function splitFunction(program: Program, entry: Address): string | undefined {
  const start = program.splitFrom(entry);
  return start === undefined
    ? undefined
    : `it was defined in the middle of the function at ${formatAddress(start)}`;
}

/** The definition of the function at `entry`, as plain data. */
export function recompilableBody(
  plain: Program,
  entry: Address,
  { optimisation, caution }: BodyOptions,
): RecompiledBody {
  const program = plain.withCaution(caution);
  const decompiled = decompileFunction(program, entry, {
    optimisation,
    spans: true,
    isInPlace: true,
  });
  const { text, self, references, failure } = decompiled;
  const helpers = decompiled.helpers.map((helper) => defineIntrinsic(program.platform, helper));
  const unknown = helpers.find(({ kind }) => kind === "intrinsic");
  const mentions = decompiled.spans
    .filter(({ kind }) => kind === "global")
    .map(({ start, end }) => [start, end] as const);
  const problem =
    failure ??
    splitFunction(program, entry) ??
    (unknown && describeIntrinsic(unknown)) ??
    strayCode(program, entry, references) ??
    nestedFunction(program, entry) ??
    foreignConvention(program, entry);
  return { text, mentions, self, references, helpers, problem };
}

/** The text, with the variables in `renamed` under their other names. */
export function textWithNames(
  { text, mentions }: RecompiledBody,
  renamed: ReadonlyMap<string, string>,
): string {
  let result = "";
  let copied = 0;
  for (const [start, end] of mentions) {
    const name = renamed.get(text.slice(start, end));
    if (name === undefined) continue;
    result += text.slice(copied, start) + name;
    copied = end;
  }
  return result + text.slice(copied);
}
