// Gives the values of one function their nodes.
import { hasOffset } from "../../ir/analysis/addresses.ts";
import type { Block } from "../../ir/block.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import type { Table } from "../table.ts";
import { Trait } from "../traits.ts";
import { imageStart, MAX_OFFSET, threadShift } from "./image.ts";
import type { Pointers } from "./pointers.ts";
import { DATA_NODE, FRAME_NODE, type FunctionAddress, NO_NODE, NodeColumn, type Tables } from "./summary.ts";
import type { PointerUses } from "./uses.ts";

const UNSET = -2;

export class Nodes {
  readonly functions: FunctionAddress[] = [];
  /** By ID. */
  private readonly nodes: Int32Array;
  private readonly start: Address;

  constructor(
    private readonly program: Program,
    fn: IRFunction,
    private readonly tables: Tables<Table>,
    private readonly uses: PointerUses,
    private readonly pointers: Pointers,
  ) {
    this.nodes = new Int32Array(fn.valueCount).fill(UNSET);
    this.start = imageStart(program);
    this.add(Trait.Pointer);
    this.add(Trait.Pointer);
    this.add(fn.results[0]?.type.isFloat ? Trait.Float : Trait.None);
    for (const parameter of fn.parameters) this.nodes[parameter.id] = this.add(uses.kindOf(parameter));
  }

  addressOf({ address }: Value): number {
    return address === NO_ADDRESS ? -1 : address - this.start;
  }

  /** The node of a value that may be a pointer. `user` is the instruction that asks. */
  of(value: Value, user: Value): number {
    if (this.uses.isNumber(value) || value.op === Op.Undef) return NO_NODE;
    if (this.nodes[value.id] === UNSET) this.nodes[value.id] = this.create(value, user);
    return this.nodes[value.id];
  }

  /** A call's result has a node whatever its type, to carry its traits. */
  ofResult(call: Value): number {
    if (this.nodes[call.id] === UNSET) this.nodes[call.id] = this.create(call, call);
    return this.nodes[call.id];
  }

  /** The node that an address points into, at `offsetOf`. */
  baseOf(address: Value): number {
    const root = this.pointers.rootOf(address);
    if (root.op === Op.Frame) return FRAME_NODE;
    if (!this.isInImage(root) && !isOwnThreadLocal(root))
      return root.op === Op.Const ? NO_NODE : this.of(root, address);
    return this.offsetOf(address) < MAX_OFFSET ? DATA_NODE : NO_NODE;
  }

  offsetOf(address: Value): number {
    const root = this.pointers.rootOf(address);
    const offset = this.pointers.offsetOf(address);
    if (root.op === Op.Frame) return offset + root.imm;
    if (isOwnThreadLocal(root)) return offset + root.imm + threadShift(this.program);
    return this.isInImage(root) ? offset + root.imm - this.start : offset;
  }

  /** An address without the constants that are added last. */
  unscaledSum(address: Value): Value {
    let sum = address;
    while (hasOffset(sum) && this.pointers.rootOf(sum) !== sum) sum = sum.operands[0];
    return sum;
  }

  markText(node: number): void {
    if (node !== NO_NODE) this.tables.accesses.add(node, 0, 1, 1, Trait.Text | Trait.Firm, NO_NODE, -1);
  }

  /** Gives each node the address under which a local can hold it: that of an instruction whose result it is. */
  noteDefinitions(blocks: readonly Block[]): void {
    for (const block of blocks)
      for (let value = block.first; value !== null; value = value.next) {
        const node = this.nodes[value.id];
        if (node < 0) continue;
        const written = value.op === Op.Phi ? value.operands.find(({ op }) => op === Op.Add) : value;
        const isAlias = value.op === Op.Phi && this.pointers.rootOf(value) !== value;
        if (written === undefined || (value.op === Op.Phi && !isAlias) || !isLastOfInstruction(written))
          continue;
        if (this.tables.nodes.get(node, NodeColumn.Address) < 0)
          this.tables.nodes.set(node, NodeColumn.Address, this.addressOf(written));
      }
  }

  private add(traits: Trait): number {
    return this.tables.nodes.add(traits, -1);
  }

  /** Code that is not position-independent names its addresses by plain constants. */
  private isInImage({ op, imm }: Value): boolean {
    const { image } = this.program;
    return (
      op === Op.Global ||
      (op === Op.Const && !image.isPositionIndependent && image.segmentAt(imm) !== undefined)
    );
  }

  private create(value: Value, user: Value): number {
    const { pointers, uses, program } = this;
    const root = pointers.rootOf(value);
    const stride = pointers.strideOf(value);
    if (root.op === Op.Import && root === value) return this.addFunction(root.name);
    if (this.isInImage(root)) {
      const address = root.imm + pointers.offsetOf(value);
      const callee = program.calleeAt(address);
      if (callee) return this.addFunction(callee.kind === "import" ? callee.entity.name : callee.entry);
      const text = program.stringContaining(address);
      if (text) return text.entity.characterSize === 0 ? this.addText() : NO_NODE;
    } else if (root.op === Op.Const) return NO_NODE;
    else if (root.op !== Op.Frame && !isOwnThreadLocal(root)) {
      const traits = uses.kindOf(value);

      if (root === value) return this.add(traits);
      if (stride === 0 && pointers.offsetOf(value) === 0) return this.of(root, user);
    }
    const base = this.baseOf(value);
    const node = this.add(
      uses.kindOf(value) | (base === DATA_NODE || base === FRAME_NODE ? Trait.Pointer : 0),
    );
    if (base !== NO_NODE)
      this.tables.accesses.add(base, this.offsetOf(value), 0, stride, Trait.None, node, this.addressOf(user));
    return node;
  }

  private addFunction(callee: Address | string): number {
    const node = this.add(Trait.Pointer);
    this.functions.push({ node, callee });
    return node;
  }

  private addText(): number {
    const node = this.add(Trait.Pointer);
    this.markText(node);
    return node;
  }
}

function isOwnThreadLocal({ op, name }: Value): boolean {
  return op === Op.ThreadLocal && name === "";
}

/** Whether it is its machine instruction's result, and not an address or an operand on the way to that. */
function isLastOfInstruction({ next, address }: Value): boolean {
  return next === null || next.address !== address || next.type.size === 0;
}
