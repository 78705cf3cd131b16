/** The text form. Values and blocks are numbered as they appear, so equal functions print equally. */

import { formatAddress } from "../../support/address.ts";
import type { Block } from "../block.ts";
import { floatToNumber, numberToFloat } from "../float.ts";
import { type IRFunction, TRAITS } from "../function.ts";
import { isLeaf, Op, opName } from "../opcodes.ts";
import { BOOL, I64, type IRType, VOID } from "../types.ts";
import { type CallInfo, NO_ADDRESS, type Value } from "../value.ts";

export interface IRPrintOptions {
  /** Whether to show each block's and instruction's address. True by default. */
  readonly addresses?: boolean;
}

export function printIR(fn: IRFunction, { addresses = true }: IRPrintOptions = {}): string {
  return new Printer(fn, addresses).print();
}

const quote = JSON.stringify;

class Printer {
  readonly #valueNumbers: number[] = [];
  readonly #blockNumbers: number[] = [];

  constructor(
    readonly fn: IRFunction,
    readonly showsAddresses: boolean,
  ) {
    let count = 0;
    for (const parameter of fn.parameters) this.#valueNumbers[parameter.id] = count++;
    fn.blocks.forEach((block, index) => {
      this.#blockNumbers[block.id] = index;
      for (let value = block.first; value !== null; value = value.next)
        if (value.type !== VOID) this.#valueNumbers[value.id] = count++;
    });
  }

  print(): string {
    const lines = [this.#heading(), ...this.#frame()];
    for (const block of this.fn.blocks) {
      lines.push(`${this.#label(block)}:${this.#at(block.address)}`);
      for (let value = block.first; value !== null; value = value.next)
        lines.push(`  ${this.#instruction(value, block)}`);
    }
    return `${lines.join("\n")}\n}\n`;
  }

  #heading(): string {
    const { fn } = this;
    const placed = (text: string, place: string) => (place ? `${text} ${quote(place)}` : text);
    const parameters = fn.parameters.map((value) => placed(this.#definition(value), value.name));
    if (fn.isVariadic) parameters.push("...");
    const results = fn.results.map(({ type, place }) => placed(type.name, place)).join(", ");
    const signature = `(${parameters.join(", ")})${results && ` -> ${results}`}`;
    const addresses = fn.addressType === I64 ? "" : " addresses32";
    const traits = TRAITS.map(([word, trait]) => (fn[trait] ? ` ${word}` : "")).join("");
    return `${fn.isEntryPoint ? "entry " : ""}function ${quote(fn.name)}${signature}${addresses}${traits}${this.#at(fn.address)} {`;
  }

  #frame(): string[] {
    const { objects, privateSlots, alignment, alignedOffset } = this.fn.frame;
    const isAligned = objects.length > 0 && (alignment !== 16 || alignedOffset !== 0);
    return [
      ...objects.map(({ offset, size }) => `  object ${offset}, ${size}`),
      ...privateSlots.map(({ offset, size }) => `  private ${offset}, ${size}`),
      ...(isAligned ? [`  align ${alignedOffset}, ${alignment}`] : []),
    ];
  }

  #at(address: number): string {
    return this.showsAddresses && address !== NO_ADDRESS ? ` @${formatAddress(address)}` : "";
  }

  #label(block: Block | undefined): string {
    return `b${this.#blockNumbers[block?.id ?? -1] ?? "?"}`;
  }

  #definition(value: Value): string {
    return `%${this.#valueNumbers[value.id]}:${value.type.name}`;
  }

  #instruction(value: Value, block: Block): string {
    const { name, comment } = this.fn.decorations.get(value);
    const items = this.#items(value, block).join(", ");
    return [
      value.type === VOID ? "" : `${this.#definition(value)} = `,
      value.op === Op.Strict ? "strict " : "",
      opName(value.operation),
      items && ` ${items}`,
      value.op === Op.Call ? callAttributes(value.call) : "",
      value.isVolatile ? " volatile" : "",
      name === undefined ? "" : ` name ${quote(name)}`,
      comment === undefined ? "" : ` comment ${quote(comment)}`,
      this.#at(value.address),
    ].join("");
  }

  #items(value: Value, block: Block): string[] {
    const operands = value.operands.map((operand) => this.#operand(operand, value.type));
    switch (value.op) {
      case Op.Phi:
        return operands
          .map((operand, index) => ({ operand, source: block.predecessors[index] }))
          .sort((left, right) => this.#blockNumbers[left.source?.id] - this.#blockNumbers[right.source?.id])
          .map(({ operand, source }) => `${this.#label(source)} ${operand}`);
      case Op.Result:
      case Op.MemCopy:
        return [...operands, `${value.imm}`];
      case Op.Intrinsic:
        return [quote(value.name), ...operands];
      case Op.Jump:
      case Op.Branch:
        return [...operands, ...block.successors.map((target) => this.#label(target))];
      case Op.Switch:
        return [
          ...operands,
          this.#label(block.successors[0]),
          ...value.cases.map((entry) => `${entry.value} ${this.#label(block.successors[entry.successor])}`),
        ];
      default:
        return operands;
    }
  }

  /** A constant's type is left out if it is the instruction's own. */
  #operand(value: Value, implied: IRType): string {
    if (!isLeaf(value.op) || value.op === Op.Param) return `%${this.#valueNumbers[value.id] ?? "?"}`;
    const suffix = value.type === implied ? "" : `:${value.type.name}`;
    switch (value.op) {
      case Op.Const:
        return value.type === BOOL ? `${value.imm === 1}` : `${literal(value)}${suffix}`;
      case Op.Undef:
        return `undef${suffix}`;
      case Op.Frame:
        return `frame(${value.imm})`;
      default:
        if (value.op === Op.Global || (value.op === Op.ThreadLocal && value.name === ""))
          return `${opName(value.op)}(${formatAddress(value.imm)})`;
        return `${opName(value.op)}(${quote(value.name)}${value.imm === 0 ? "" : `, ${value.imm}`})`;
    }
  }
}

/** Hex is always a bit pattern. A float is decimal only if that is exact. */
function literal(constant: Value): string {
  const { type, bits } = constant;
  if (type.isFloat) {
    const number = floatToNumber(type, bits);
    if (Number.isFinite(number) && !Object.is(number, -0) && numberToFloat(type, number) === bits)
      return `${number}`;
  } else if (Math.abs(constant.imm) < 0x10000) return `${constant.imm}`;
  return `0x${bits.toString(16)}`;
}

function callAttributes(info: CallInfo): string {
  const places = (word: string, list: readonly string[]) =>
    list.length > 0 ? ` ${word}(${list.map((place) => quote(place)).join(", ")})` : "";
  return [
    places("in", info.argumentPlaces),
    places("out", info.resultPlaces),
    info.fixedArguments >= 0 ? ` variadic(${info.fixedArguments})` : "",
    info.noReturn ? " noreturn" : "",
    info.returnsTwice ? " returnstwice" : "",
    places("abi", info.abi === undefined ? [] : [info.abi]),
  ].join("");
}
