// The addresses that code spells out: of its own data and functions, of imports through the GOT, and of
// thread-local data in each of the ABI's access models.

import { CANARY_NAME, CodeLinks } from "../../binary/code-links.ts";
import type { FixupKind } from "../../binary/tables.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import type { IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Address } from "../../support/address.ts";
import type { Callee } from "../facts.ts";
import type { Program } from "../program.ts";

/** A multiple of this is a size or a flag far more often than an address. */
const ROUND = 0x10000;
const NOWHERE = Number.POSITIVE_INFINITY;

/** What a Mach-O thread-local descriptor starts with. Calls to it become the variable's address. */
const ACCESSOR_NAME = "_tlv_bootstrap";

const linksOf = ({ image }: Program) => new CodeLinks(image);

export class Addresses {
  /** In fixed-address code, a number from here up may be an address. */
  private readonly lowestAbsolute: number;

  /** Without a program, nothing is known to lie at any address. */
  constructor(
    private readonly program: Program | undefined,
    private readonly builder: Builder,
  ) {
    const image = program?.image;
    this.lowestAbsolute =
      image?.isPositionIndependent === false ? Math.max(image.segments[0].address, 0x10000) : NOWHERE;
  }

  /** An address in the binary. That of a PLT stub stands for what the stub leads to. */
  at(address: Address): Value {
    const imported = this.program?.image.importAt(address);
    if (imported) return this.builder.fn.importAddress(imported.importName, imported.offset);
    const callee = this.program?.calleeAt(address);
    return callee === undefined ? this.builder.fn.global(address) : this.of(callee);
  }

  /** Where the image starts, if an offset of this size from there is an address in it, past its headers. */
  imageBaseFor(offset: number): Address | undefined {
    const { image } = this.program ?? {};
    if (image?.format !== "PE") return undefined;
    const [headers] = image.segments;
    return offset >= headers.memorySize && image.segmentAt(headers.address + offset)
      ? headers.address
      : undefined;
  }

  of(callee: Callee): Value {
    const { fn } = this.builder;
    return callee.kind === "import" ? fn.importAddress(callee.entity.name) : fn.global(callee.entry);
  }

  /** Whether a number in an instruction is taken for an address: in fixed-address code, one that is mapped. */
  isAbsolute(number: number): boolean {
    const { program } = this;
    const marked = program?.image.absoluteAddresses;
    if (marked) return marked.has(number);
    if (number < this.lowestAbsolute || number % ROUND === 0 || program === undefined) return false;
    const segment = program.image.segmentAt(number) ?? program.image.segmentAt(number - 1);
    if (segment === undefined) return false;
    return program.calleeAt(number) !== undefined || program.functionContaining(number) === undefined;
  }

  immediate(number: number): Value {
    return this.isAbsolute(number)
      ? this.at(number)
      : this.builder.fn.constant(this.builder.fn.addressType, number);
  }

  wideImmediate(bits: bigint, type: IRType): Value {
    const number = Number(bits);
    return type === this.builder.fn.addressType && this.isAbsolute(number)
      ? this.at(number)
      : this.builder.fn.constantBits(type, bits);
  }

  /** What a load from the GOT, or from another pointer that only the loader writes, gives. */
  constantPointerAt(slot: Address): Value | undefined {
    const { fn } = this.builder;
    const pointer = this.program?.image.constantPointerAt(slot);
    if (this.program?.image.fixupAt(slot)?.kind === "thread-accessor")
      return fn.importAddress(ACCESSOR_NAME, 0);
    if (pointer === undefined) return this.threadOffsetAt(slot, "thread-distance");
    if (pointer.importName === undefined) return fn.global(pointer.address);
    return fn.importAddress(pointer.importName, pointer.offset);
  }

  /** What read-only memory holds at an address, if that is fixed. */
  constantAt(address: Value, type: IRType): Value | undefined {
    const bits =
      address.op === Op.Global ? this.program?.image.readConstant(address.imm, type.size) : undefined;
    return bits === undefined ? undefined : this.builder.fn.constantBits(type, bits);
  }

  /** Without thread-local data, every offset comes from the GOT and is only added back, so it may as well be zero. */
  threadPointer(): Value {
    const { program } = this;
    const { fn } = this.builder;
    // Go's runtime sets the pointer itself, just past a word of its own.
    if (program?.image.go && !program.image.threadData)
      return this.builder.intrinsic("thread_pointer", [], [fn.addressType]);
    return program?.image.threadData === undefined
      ? fn.constant(fn.addressType, 0)
      : fn.threadLocal(program.platform.architecture.threadPointerFor(program.image.threadData));
  }

  /** Adds two integers, of which one may be the thread pointer and the other a distance from it. */
  sum(left: Value, right: Value): Value {
    for (const [pointer, distance] of [
      [left, right],
      [right, left],
    ])
      if (distance.op === Op.Sub && distance.operands[1] === pointer) return distance.operands[0];
    return this.builder.binary(Op.Add, left, right);
  }

  isThreadData({ op, imm }: Value): boolean {
    return op === Op.ThreadLocal && imm >= (this.program?.image.threadData?.address ?? 0);
  }

  /** Whether it is the variable that holds the stack canary, on a platform that has one. */
  isCanary(address: Value): boolean {
    if (address.op === Op.Import) return address.name === CANARY_NAME;
    return address.op === Op.Global && this.program?.singleton(linksOf).isCanary(address.imm) === true;
  }

  /** What `__tls_get_addr` returns for the pair of GOT slots at `slot`. */
  threadLocalOfModule(slot: Address): Value | undefined {
    const image = this.program?.image;
    if (image?.fixupAt(slot)?.kind !== "thread-module") return undefined;
    const offsetSlot = slot + image.pointerSize;
    const own = (image.threadData?.address ?? 0) + (image.pointerAt(offsetSlot) ?? 0);
    return this.threadLocalAt(offsetSlot, "thread-offset") ?? this.builder.fn.threadLocal(own);
  }

  /** The distance from the thread pointer that a GOT slot, or the call through a descriptor, gives. */
  threadOffsetAt(slot: Address, kind: "thread-distance" | "thread-descriptor"): Value | undefined {
    const address = this.threadLocalAt(slot, kind);
    return address && this.builder.binary(Op.Sub, address, this.threadPointer());
  }

  /** What a call through a thread-local variable's descriptor gives: in ELF its distance, and in Mach-O its address. */
  resultOfDescriptor(descriptor: Address): Value | undefined {
    return (
      this.threadOffsetAt(descriptor, "thread-descriptor") ??
      this.threadLocalAt(descriptor, "thread-accessor")
    );
  }

  private threadLocalAt(slot: Address, kind: FixupKind): Value | undefined {
    const fixup = this.program?.image.fixupAt(slot);
    if (fixup?.kind !== kind || fixup.target === undefined) return undefined;
    const { target } = fixup;
    const { fn } = this.builder;
    return target.importName === undefined
      ? fn.threadLocal(target.address)
      : fn.threadLocal(target.offset, target.importName);
  }
}
