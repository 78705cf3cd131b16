// Bytes to instructions. Calls into iced's WebAssembly are the main cost, so each fact is asked for
// once, and what an encoding fixes is kept in its Form.
import type * as Iced from "iced-x86";
import type { CodeRegion } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import { Form } from "./form.ts";
import { iced } from "./iced.ts";
import { BROADCAST, Instruction, LOCK, OWN_ROUNDING, REP, REPNE, ZEROING_MASK } from "./instruction.ts";
import { Operand, registerOperands } from "./operand.ts";
import { FS, GS, RDI, RSI } from "./registers.ts";

// iced's OpKind and Register, as literals: its enums are dictionaries, slow to read in a hot switch.
const REGISTER = 0;
const LAST_NEAR_BRANCH = 3;
const IMMEDIATE_8 = 6;
const SECOND_IMMEDIATE_8 = 7;
const IMMEDIATE_16 = 8;
const IMMEDIATE_32 = 9;
const IMMEDIATE_64 = 10;
const IMMEDIATE_8_TO_16 = 11;
const IMMEDIATE_8_TO_32 = 12;
const IMMEDIATE_8_TO_64 = 13;
const IMMEDIATE_32_TO_64 = 14;
const STRING_ESI = 16;
const STRING_RSI = 17;
const STRING_EDI = 22;
const MEMORY = 24;
const EIP = 69;
const RIP = 70;

/** Forms for each of iced's codes: with or without memory, with or without a repeat prefix. */
const VARIANTS = 4;
/** iced has fewer codes than this. */
const CODE_LIMIT = 5000;

/** iced's reusable instruction, and what has been learnt from it so far. One serves a whole thread. */
class Reader {
  readonly raw = new (iced().Instruction)();
  private readonly registers = registerOperands();
  private readonly forms = new Array<Form | undefined>(VARIANTS * CODE_LIMIT).fill(undefined);
  private formCount = 0;
  private readonly memorySizes = new Int16Array(256).fill(-1);

  read(address: Address): Instruction {
    const { raw } = this;
    const next = address + raw.length;
    const count = raw.opCount;
    const operands = new Array<Operand>(count);
    let variant = 0;
    let prefixes = 0;
    for (let index = 0; index < count; index++) {
      const kind = this.kindOf(index);
      if (kind === REGISTER) operands[index] = this.registers[this.registerOf(index)];
      else if (kind <= LAST_NEAR_BRANCH) operands[index] = this.branch(next);
      else if (kind <= IMMEDIATE_32_TO_64) operands[index] = this.immediate(kind);
      else if (kind === MEMORY) {
        operands[index] = this.memory(next);
        variant = 1;
        if (raw.hasLockPrefix) prefixes = LOCK;
      } else {
        operands[index] = this.stringMemory(kind);
        prefixes = raw.hasRepPrefix ? REP : raw.hasRepnePrefix ? REPNE : 0;
        variant = prefixes === 0 ? 1 : 3;
      }
    }
    const instruction = new Instruction(address, next, this.form(raw.code * VARIANTS + variant), operands);
    if (count > 0 && operands[0].kind === "branch") instruction.destination = operands[0].value;
    if (instruction.form.encoding === "evex") {
      instruction.mask = this.registers[raw.opMask].register;
      prefixes = (raw.zeroingMasking ? ZEROING_MASK : 0) | (raw.isBroadcast ? BROADCAST : 0);
      if (raw.roundingControl !== 0 || raw.suppressAllExceptions) prefixes |= OWN_ROUNDING;
    }
    instruction.prefixes = prefixes;
    return instruction;
  }

  private form(key: number): Form {
    this.forms[key] ??= new Form(this.formCount++, this.raw, this.registers);
    return this.forms[key];
  }

  private kindOf(index: number): number {
    return index === 0 ? this.raw.op0Kind : index === 1 ? this.raw.op1Kind : this.raw.opKind(index);
  }

  private registerOf(index: number): number {
    return index === 0
      ? this.raw.op0Register
      : index === 1
        ? this.raw.op1Register
        : this.raw.opRegister(index);
  }

  /** iced's own instruction pointer is arbitrary here: only distances from it are used. */
  private relative(next: Address, low32: number): Address {
    return next + ((low32 - this.raw.nextIP32) | 0);
  }

  private branch(next: Address): Operand {
    const operand = new Operand("branch", 8);
    operand.value = this.relative(next, this.raw.nearBranch32);
    return operand;
  }

  private immediate(kind: number): Operand {
    const { raw } = this;
    switch (kind) {
      case IMMEDIATE_8:
        return immediateOf(1, (raw.immediate8 << 24) >> 24);
      case SECOND_IMMEDIATE_8:
        return immediateOf(1, (raw.immediate8_2nd << 24) >> 24);
      case IMMEDIATE_8_TO_16:
        return immediateOf(2, (raw.immediate8 << 24) >> 24);
      case IMMEDIATE_8_TO_32:
        return immediateOf(4, (raw.immediate8 << 24) >> 24);
      case IMMEDIATE_8_TO_64:
        return immediateOf(8, (raw.immediate8 << 24) >> 24);
      case IMMEDIATE_16:
        return immediateOf(2, (raw.immediate16 << 16) >> 16);
      case IMMEDIATE_32:
        return immediateOf(4, raw.immediate32 | 0);
      case IMMEDIATE_64: {
        const wideValue = BigInt.asIntN(64, raw.immediate64);
        const operand = immediateOf(8, Number(wideValue));
        operand.wideValue = wideValue;
        return operand;
      }
      default:
        return immediateOf(8, raw.immediate32 | 0);
    }
  }

  private memory(next: Address): Operand {
    const { raw, registers } = this;
    const operand = this.emptyMemory();
    const base = raw.memoryBase;
    const index = raw.memoryIndex;
    operand.register = registers[base].register;
    if (index !== 0) {
      operand.index = registers[index].register;
      operand.indexSize = registers[index].size;
      operand.scale = raw.memoryIndexScale;
    }
    operand.isNarrowAddress = registers[base].size === 4 || registers[index].size === 4;
    if (base === RIP || base === EIP) {
      operand.isRipRelative = true;
      operand.value = this.relative(next, Number(BigInt.asIntN(32, raw.memoryDisplacement)));
    } else if (base === 0 && index === 0) {
      operand.wideValue = BigInt.asIntN(64, raw.memoryDisplacement);
      operand.value = Number(operand.wideValue);
    } else if (raw.memoryDisplSize !== 0) operand.value = Number(BigInt.asIntN(32, raw.memoryDisplacement));
    return operand;
  }

  private stringMemory(kind: number): Operand {
    const operand = this.emptyMemory();
    operand.register = kind <= STRING_RSI ? RSI : RDI;
    operand.isNarrowAddress = kind === STRING_ESI || kind === STRING_EDI;
    return operand;
  }

  private emptyMemory(): Operand {
    const { raw, memorySizes } = this;
    const kind = raw.memorySize;
    if (memorySizes[kind] < 0) memorySizes[kind] = iced().MemorySizeExt.size(kind);
    const operand = new Operand("memory", memorySizes[kind]);
    const segment = this.registers[raw.segmentPrefix].register;
    if (segment === FS || segment === GS) operand.segment = segment;
    return operand;
  }
}

function immediateOf(size: number, value: number): Operand {
  const operand = new Operand("immediate", size);
  operand.value = value;
  return operand;
}

let reader: Reader | undefined;

/** iced keeps a copy of the code in its own memory, which no garbage collector sees. */
const copies = new FinalizationRegistry<Iced.Decoder>((decoder) => decoder.free());

/** Every stage decodes the same code again, so in a region up to this size the instructions are kept. */
const MAX_CACHED_BYTES = 1 << 20;

/** One region of code, inside iced. */
class Source {
  readonly start: Address;
  readonly end: Address;
  private readonly bytes: Uint8Array;
  private decoder: Iced.Decoder | undefined = undefined;
  private expected: Address;
  private readonly cache: (Instruction | undefined)[] | undefined;

  constructor({ address, bytes }: CodeRegion) {
    this.start = address;
    this.end = address + bytes.length;
    this.bytes = bytes;
    this.expected = address;
    this.cache = bytes.length <= MAX_CACHED_BYTES ? new Array(bytes.length) : undefined;
  }

  decode(address: Address): Instruction {
    const { cache } = this;
    if (cache === undefined) return this.decodeAnew(address);
    const known = cache[address - this.start];
    if (known !== undefined) return known;
    const instruction = this.decodeAnew(address);
    cache[address - this.start] = instruction;
    return instruction;
  }

  private decodeAnew(address: Address): Instruction {
    if (this.decoder === undefined) {
      this.decoder = new (iced().Decoder)(64, this.bytes, 0);
      copies.register(this, this.decoder);
    }
    reader ??= new Reader();
    if (address !== this.expected) this.decoder.position = address - this.start;
    this.decoder.decodeOut(reader.raw);
    const instruction = reader.read(address);
    this.expected = instruction.flow === "invalid" ? this.end : instruction.next;
    return instruction;
  }
}

/** Decodes x86-64 code at any address of some regions. It is quickest when asked in address order. */
export class Decoder {
  private readonly sources: Source[];
  private current: Source | undefined;

  constructor(regions: readonly CodeRegion[]) {
    this.sources = regions.map((region) => new Source(region));
    this.current = undefined;
  }

  /** The instruction at an address; undefined outside the regions. Bad bytes have the flow `invalid`. */
  decode(address: Address): Instruction | undefined {
    let source = this.current;
    if (source === undefined || address < source.start || address >= source.end) {
      source = this.sources.find(({ start, end }) => start <= address && address < end);
      this.current = source;
    }
    return source?.decode(address);
  }
}
