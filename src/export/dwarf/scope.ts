// What a debugger is told of one function: its variables, where each one lies, and the line of each instruction.
import { returnAddressSize } from "../../abi/calling-convention.ts";
import { type PlacedPart, parsePlace } from "../../abi/place.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { Expression, FunctionDefinition, Variable } from "../../c/tree/nodes.ts";
import { isScalar } from "../../c/tree/types.ts";
import { forEachBody, operandsOf, takesPlace } from "../../c/tree/walk.ts";
import { Local } from "../../decompile/emit/locals.ts";
import {
  attempt,
  type DecompiledFunction,
  type DecompiledTree,
  type DecompileOptions,
  decompileFunction,
} from "../../decompile/index.ts";
import { type FunctionSymbol, Symbols } from "../../decompile/model/symbols.ts";
import { forEachExpression } from "../../decompile/tidy/walk.ts";
import { type MachineBlock, type MachineCode, readCode } from "../../machine/blocks.ts";
import { FunctionFacts } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { exportSignature, firstExported } from "../symbols.ts";
import { type ExportedPrototype, type ExportedVariable, exportCType } from "../types.ts";
import { type Followed, type Stay, Whereabouts } from "./whereabouts.ts";

/** Some bytes of a variable, and where they are at which instructions. */
export interface Piece {
  readonly offset: number;
  readonly size: number;
  /** Whether they are all its bytes. */
  readonly isWhole: boolean;
  readonly stays: readonly Stay[];
}

export interface ScopeLocal extends ExportedVariable {
  /** From the stack pointer on entry. Absent if it has no fixed place. */
  readonly frameOffset?: number | undefined;
  /** For a parameter of the C that the prototype lacks. */
  readonly pieces?: readonly Piece[];
}

/** The code from an address on is that of a line, which counts from 0 within the function's text. */
export type LineStart = readonly [Address, number];

export interface Scope {
  readonly signature: ExportedPrototype;
  /** For each parameter. */
  readonly pieces: readonly (readonly Piece[])[];
  readonly locals: readonly ScopeLocal[];
  /** By address. */
  readonly lines: readonly LineStart[];
}

/** A function's C and, unless it has none, its scope. It is a job for any thread. */
export function describeScope(
  program: Program,
  entry: Address,
  options: DecompileOptions,
): { code: DecompiledFunction; scope: Scope | undefined } {
  let tree: DecompiledTree | undefined;
  const code = decompileFunction(program, entry, options, (made) => {
    tree = made;
  });
  const outcome = attempt(() =>
    code.failure === undefined ? scopeOf(program, entry, present(tree), code) : undefined,
  );
  return { code, scope: "result" in outcome ? outcome.result : undefined };
}

function scopeOf(program: Program, entry: Address, tree: DecompiledTree, printed: DecompiledFunction): Scope {
  const table = currentTable(program.model);
  const entity = present(program.functionAt(entry));
  const code = readCode(program, new FunctionFacts(entity));
  const { locals, assignments } = variablesOf(tree.definition);
  const offsets = locals.map((local) => (local instanceof Local ? local.frameOffset : undefined));
  const objects = offsets.flatMap((start, index) =>
    start === undefined ? [] : { start, end: start + locals[index].type.size },
  );
  const parts = partsOf(program, tree.declaration);
  const { stays, isRealigned } = new Whereabouts(program.platform, code, parts.flat(), objects);
  const signature = present(exportSignature(program, entity, tree.declaration));
  const pieces = parts.map((own, index) => {
    const parameter = tree.definition.parameters[index];
    const assigned = assignments.get(parameter);
    return own.map((part) => {
      const all = present(stays.get(part));
      const { offset, size } = part;
      const isWhole = size === parameter.type.size;
      return {
        offset,
        size,
        isWhole,
        stays: assigned ? beforeAssignments(all, code.blocks[0], assigned) : all,
      };
    });
  });
  const first = firstExported(tree.declaration);
  const end = first + signature.parameters.length;
  const unlisted = tree.definition.parameters.flatMap(({ name, type }, index) =>
    index >= first && index < end ? [] : { name, type: exportCType(table, type), pieces: pieces[index] },
  );
  const declaredLocals = locals.map(({ name, type }, index) => {
    const declared =
      locals[index] instanceof Local ? entity.localVariables.get(locals[index].key) : undefined;
    const frameOffset = isRealigned ? undefined : offsets[index];
    return { name, type: exportCType(table, type, declared?.type), frameOffset };
  });
  return {
    signature,
    pieces: pieces.slice(first, end),
    locals: [...unlisted, ...declaredLocals],
    lines: linesOf(code, printed.lineAddresses),
  };
}

/** The locals that a function declares, and the statements that may change each variable, by their addresses. */
function variablesOf({ body }: FunctionDefinition) {
  const locals: Variable[] = [];
  const assignments = new Map<Variable, (Address | undefined)[]>();
  const visit = (expression: Expression, address: Address | undefined): void => {
    let place: Expression | undefined;
    if (expression.kind === "binary" && expression.operator === "=") place = expression.left;
    else if (expression.kind === "unary" && takesPlace(expression)) place = expression.operand;
    while (place?.kind === "member") place = place.record;
    if (place?.kind === "variable" && !assignments.get(place.variable)?.push(address))
      assignments.set(place.variable, [address]);
    for (const operand of operandsOf(expression)) visit(operand, address);
  };
  forEachBody(body, (list) => {
    for (const statement of list) {
      const declaration = statement.kind === "for" ? statement.start : statement;
      if (declaration && "variable" in declaration && declaration.variable) locals.push(declaration.variable);
      forEachExpression(statement, (expression) => visit(expression, statement.address));
    }
  });
  return { locals: [...new Set(locals)], assignments };
}

/** Where each parameter comes in. One that the code ignores is where the convention has it. */
function partsOf(program: Program, { binding, shape }: FunctionSymbol): (Followed & { offset: number })[][] {
  const { convention } = shape;
  const { type, declared } = binding;
  const usual = declared ? undefined : Symbols.of(program).signatures.passings.of(type);
  return binding.parameters.map((pieces, position) => {
    const parameter = type.parameters[position];
    const parts: readonly PlacedPart[] =
      pieces.length > 0
        ? pieces.map(({ index, offset }) => ({ offset, place: present(parsePlace(shape.arguments[index])) }))
        : (usual?.arguments[position] ?? []);
    const first = usual?.arguments[position].at(0)?.place;
    // However large it is, a value on the stack is in one piece.
    if (first && first.register === undefined && parts.every(({ place }) => place.register === undefined))
      return [
        { offset: 0, size: parameter.size, home: { offset: returnAddressSize(convention) + first.offset } },
      ];
    return parts
      .filter(({ place }) => place.register === undefined || place.offset === 0)
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, place }) => ({
        offset,
        size: Math.min(parameter.size - offset, isScalar(parameter) ? convention.wordSize : place.size),
        home:
          place.register === undefined
            ? { offset: returnAddressSize(convention) + place.offset }
            : { register: convention.registerNames.indexOf(place.register) },
      }));
  });
}

/** A parameter that the C assigns to is known to have its first value only until then, or until the code branches. */
function beforeAssignments(
  stays: readonly Stay[],
  { address: entry, instructions }: MachineBlock,
  assigned: readonly (Address | undefined)[],
): Stay[] {
  const last = instructions.find(({ address }) => assigned.includes(address)) ?? present(instructions.at(-1));
  return stays
    .filter(({ start, end }) => end > entry && start <= last.address)
    .map(({ start, end, home }) => ({
      start: Math.max(start, entry),
      end: Math.min(end, last.address + 1),
      home,
    }));
}

/**
 * A line has the address of the instruction that completes it: the store, the call or the branch. So the instructions
 * before that, back to the last line of their block, are its own too.
 */
function linesOf(
  { blocks, facts }: MachineCode,
  lineAddresses: readonly (Address | undefined)[],
): LineStart[] {
  const head = lineAddresses.indexOf(facts.entry);
  const lineAt = new Map<Address, number>();
  for (const [line, address] of lineAddresses.entries())
    if (address !== undefined && line > head && !lineAt.has(address)) lineAt.set(address, line);
  const starts: LineStart[] = [[facts.entry, head]];
  for (const { instructions } of blocks) {
    let start = instructions[0]?.address;
    for (const { address, next } of instructions) {
      const line = lineAt.get(address);
      if (line === undefined) continue;
      // The head keeps an instruction, at which a breakpoint finds all the parameters.
      starts.push([start === facts.entry && address !== start ? instructions[0].next : start, line]);
      start = next;
    }
  }
  return starts.sort(([a], [b]) => a - b);
}
