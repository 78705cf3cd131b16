/** Turns a function's blocks into a flow graph of C statements. Phis become copies on the edges. */

import { asInteger, convert, integer } from "../../c/tree/conversions.ts";
import { assign, call, reference, string } from "../../c/tree/expressions.ts";
import type { Expression, Statement } from "../../c/tree/nodes.ts";
import {
  type CType,
  FunctionType,
  isInteger,
  isPointer,
  isSigned,
  pointerTo,
  qualified,
  sameType,
  unqualified,
  VOID,
} from "../../c/tree/types.ts";
import type { Block } from "../../ir/block.ts";
import { phiInputs } from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import { TypeKind } from "../../ir/types.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import type { ExpressionOrigins } from "../access/origins.ts";
import { spellThrow } from "../exceptions/macros.ts";
import { isPlainCopy } from "../prepare/block-moves.ts";
import { inputsKey } from "../prepare/blocks.ts";
import { storedText } from "../prepare/stored-text.ts";
import { VA_ARG } from "../prepare/variable-arguments.ts";
import { literalOf } from "../std/helpers.ts";
import { FlowGraph, type FlowNode } from "../structure/flow-node.ts";
import { markFinal } from "../tidy/jumps.ts";
import { accessAt, asCharacter, asExtra } from "./bits.ts";
import { type Copy, sequenceCopies } from "./copies.ts";
import { ExpressionBuilder, unspecified } from "./expressions.ts";
import { builtin, HIDDEN_FUNCTION, helperVariable, ONCE, stackBytesType, typeHelpers } from "./helpers.ts";
import { copyBytes, copyText } from "./memory-calls.ts";
import { asMachineValue, assemble, isWhole, readPiece, type Scratch } from "./pieces.ts";
import type { Variables } from "./variables.ts";

/** Where the C library takes a character as an `int`. */
const CHARACTER_POSITIONS = new Map([
  ...["strchr", "strrchr", "strchrnul", "memchr", "memrchr", "rawmemchr"].map((name) => [name, 1] as const),
  ...["putc", "fputc", "putchar", "ungetc"].flatMap((name) => [
    [name, 0] as const,
    [`${name}_unlocked`, 0] as const,
  ]),
]);

export class GraphBuilder implements Scratch {
  readonly graph = new FlowGraph();
  private readonly expressions: ExpressionBuilder;
  /** By block ID. */
  private readonly nodes: FlowNode[] = [];
  private readonly edges = new Map<string, FlowNode>();
  private node: FlowNode;
  private address: Address | undefined;

  constructor(
    private readonly variables: Variables,
    private readonly origins: ExpressionOrigins | undefined,
  ) {
    this.expressions = new ExpressionBuilder({
      environment: variables.environment,
      types: variables.types,
      origins,
      held: (value) => variables.held(value),
      anchor: (leaf) => variables.anchor(leaf),
      called: (value) => this.called(value),
    });
    const { environment } = variables;
    this.requireTypes(environment.self.binding.type);
    if (environment.isCautious) environment.require(ONCE);
    for (const block of variables.cfg.order) this.nodes[block.id] = this.graph.add(block.address);
    this.node = this.graph.nodes[0];
    for (const value of variables.uses.instructions) {
      if (value.op === Op.Phi || !variables.isStatement(value)) continue;
      this.node = this.nodes[present(value.block).id];
      this.address = value.address === NO_ADDRESS ? undefined : value.address;
      if (value.op >= Op.Jump) this.terminator(value, present(value.block));
      else this.instruction(value);
    }
  }

  temporary(type: CType, qualifiers = 0): Expression {
    const local = this.variables.locals.addTemporary(qualified(unqualified(type), qualifiers));
    local.isInMemory = !isWhole(type, []);
    return reference(local);
  }

  prepare(expression: Expression): void {
    this.add({ kind: "expression", expression, address: this.address });
  }

  private add(statement: Statement): void {
    this.node.statements.push(statement);
  }

  private instruction(value: Value): void {
    const { expressions, variables } = this;
    const target = variables.held(value);
    const text = storedText(value);
    if (text !== undefined)
      this.prepare(expressions.traced(copyText(expressions.use(value.operands[0]), text), value));
    else if (value.op === Op.MemCopy && value.operands[2].is(1))
      this.prepare(expressions.traced(this.copy(value), value));
    else if (value.op === Op.Store && variables.needsExactWidth(value))
      this.prepare(expressions.define(value));
    else if (value.op === Op.Store) {
      const stored = expressions.use(value.operands[1]);
      this.prepare(
        expressions.traced(assign(expressions.access(value, unqualified(stored.type)), stored), value),
      );
    } else if (value.op === Op.VaStart) this.startArguments(value);
    else if (target !== undefined) {
      const defined = expressions.define(value);
      if (value.op === Op.Add || value.op === Op.Sub) this.origins?.noteAddress(defined, value);
      this.prepare(expressions.traced(assign(expressions.traced(target, value), defined), value));
    } else
      this.prepare(
        value.op === Op.Call || value.op === Op.Intrinsic ? this.call(value) : expressions.define(value),
      );
  }

  /** A struct's assignment, if both sides have the same one. */
  private copy(instruction: Value): Expression {
    const { operands, imm: size } = instruction;
    const [to, from] = operands.map((operand) => this.expressions.use(operand));
    const [one, other] = operands.slice(0, 2).map((address) => this.variables.types.recordAt(address, size));
    return one !== undefined &&
      other !== undefined &&
      sameType(one, other) &&
      this.variables.environment.isForReader
      ? assign(accessAt(to, one), accessAt(from, one))
      : copyBytes(to, from, size, !isPlainCopy(instruction));
  }

  private startArguments({ operands: [list] }: Value): void {
    const { environment, parameters } = this.variables;
    const { convention } = environment.self.binding.type;
    const prefix = typeof convention === "object" ? convention.builtinPrefix : "";
    const name = `${prefix}va_start`;
    const text = `#define ${name}(list, last) __builtin_${name}(*(__builtin_${prefix}va_list *)(list), last)`;
    environment.require({ name, kind: "function", text });
    const last = reference(present(parameters.at(-1), "a named parameter"));
    this.prepare(
      builtin(name, VOID, [convert(this.expressions.use(list), pointerTo(VOID, list.type.size)), last]),
    );
  }

  private nextArgument(instruction: Value): Expression {
    const { environment, types } = this.variables;
    const text =
      "#define va_arg(list, type) __builtin_va_arg(*(__builtin_va_list *)(list), __typeof__(type))";
    environment.require({ name: VA_ARG, kind: "function", text });
    const list = this.expressions.use(instruction.operands[0]);
    const type = types.typeOf(instruction);
    const macro = helperVariable(VA_ARG, new FunctionType(type, [], true));
    return call(reference(macro), [list, { kind: "type", type }]);
  }

  /** The value of a call, or of one of its results. */
  private called(value: Value): Expression {
    const source = value.op === Op.Result ? value.operands[0] : value;
    const { result } = this.variables.bindingOf(source);
    if (value !== source)
      return readPiece(present(this.variables.held(source)), result[value.imm], value.type);
    const expression = this.call(value);
    if (value.type.kind === TypeKind.Tuple) return expression;
    if (this.variables.returnsWhole(value)) return asMachineValue(expression, value.type);
    const whole = this.temporary(expression.type);
    this.prepare(assign(whole, expression));
    return readPiece(whole, result[0], value.type);
  }

  private call(instruction: Value): Expression {
    const { variables, expressions } = this;
    if (instruction.op === Op.Intrinsic && instruction.name === VA_ARG) return this.nextArgument(instruction);
    const literal = literalOf(instruction);
    if (literal !== undefined) return string(literal, instruction.type.size);
    const thrown = spellThrow(instruction, variables.environment, (operand) => expressions.use(operand));
    if (thrown !== undefined) return expressions.traced(thrown, instruction);
    const { type: bound, parameters, extras } = variables.bindingOf(instruction);
    let type = bound;
    const callee = variables.calls.calleeOf(instruction);
    const first = instruction.op === Op.Call ? 1 : 0;
    const values = instruction.operands.slice(first).map((operand) => expressions.use(operand));
    const operands = parameters.map((pieces, position) =>
      assemble(bound.parameters[position], pieces, values, this),
    );
    // After an `a` and a `b`, a `c` is only the next letter.
    const names = callee?.parameterNames.includes("b") ? [] : callee?.parameterNames;
    const character = callee && (CHARACTER_POSITIONS.get(callee.variable.name) ?? names?.indexOf("c"));
    if (character !== undefined && operands[character] !== undefined)
      operands[character] = asCharacter(operands[character], this.variables.environment.table.dataModel);
    for (const extra of extras)
      operands.push(
        extra.index === undefined ? unspecified(extra.type) : asExtra(values[extra.index], extra),
      );
    const target =
      callee === undefined ? expressions.use(instruction.operands[0]) : reference(callee.variable);
    const alignment = first === 0 ? undefined : variables.environment.stackAlignmentOf?.(instruction);
    if (alignment !== undefined) {
      // One more argument, which the callee never sees, makes the compiler align them all.
      const spacer = stackBytesType(alignment, alignment);
      operands.push(this.temporary(spacer));
      const longer = new FunctionType(type.result, [...type.parameters, spacer], false, type.convention);
      this.requireTypes(longer);
      if (!type.isVariadic) type = longer;
    }
    this.requireTypes(type);
    this.graph.calls++;

    // A compiler that sees which function is called passes the arguments in that one's convention.
    const isHidden =
      callee !== undefined && target.type.kind === "function" && target.type.convention !== type.convention;
    if (isHidden) variables.environment.require(HIDDEN_FUNCTION);
    const { pointerSize } = variables.environment.table.dataModel;
    const called = isHidden ? builtin(HIDDEN_FUNCTION.name, pointerTo(VOID, pointerSize), [target]) : target;
    const made = call(
      sameType(called.type, type) ? called : convert(called, pointerTo(type, pointerSize)),
      operands,
    );
    for (const operand of made.operands) this.origins?.noteAddress(operand, instruction);
    return expressions.traced(made, instruction);
  }

  private requireTypes(type: FunctionType): void {
    for (const helper of typeHelpers(type)) this.variables.environment.require(helper);
  }

  private terminator(value: Value, block: Block): void {
    const { node, expressions } = this;
    node.exitAddress = this.address;
    switch (value.op) {
      case Op.Branch:
        node.condition = expressions.use(value.operands[0]);
        break;
      case Op.Switch:
        this.select(value, block);
        return;
      case Op.Return:
        this.return(value);
        break;
      case Op.Unreachable:
      case Op.Trap: {
        const { previous } = value;
        const isAfterCall = value.op === Op.Unreachable && previous?.op === Op.Call && previous.call.noReturn;
        if (!isAfterCall)
          this.prepare(builtin(value.op === Op.Trap ? "__builtin_trap" : "__builtin_unreachable", VOID, []));
        markFinal(present(node.statements.at(-1)));
      }
    }
    node.successors = block.successors.map((target) => this.edge(block, target));
  }

  private return({ operands }: Value): void {
    const { type, result } = this.variables.environment.self.binding;
    const values = operands.map((operand) => this.expressions.use(operand));
    const value = type.result.size === 0 ? undefined : assemble(type.result, result, values, this);
    this.add({ kind: "return", value, address: this.address });
  }

  private select(terminator: Value, block: Block): void {
    const { node } = this;
    const subject = this.expressions.use(terminator.operands[0]);
    const value = isInteger(subject.type)
      ? subject
      : asInteger(subject, isSigned(subject.type) || !isPointer(subject.type));
    const values: bigint[][] = block.successors.map(() => []);
    for (const entry of terminator.cases)
      values[entry.successor].push(integer(entry.value, value.type).value);
    const hasDefault = block.successors[0].first?.op !== Op.Unreachable || block.successors.length === 1;
    const skipped = hasDefault ? 0 : 1;
    node.selection = { value, values: values.slice(skipped), hasDefault };
    node.successors = block.successors.slice(skipped).map((target) => this.edge(block, target));
  }

  /** The node that an edge leads to. Edges that make the same copies share theirs. */
  private edge(source: Block, target: Block): FlowNode {
    const destination = this.nodes[target.id];
    if (target.first?.op !== Op.Phi) return destination;
    const { variables } = this;
    const inputs = phiInputs(target, source);
    const copies: Copy[] = [];
    const copied: Value[] = [];
    let phi: Value | null = target.first;
    for (const input of inputs) {
      const held = phi === null ? undefined : variables.held(phi);
      if (
        phi !== null &&
        held?.kind === "variable" &&
        input.op !== Op.Undef &&
        variables.held(input) !== held
      ) {
        copies.push({ target: held.variable, source: this.expressions.use(input) });
        copied.push(phi, input);
      }
      phi = phi?.next ?? null;
    }
    if (copies.length === 0) return destination;
    // Behind other statements, the copies join those anyway.
    const isShared = source.successors.length > 1 || this.node.statements.length === 0;
    const key = isShared ? inputsKey(copied) : undefined;
    const known = key === undefined ? undefined : this.edges.get(key);
    if (known !== undefined) return known;
    const node = this.graph.add(source.address);
    const { address } = this;
    for (const expression of sequenceCopies(copies, (type) => this.temporary(type)))
      node.statements.push({ kind: "expression", expression, address });
    node.successors = [destination];
    if (key !== undefined) this.edges.set(key, node);
    return node;
  }
}
