/** Reads the text form. What it returns has been verified; anything else is an `InputError` with a place. */

import { InputError } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import type { Block } from "../block.ts";
import { Builder } from "../builder.ts";
import { IRFunction, TRAITS } from "../function.ts";
import { IRModule } from "../module.ts";
import { isBinary, isLeaf, isUnary, Op, opName } from "../opcodes.ts";
import { I32, type IRType, VOID } from "../types.ts";
import { type CallInfo, NO_ADDRESS, type Value } from "../value.ts";
import { verifyFunction } from "../verify.ts";
import { parseAddress, parseLeaf, parseType, parseValueType } from "./parse-leaf.ts";
import { type Token, Tokens } from "./tokens.ts";

const MAX_REPORTED_PROBLEMS = 10;

const OPCODES = new Map(
  Object.values(Op).flatMap((op): [string, Op][] =>
    typeof op === "number" && !isLeaf(op) && op !== Op.Strict ? [[opName(op), op]] : [],
  ),
);

export function parseModule(text: string, fileName: string): IRModule {
  const tokens = new Tokens(text, fileName);
  const functions: IRFunction[] = [];
  tokens.skipBlankLines();
  do functions.push(new FunctionParser(tokens).parse());
  while (tokens.next.kind !== "end");
  return new IRModule(functions);
}

class FunctionParser {
  readonly #fn = new IRFunction("");
  readonly #values = new Map<string, Value>();
  /** Named operands are looked up at the end, since a phi may name a later value. */
  readonly #references: { operands: Value[]; index: number; token: Token }[] = [];
  /** Blocks by label, with the token that first names each. */
  readonly #blocks = new Map<string, { block: Block; token: Token }>();
  readonly #defined = new Set<Block>();
  readonly #phiSources = new Map<Value, Block[]>();
  readonly #places = new Map<Value | Block, Token>();

  constructor(readonly tokens: Tokens) {}

  parse(): IRFunction {
    const { tokens } = this;
    const start = tokens.next;
    this.#heading();
    this.#frame();
    do this.#block();
    while (!tokens.accept("}"));
    tokens.endLine();
    this.#link();
    const problems = verifyFunction(this.#fn).slice(0, MAX_REPORTED_PROBLEMS);
    const messages = problems.map(({ block, instruction, message }) => {
      const subject = instruction ?? block;
      const text = instruction ? `${opName(instruction.op)}: ${message}` : message;
      return tokens.error((subject && this.#places.get(subject)) ?? start, text).message;
    });
    if (messages.length > 0) throw new InputError(messages.join("\n"));
    return this.#fn;
  }

  #heading(): void {
    const { tokens } = this;
    const fn = this.#fn;
    const place = () => (tokens.next.kind === "string" ? tokens.string() : "");
    fn.isEntryPoint = tokens.accept("entry");
    tokens.expect("function");
    fn.name = tokens.next.kind === "word" ? tokens.take().text : tokens.string();
    tokens.expect("(");
    tokens.list(")", () => {
      if (fn.isVariadic) throw tokens.unexpected('")" after "..."');
      fn.isVariadic = tokens.accept("...");
      if (fn.isVariadic) return;
      const name = tokens.expectKind("value", "a parameter, as in %0:i32");
      tokens.expect(":");
      this.#define(name, fn.addParameter(parseValueType(tokens), place()));
    });
    if (tokens.accept("->"))
      do fn.results.push({ type: parseValueType(tokens), place: place() });
      while (tokens.accept(","));
    if (tokens.accept("addresses32")) fn.addressType = I32;
    for (const [word, trait] of TRAITS) fn[trait] = tokens.accept(word);
    fn.address = this.#address();
    tokens.skipBlankLines();
    tokens.expect("{");
    tokens.skipBlankLines();
  }

  #frame(): void {
    const { tokens } = this;
    const { frame } = this.#fn;
    while (["object", "private", "align"].includes(tokens.next.text)) {
      const word = tokens.take().text;
      const offset = tokens.integer();
      tokens.expect(",");
      const size = tokens.integer(1);
      if (word === "align") [frame.alignedOffset, frame.alignment] = [offset, size];
      else (word === "object" ? frame.objects : frame.privateSlots).push({ offset, size });
      tokens.endLine();
    }
  }

  #address(): number {
    return this.tokens.accept("@") ? parseAddress(this.tokens) : NO_ADDRESS;
  }

  #define(name: Token, value: Value): void {
    if (this.#values.has(name.text)) throw this.tokens.error(name, `${name.text} is defined twice`);
    this.#values.set(name.text, value);
  }

  #label(): Block {
    const token = this.tokens.expectKind("word", "a block's label");
    const entry = this.#blocks.get(token.text) ?? { block: this.#fn.addBlock(), token };
    this.#blocks.set(token.text, entry);
    return entry.block;
  }

  #block(): void {
    const { tokens } = this;
    const start = tokens.next;
    const block = this.#label();
    if (!tokens.accept(":")) throw tokens.error(start, "expected a block's label and a colon, as in b0:");
    if (this.#defined.has(block)) throw tokens.error(start, `${start.text} is defined twice`);
    this.#defined.add(block);
    this.#places.set(block, start);
    block.address = this.#address();
    tokens.skipBlankLines();
    const builder = new Builder(this.#fn).atEnd(block);
    do this.#instruction(builder);
    while (block.terminator.op < Op.Jump);
  }

  #instruction(builder: Builder): void {
    const { tokens } = this;
    const start = tokens.next;
    let type = VOID;
    if (start.kind === "value") {
      tokens.take();
      tokens.expect(":");
      type = parseType(tokens);
      if (type === VOID) throw tokens.error(start, "a value cannot be void");
      tokens.expect("=");
    }
    const isStrict = tokens.accept("strict");
    const word = tokens.expectKind("word", "an instruction; every block ends in a terminator");
    const op = OPCODES.get(word.text);
    if (tokens.next.text === ":") throw tokens.error(word, "the block before this one has no terminator");
    if (op === undefined)
      throw tokens.error(word, `unknown opcode ${word.text}${didYouMean(word.text, OPCODES.keys())}`);
    const value =
      op >= Op.Jump && op <= Op.Switch ? this.#transfer(builder, op) : this.#operation(builder, op, type);
    value.type = type;
    if (isStrict) {
      if (!isBinary(op) && !isUnary(op)) throw tokens.error(word, `a ${word.text} cannot be strict`);
      value.makeStrict();
    }
    if (start.kind === "value") this.#define(start, value);
    this.#places.set(value, start);
    if (op === Op.Call) value.payload = this.#callInfo();
    const { decorations } = this.#fn;
    if ((op === Op.Load || op === Op.Store) && tokens.accept("volatile"))
      decorations.set(value, { isVolatile: true });
    if (tokens.accept("name")) decorations.set(value, { name: tokens.string() });
    if (tokens.accept("comment")) decorations.set(value, { comment: tokens.string() });
    value.address = this.#address();
    tokens.endLine();
  }

  #operand(operands: Value[], implied: IRType): void {
    const { tokens } = this;
    if (tokens.next.kind !== "value") operands.push(parseLeaf(tokens, this.#fn, implied));
    else {
      this.#references.push({ operands, index: operands.length, token: tokens.take() });
      operands.push(this.#fn.undef(VOID));
    }
  }

  #operation(builder: Builder, op: Op, type: IRType): Value {
    const { tokens } = this;
    const value = builder.emit(op, type, []);
    const sources: Block[] = [];
    const isFinished = () =>
      ["newline", "end"].includes(tokens.next.kind) ||
      ["}", "@", "name", "comment"].includes(tokens.next.text);
    if (op === Op.Phi) this.#phiSources.set(value, sources);
    if (op === Op.Intrinsic) value.payload = tokens.string();
    const numberAfter = op === Op.Result ? 1 : op === Op.MemCopy ? 3 : -1;
    for (
      let more = op === Op.Intrinsic ? tokens.accept(",") : !isFinished();
      more;
      more = tokens.accept(",")
    ) {
      if (value.operands.length === numberAfter) {
        value.imm = tokens.integer(0, 0xffff);
        break;
      }
      if (op === Op.Phi) sources.push(this.#label());
      this.#operand(value.operands, type);
    }
    return value;
  }

  #transfer(builder: Builder, op: Op): Value {
    const { tokens } = this;
    const { block } = builder;
    const value = builder.emit(op, VOID, []);
    if (op !== Op.Jump) {
      this.#operand(value.operands, VOID);
      tokens.expect(",");
    }
    block.addSuccessor(this.#label());
    if (op === Op.Branch) {
      tokens.expect(",");
      block.addSuccessor(this.#label());
    }
    if (op !== Op.Switch) return value;
    const targets = new Map<number, Block>();
    while (tokens.accept(",")) {
      const token = tokens.next;
      const selected = tokens.integer();
      if (targets.has(selected)) throw tokens.error(token, `the case ${selected} is given twice`);
      targets.set(selected, this.#label());
    }
    value.payload = block.addCases(targets);
    return value;
  }

  #callInfo(): CallInfo {
    const { tokens } = this;
    const listAfter = <Item>(word: string, item: () => Item): Item[] => {
      if (!tokens.accept(word)) return [];
      tokens.expect("(");
      return tokens.list(")", item);
    };
    return {
      argumentPlaces: listAfter("in", () => tokens.string()),
      resultPlaces: listAfter("out", () => tokens.string()),
      fixedArguments: listAfter("variadic", () => tokens.integer(0))[0] ?? -1,
      noReturn: tokens.accept("noreturn"),
      returnsTwice: tokens.accept("returnstwice"),
      abi: listAfter("abi", () => tokens.string()).at(0),
    };
  }

  #link(): void {
    const { tokens } = this;
    for (const { block, token } of this.#blocks.values())
      if (!this.#defined.has(block)) throw tokens.error(token, `there is no block ${token.text}`);
    this.#fn.blocks = [...this.#defined];
    for (const { operands, index, token } of this.#references) {
      const value = this.#values.get(token.text);
      if (value === undefined) throw tokens.error(token, `${token.text} is not defined`);
      operands[index] = value;
    }
    for (const [phi, sources] of this.#phiSources) {
      const inputs = new Map(sources.map((source, index) => [source, phi.operands[index]]));
      const { predecessors } = phi.block as Block;
      if (sources.length !== predecessors.length || !predecessors.every((source) => inputs.has(source)))
        throw tokens.error(this.#places.get(phi) as Token, "a phi needs one input from each predecessor");
      phi.operands = predecessors.map((source) => inputs.get(source) as Value);
    }
  }
}
