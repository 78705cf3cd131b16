/** Divides a frame into locals, by what the code does at each offset and what the model says of it. */

import {
  arrayOf,
  type CType,
  charOf,
  integerType,
  isFloat,
  isScalar,
  pointeeOf,
  U8,
  unqualified,
} from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { frameOffsetOf, machineOffset } from "../../support/frame-location.ts";
import type { CallEmitter } from "../emit/calls.ts";
import { GivenNames } from "../emit/given-names.ts";
import type { Environment, LocalFacts } from "../environment.ts";
import { storedText } from "../prepare/stored-text.ts";
import { defaultType } from "../values/machine-types.ts";

export interface FrameSlot {
  readonly offset: number;
  readonly type: CType;
  /** Whether the model gives the type. */
  readonly isDeclared: boolean;
  /** For when the model gives none. */
  readonly name: string;
}

/** What the code shows of the bytes at one offset. */
interface Evidence {
  /** By the model, or else by a prototype that its address is passed to. */
  type?: CType;
  isDeclared?: boolean;
  isFromSource?: boolean;
  /** Whether debug info gives the type, or the user a struct or an array, so that the object surely starts and ends there. */
  isKnown?: boolean;
  /** By each prototype that its address is passed to. */
  passedAs?: CType[];
  accessed?: CType;
  /** For where the widest access moves it together with the next local. */
  narrowest?: CType;
  isIndexed?: boolean;
  isAddressTaken?: boolean;
  /** By the stride that it is indexed with. */
  element?: CType;
  /** That of a parameter which its address is passed as. */
  name?: string;
}

export class FrameSlots {
  /** The offsets that the code or the model mentions, ascending. Empty if the code mentions none. */
  readonly offsets: readonly number[];
  private readonly evidence = new Map<number, Evidence>();
  private wholes: readonly { start: number; end: number }[] | undefined;
  private variables: readonly number[] | undefined;
  private readonly given: GivenNames;
  private readonly char: CType;

  constructor(instructions: readonly Value[], calls: CallEmitter, { locals, table }: Environment) {
    this.given = new GivenNames(table);
    this.char = charOf(table.dataModel);
    for (const user of instructions)
      for (let index = 0; index < user.operands.length; index++)
        if (user.operands[index].op === Op.Frame) this.note(user, index, calls);
    const passed = [...this.evidence].flatMap(([start, { type }]) =>
      type?.resolved.kind === "record" ? { start, end: start + type.size } : [],
    );
    for (const [key, facts] of this.evidence.size > 0 ? locals : []) {
      const offset = frameOffsetOf(key);
      if (offset !== undefined) this.declare(offset, facts, passed);
    }
    this.offsets = [...this.evidence.keys()].sort((a, b) => a - b);
  }

  /** By the model, or else by a prototype. */
  typeAt(offset: number): CType | undefined {
    return this.evidence.get(offset)?.type;
  }

  typesAt(offset: number): CType[] {
    const { type, passedAs = [] } = this.evidence.get(offset) ?? {};
    return type === undefined ? passedAs : [type, ...passedAs];
  }

  isKnownAt(offset: number): boolean {
    return this.evidence.get(offset)?.isKnown ?? false;
  }

  /** Whether it lies inside, and not at the start of, a struct or an array that is known. */
  isMemberAt(offset: number): boolean {
    this.wholes ??= [...this.evidence]
      .map(([start, { type }]) => ({ start, end: start + (type?.size ?? 0) }))
      .filter(({ start }) => this.isKnownAt(start) || this.typeAt(start)?.resolved.kind === "record");
    return this.wholes.some(({ start, end }) => start < offset && offset < end);
  }

  /** Where the first variable of the source starts that lies at or above an offset. */
  nextVariable(from: number): number {
    this.variables ??= this.offsets.filter((offset) => this.at(offset).isFromSource);
    return this.variables.find((offset) => offset >= from) ?? Number.POSITIVE_INFINITY;
  }

  isAddressTakenAt(offset: number): boolean {
    return this.evidence.get(offset)?.isAddressTaken ?? false;
  }

  declaredExtents(): { start: number; end: number }[] {
    return [...this.evidence].flatMap(([start, { type, isDeclared }]) =>
      isDeclared && type ? { start, end: start + type.size } : [],
    );
  }

  /** The locals in the bytes from `start` up to `end`. */
  between(start: number, end: number): FrameSlot[] {
    const offsets = this.offsets.filter((offset) => offset >= start && offset < end);
    const declared = offsets.filter((offset) => this.at(offset).isDeclared).reverse();
    const slots: FrameSlot[] = [];
    let taken = start;
    offsets.forEach((offset, position) => {
      while ((declared.at(-1) ?? end) <= offset) declared.pop();
      if (offset < taken) return;
      const evidence = this.at(offset);
      const isDeclared = evidence.isDeclared ?? false;
      const limit = (isDeclared ? end : (declared.at(-1) ?? end)) - offset;
      const type = typeFrom(evidence, this.nextSlot(offsets, position, end) - offset, limit, this.char);
      slots.push({ offset, type, isDeclared, name: this.nameAt(offset) });
      taken = offset + type.size;
    });
    return slots;
  }

  /** A guess gives way to a larger struct around it, as which its bytes are `passed`. */
  private declare(
    offset: number,
    { type, isGuess, isFromSource }: LocalFacts,
    passed: readonly { start: number; end: number }[],
  ): void {
    if (isGuess && type !== undefined && !this.evidence.has(offset)) {
      const isUsed = (other: number): boolean => offset < other && other < offset + type.size;
      if (isScalar(type) || ![...this.evidence.keys()].some(isUsed)) return;
    }
    const evidence = this.at(offset);
    if (!type?.size) return;
    const isCovered = passed.some(
      ({ start, end }) => start <= offset && offset + type.size <= end && type.size < end - start,
    );
    if (!isGuess || !isCovered)
      Object.assign(evidence, {
        type,
        isDeclared: true,
        isFromSource,
        isKnown: isFromSource || !(isGuess || isScalar(type)),
      });
    else if (isScalar(type)) evidence.accessed = type;
  }

  private nameAt(offset: number): string {
    const { name, type } = this.at(offset);
    const word = type && offset !== machineOffset(offset) ? this.given.wordFor(type) : undefined;
    if (word !== undefined) return word;
    if (name && !/^a\d+$/.test(name)) return name;
    return `${offset < 0 ? "local" : "stack"}_${Math.abs(machineOffset(offset)).toString(16)}`;
  }

  private at(offset: number): Evidence {
    const evidence = this.evidence.get(offset) ?? {};
    this.evidence.set(offset, evidence);
    return evidence;
  }

  private note(user: Value, index: number, calls: CallEmitter): void {
    const evidence = this.at(user.operands[index].imm);
    if (index === 0 && (user.op === Op.Load || user.op === Op.Store)) {
      const type = defaultType(user.op === Op.Load ? user.type : user.operands[1].type);
      // A read may take part of a variable, and a 16-byte move several at once.
      if ((type.size <= 8 || isFloat(type)) && type.size > (evidence.accessed?.size ?? 0))
        evidence.accessed = type;
      if (type.size < (evidence.narrowest?.size ?? Number.POSITIVE_INFINITY)) evidence.narrowest = type;
    } else if (storedText(user) !== undefined) {
      evidence.type ??= this.char;
    } else if (user.op === Op.Call) {
      const callee = calls.calleeOf(user);
      const binding = callee?.binding;
      const position = binding?.parameters.findIndex((pieces) => pieces[0]?.index === index - 1) ?? -1;
      const pointee = binding && position >= 0 ? pointeeOf(binding.type.parameters[position]) : undefined;
      evidence.name ||= callee && this.given.ofParameters(callee)[position];
      if (pointee !== undefined && !evidence.passedAs?.includes(pointee))
        evidence.passedAs = [...(evidence.passedAs ?? []), pointee];
      if (pointee !== undefined && pointee.size > (evidence.type?.size ?? 0))
        evidence.type = unqualified(pointee);
    } else if (user.op === Op.Add || user.op === Op.Phi) {
      evidence.isIndexed = true;
      const term = user.operands[1 - index];
      const stride = user.op === Op.Add && term.op === Op.Mul ? term.operands[1].imm : 0;
      if (stride === 2 || stride === 4 || stride === 8) evidence.element = integerType(stride, true);
    }
    if (user.op !== Op.Load && (user.op !== Op.Store || index > 0)) evidence.isAddressTaken = true;
  }

  /** Where the next local starts. Elements that are only read or written belong to the array before them. */
  private nextSlot(offsets: readonly number[], position: number, end: number): number {
    const { type, accessed, element, isIndexed } = this.at(offsets[position]);
    const size = (element ?? type ?? accessed)?.size ?? 1;
    const isArray = isIndexed === true || type?.size === 1;
    let next = position + 1;
    for (; isArray && next < offsets.length; next++) {
      const later = this.at(offsets[next]);
      const laterSize = (later.element ?? later.type ?? later.accessed)?.size ?? size;
      const isNear = offsets[next] - offsets[next - 1] < 8;
      if (later.isDeclared || (laterSize !== size && laterSize !== 16) || (later.isAddressTaken && !isNear))
        break;
    }
    return offsets[next] ?? end;
  }
}

/** `room` reaches to the next local that the code suggests, and `limit` to the next that is certain. */
function typeFrom(
  { type, isDeclared, isIndexed, element, accessed, narrowest }: Evidence,
  room: number,
  limit: number,
  char: CType,
): CType {
  const filling = (one: CType): CType =>
    isIndexed && room >= 2 * one.size ? arrayOf(one, Math.floor(room / one.size)) : one;
  if (type !== undefined && type.size <= limit && (isDeclared || type.size > 1))
    return isDeclared ? type : filling(type);
  const used = element ?? (narrowest?.size === room && accessed?.size !== room ? narrowest : accessed);
  if (used !== undefined && (type === undefined ? used.size <= room : used.size === room))
    return filling(used);
  const byte = type?.size === 1 ? type : undefined;
  return room === 1 ? (byte ?? U8) : arrayOf(byte ?? char, room);
}
