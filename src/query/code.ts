// A function's IR as the plain data of schema/code.yml.

import {
  Block,
  type BlockInit,
  Value as CodeValue,
  FunctionCode,
  Region,
  SwitchCase,
  type SwitchCaseInit,
  type ValueInit,
} from "../../generated/typescript/code.ts";
import type { Binary } from "../../generated/typescript/model.ts";
import { definitionPath, linkedPath } from "../c/names/paths.ts";
import { spellType } from "../c/tree/spelling.ts";
import { pointeeOf } from "../c/tree/types.ts";
import type { Variables } from "../decompile/emit/variables.ts";
import { accessesOf, type FieldAccess, fieldOf } from "../decompile/evidence/find-accesses.ts";
import { type ResolvedFunction, resolveAddresses } from "../decompile/function-tree.ts";
import { attempt, optimisedCode } from "../decompile/index.ts";
import { Symbols } from "../decompile/model/symbols.ts";
import { DefUse } from "../ir/analysis/def-use.ts";
import { instructionsIn } from "../ir/block.ts";
import { floatToNumber } from "../ir/float.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op, opName } from "../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../ir/value.ts";
import type { Program } from "../machine/program.ts";
import { type Address, addressBits } from "../support/address.ts";
import { pathOf } from "../tree/index.ts";
import { argumentsOf, entityOf, literalOf } from "./operands.ts";
import { describeStructure, type StructureData } from "./regions.ts";

/** Plain data, which can cross between threads. */
export interface CodeData extends StructureData {
  readonly blocks: readonly (Omit<BlockInit, "cases"> & { readonly cases: readonly SwitchCaseInit[] })[];
  readonly values: readonly ValueInit[];
}

const HAS_OFFSET = new Set([Op.Frame, Op.Import, Op.Result, Op.MemCopy]);

export const knownAddress = (address: Address | undefined): bigint | undefined =>
  address === undefined || address === NO_ADDRESS ? undefined : addressBits(address);

/** The index that scripts know each value by. The map is in that order. */
export function numberValues(fn: IRFunction): Map<Value, number> {
  const instructions = instructionsIn(fn.blocks);
  const values = new Set([...fn.parameters, ...instructions]);
  for (const { operands } of instructions) for (const operand of operands) values.add(operand);
  return new Map(Array.from(values, (value, index) => [value, index]));
}

/** By instruction. A field that holds others comes after those that do not. */
function fieldPaths(model: Binary, resolved: ResolvedFunction): Map<Value, string[]> {
  const holdsOthers = (access: FieldAccess): number => {
    let type = fieldOf(model, access).type?.resolved();
    while (type?.kind === "ArrayType") type = type.elementType?.resolved();
    return Number(type !== undefined && "fields" in type);
  };
  const pathsOf = (accesses: FieldAccess[]): string[] =>
    accesses.sort((a, b) => holdsOthers(a) - holdsOthers(b)).map((each) => pathOf(fieldOf(model, each)));
  return new Map(
    Array.from(accessesOf(resolved), ([value, accesses]) => [value, [...new Set(pathsOf(accesses))]]),
  );
}

function parameterName({ environment }: Variables, { imm }: Value): string | undefined {
  const { binding, parameterNames } = environment.self;
  return parameterNames[binding.parameters.findIndex((pieces) => pieces.some(({ index }) => index === imm))];
}

/** Without `resolved`, values have no types and no fields. `numberValues` tells which value has which index. */
export function describeCode(program: Program, fn: IRFunction, resolved?: ResolvedFunction): CodeData {
  const indices = numberValues(fn);
  const blockIndices = new Map(fn.blocks.map((block, index) => [block, index]));
  const indexOf = (value: Value | undefined): number => (value && indices.get(value)) ?? -1;
  const blockIndexOf = (block: IRFunction["entry"]): number => blockIndices.get(block) ?? -1;
  const uses = new DefUse(fn);
  const { table } = Symbols.of(program);
  const variables = resolved?.variables;
  const fields = resolved && fieldPaths(program.model, resolved);

  function describeValue(value: Value, index: number): ValueInit {
    const { op, operands, block } = value;
    const isCall = op === Op.Call;
    const type = value.type.size > 0 ? variables?.types.typeOf(value) : undefined;
    const definition = type && table.definitionOf((pointeeOf(type) ?? type).resolved);
    const entity = entityOf(program, isCall ? operands[0] : value);
    const ownName = op === Op.Param && variables ? parameterName(variables, value) : undefined;
    const passed = isCall ? argumentsOf(value, variables?.calls.calleeOf(value)?.binding) : [];
    return {
      index,
      opcode: opName(op),
      type: type && spellType(type),
      size: value.type.size,
      address: knownAddress(value.address),
      blockIndex: block ? blockIndexOf(block) : undefined,
      operandIndices: operands.map(indexOf),
      userIndices: [...new Set(uses.users(value))].map(indexOf),
      argumentIndices: passed.map((argument) => indexOf(argument.value)),
      name: entity ? table.names.of(entity) : op === Op.Intrinsic ? value.name : ownName,
      // One constant serves all its users, so no user's type says how to read it.
      ...literalOf(program, value, undefined),
      real: op === Op.Const && value.type.isFloat ? floatToNumber(value.type, value.bits) : undefined,
      offset: HAS_OFFSET.has(op) ? BigInt(value.imm) : undefined,
      entityPath: entity && linkedPath(entity),
      definitionPath: definition && definitionPath(definition),
      fieldPaths: fields?.get(value),
    };
  }

  const blocks = fn.blocks.map((block, index) => ({
    index,
    address: knownAddress(block.address),
    valueIndices: block.instructions().map(indexOf),
    predecessorIndices: block.predecessors.map(blockIndexOf),
    successorIndices: block.successors.map(blockIndexOf),
    cases: (block.last?.op === Op.Switch ? block.last.cases : []).map(({ value, successor }) => ({
      constant: BigInt(value),
      blockIndex: blockIndexOf(block.successors[successor]),
    })),
  }));
  return { blocks, values: [...indices.keys()].map(describeValue), ...describeStructure(fn, blockIndexOf) };
}

/** A job for any thread. */
export function codeJob(program: Program, entry: Address, optimisation: readonly string[] | undefined) {
  return attempt(() => {
    const { fn, environment } = optimisedCode(program, entry, { optimisation });
    return describeCode(program, fn, resolveAddresses(fn, environment));
  });
}

export function toFunctionCode(
  entry: bigint,
  name: string,
  { blocks, values, regions, structuredOrder }: CodeData,
): FunctionCode {
  return new FunctionCode({
    entry,
    name,
    blocks: blocks.map(
      (block) => new Block({ ...block, cases: block.cases.map((each) => new SwitchCase(each)) }),
    ),
    values: values.map((value) => new CodeValue(value)),
    regions: regions.map((region) => new Region(region)),
    structuredOrder,
  });
}
