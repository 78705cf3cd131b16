// `.eh_frame` and the C++ call-site tables that it points to, as the Linux Standard Base describes them.

import type { Address } from "../support/address.ts";
import type { Memory } from "./memory.ts";
import { ByteReader, MalformedError } from "./reader.ts";
import type { CatchClause, UnwindCallSite, UnwindFrame } from "./tables.ts";

const OMITTED = 0xff;
const PC_RELATIVE = 0x10;
const DATA_RELATIVE = 0x30;
const INDIRECT = 0x80;

/** A reader that knows where its bytes are mapped, as relative pointers need. */
class PointerReader extends ByteReader {
  constructor(
    memory: Memory,
    private readonly base: Address,
    length?: number,
  ) {
    super(memory.bytesAt(base, length), memory.encoding);
  }

  /** A number in the format that the low bits of a `DW_EH_PE` encoding give. */
  number(encoding: number): number {
    const format = encoding & 0xf;
    if (format === 0) return this.word();
    if (format === 1) return this.uleb();
    if (format === 9) return this.sleb();
    if (format >= 2 && format <= 4) return this.unsigned(1 << (format - 1));
    if (format >= 10 && format <= 12) return this.signed(1 << (format - 9));
    throw new MalformedError(`unknown pointer encoding ${encoding}`);
  }

  /** Undefined for a null pointer. An indirect one is not followed. */
  pointer(encoding: number): Address | undefined {
    if (encoding === OMITTED) return undefined;
    const start = this.position;
    const isWideDistance = (encoding & 0x7f) === PC_RELATIVE;
    const value = isWideDistance ? this.signed(this.encoding.pointerSize) : this.number(encoding);
    if (value === 0) return undefined;
    const application = encoding & 0x70;
    if (application === 0) return this.position - start === 8 ? this.seek(start).address(8) : value;
    if (application !== PC_RELATIVE && application !== DATA_RELATIVE)
      throw new MalformedError(`unknown pointer encoding ${encoding}`);
    const address = this.base + value + (application === PC_RELATIVE ? start : 0);
    return this.encoding.pointerSize === 4 ? address >>> 0 : address;
  }
}

/** How the canonical frame address is found, and whether any register has been saved. */
interface FrameState {
  register: number;
  offset: number;
  hasSaves: boolean;
  /** In a common entry: the column that a call itself may save, and the first whole rule for the frame address. */
  readonly returnColumn?: number;
  first?: { readonly register: number; readonly offset: number };
}

/** A common information entry. */
interface Common {
  readonly dataAlignment: number;
  readonly hasAugmentationData: boolean;
  readonly addressEncoding: number;
  readonly lsdaEncoding: number;
  readonly isSignalFrame: boolean;
  readonly entryState: FrameState;
}

/** The table that a header points to, and the position of the last entry that the header's search table lists. */
function locate(memory: Memory, header: PointerReader): { table: PointerReader; last: number } {
  const [version, startEncoding, countEncoding, entryEncoding] = header.take(4);
  const start = header.pointer(startEncoding);
  if (version !== 1 || start === undefined) throw new MalformedError("its header is of an unknown kind");
  const table = new PointerReader(memory, start);
  if (countEncoding === OMITTED || entryEncoding === OMITTED) return { table, last: table.length };
  // Without the C runtime's last object the table has no terminator, and other data follows it.
  let last = -1;
  for (let count = header.number(countEncoding); count > 0; count--) {
    header.pointer(entryEncoding);
    last = Math.max(last, (header.pointer(entryEncoding) ?? start) - start);
  }
  return { table, last };
}

/** Where the table starts that a header points to. */
export function unwindTableStart(memory: Memory, header: Address): Address | undefined {
  const reader = new PointerReader(memory, header);
  return memory.salvage("the unwind table", undefined, () => reader.pointer(reader.take(4)[1]));
}

/** Given the place of the table, or of its header. In address order; damage costs the entries from there on. */
export function readUnwindFrames(
  memory: Memory,
  given: "table" | "header",
  address: Address,
  size: number,
): UnwindFrame[] {
  const frames: UnwindFrame[] = [];
  memory.salvage("the unwind table", undefined, () => {
    const reader = new PointerReader(memory, address, size);
    const { table, last } = given === "table" ? { table: reader, last: size } : locate(memory, reader);
    const commons = new Map<number, Common>();
    while (table.position <= last && !table.atEnd) {
      const start = table.position;
      const shortLength = table.u32();
      if (shortLength === 0) break;
      const body = table.skip(shortLength === 0xffffffff ? table.u64() : shortLength);
      const end = table.position;
      const distanceToCommon = table.seek(body).u32();
      if (distanceToCommon === 0) commons.set(start, readCommon(table, end));
      else {
        const common = commons.get(body - distanceToCommon);
        if (!common) throw new MalformedError("an entry has no common information");
        const frame = readFrame(memory, table, end, common);
        if (frame && memory.segmentAt(frame.start)?.isExecutable) frames.push(frame);
      }
      table.seek(end);
    }
  });
  return frames.sort((a, b) => a.start - b.start);
}

function readCommon(table: PointerReader, end: number): Common {
  const version = table.u8();
  const augmentation = table.string();
  if (version >= 4) table.skip(2);
  table.uleb();
  const dataAlignment = table.sleb();
  const returnColumn = version === 1 ? table.u8() : table.uleb();
  let [addressEncoding, lsdaEncoding] = [0, OMITTED];
  const hasAugmentationData = augmentation.startsWith("z");
  if (hasAugmentationData) {
    const length = table.uleb();
    const dataEnd = table.position + length;
    for (const letter of augmentation) {
      if (letter === "R") addressEncoding = table.u8();
      else if (letter === "L") lsdaEncoding = table.u8();
      else if (letter === "P") table.number(table.u8());
    }
    table.seek(dataEnd);
  }
  const entryState = stateAtStart(table, end, dataAlignment, {
    register: 0,
    offset: 0,
    hasSaves: false,
    returnColumn,
  });
  const isSignalFrame = augmentation.includes("S");
  return { dataAlignment, hasAugmentationData, addressEncoding, lsdaEncoding, isSignalFrame, entryState };
}

/** x86's and AArch64's. */
const NOPS = [[0x90], [0x1f, 0x20, 0x03, 0xd5]];

function startsWithNop(memory: Memory, start: Address): boolean {
  const bytes = memory.bytesAt(start, 4);
  return NOPS.some((nop) => nop.every((byte, index) => bytes[index] === byte));
}

function readFrame(
  memory: Memory,
  table: PointerReader,
  end: number,
  common: Common,
): UnwindFrame | undefined {
  const start = table.pointer(common.addressEncoding);
  const size = table.number(common.addressEncoding);
  if (start === undefined || size <= 0) return undefined;
  let lsda: Address | undefined;
  if (common.hasAugmentationData) {
    const length = table.uleb();
    const dataEnd = table.position + length;
    if (length > 0) lsda = table.pointer(common.lsdaEncoding);
    table.seek(dataEnd);
  }
  // A landing pad cannot be at offset 0, so gcc puts a `nop` before one that starts a cold part, and the rules after it.
  const { position } = table;
  const isPadded =
    lsda !== undefined &&
    position < end &&
    table.u8() === Instruction.advance + 1 &&
    startsWithNop(memory, start);
  if (!isPadded) table.seek(position);
  // The assembler may move all that a cold part starts with into a common entry of its own, after the usual rules.
  const { register, offset, hasSaves, first = common.entryState } = common.entryState;
  const state = stateAtStart(table, end, common.dataAlignment, { register, offset, hasSaves });
  const startsMidFrame = state.hasSaves || state.register !== first.register || state.offset !== first.offset;
  return { start, end: start + size, startsMidFrame, isSignalFrame: common.isSignalFrame, lsda };
}

const Instruction = {
  nop: 0x00,
  offsetExtended: 0x05,
  restoreExtended: 0x06,
  undefined: 0x07,
  sameValue: 0x08,
  register: 0x09,
  rememberState: 0x0a,
  defineCfa: 0x0c,
  defineCfaRegister: 0x0d,
  defineCfaOffset: 0x0e,
  defineCfaExpression: 0x0f,
  expression: 0x10,
  offsetExtendedSigned: 0x11,
  defineCfaSigned: 0x12,
  defineCfaOffsetSigned: 0x13,
  argumentsSize: 0x2e,
  advance: 0x40,
  offset: 0x80,
  restore: 0xc0,
} as const;

/** Applies the instructions that come before the location first moves. */
function stateAtStart(table: ByteReader, end: number, dataAlignment: number, state: FrameState): FrameState {
  while (table.position < end) {
    const byte = table.u8();
    switch (byte & 0xc0 || byte) {
      case Instruction.nop:
      case Instruction.rememberState:
      case Instruction.restore:
        break;
      case Instruction.advance:
        if (byte !== Instruction.advance) return state;
        break;
      case Instruction.restoreExtended:
      case Instruction.undefined:
      case Instruction.sameValue:
      case Instruction.argumentsSize:
        table.uleb();
        break;
      case Instruction.register:
        table.uleb();
        table.uleb();
        break;
      case Instruction.offset:
        table.uleb();
        state.hasSaves ||= (byte & 0x3f) !== state.returnColumn;
        break;
      case Instruction.offsetExtended:
      case Instruction.offsetExtendedSigned:
        table.uleb();
        table.uleb();
        state.hasSaves = true;
        break;
      case Instruction.expression:
      case Instruction.defineCfaExpression:
        state.hasSaves = true;
        return state;
      case Instruction.defineCfa:
        state.register = table.uleb();
        state.offset = table.uleb();
        state.first ??= { register: state.register, offset: state.offset };
        break;
      case Instruction.defineCfaSigned:
        state.register = table.uleb();
        state.offset = table.sleb() * dataAlignment;
        break;
      case Instruction.defineCfaRegister:
        state.register = table.uleb();
        break;
      case Instruction.defineCfaOffset:
        state.offset = table.uleb();
        break;
      case Instruction.defineCfaOffsetSigned:
        state.offset = table.sleb() * dataAlignment;
        break;
      default:
        return state;
    }
  }
  return state;
}

/** The call-site table that gcc's and clang's personality routines read. */
export function readCallSites(memory: Memory, frame: UnwindFrame): UnwindCallSite[] {
  if (frame.lsda === undefined) return [];
  const table = new PointerReader(memory, frame.lsda);
  const statedBase = table.pointer(table.u8());
  const landingBase = statedBase ?? frame.start;
  const typeEncoding = table.u8();
  const typesEnd = typeEncoding === OMITTED ? undefined : table.uleb() + table.position;
  const encoding = table.u8();
  const length = table.uleb();
  const tableEnd = table.position + length;
  const sites: UnwindCallSite[] = [];
  while (table.position < tableEnd) {
    const start = frame.start + table.number(encoding);
    const end = start + table.number(encoding);
    const landingOffset = table.number(encoding);
    const action = table.uleb();
    const isAstray = start < (sites.at(-1)?.end ?? frame.start) || end < start || end > frame.end;
    // With clang's basic-block sections, which state their base, the tables of a function's parts run on into each other.
    if (isAstray && statedBase === undefined)
      memory.noteDamage("an exception table", "its calls are out of order, or lie outside their function");
    if (isAstray || end === start) break;
    const clauses =
      action === 0 || typesEnd === undefined
        ? []
        : readClauses(new PointerReader(memory, frame.lsda), tableEnd + action - 1, typesEnd, typeEncoding);
    sites.push({ start, end, landingPad: landingOffset ? landingBase + landingOffset : undefined, clauses });
  }
  return sites;
}

const MAX_ACTIONS = 1000;

/**
 * A chain of actions. A positive one is a `catch`, and counts back from the end of the table of types. The others
 * clean up, or check what the function may throw.
 */
function readClauses(table: PointerReader, first: number, typesEnd: number, encoding: number): CatchClause[] {
  const clauses: CatchClause[] = [];
  const entryBytes = encoding & 7 ? 1 << ((encoding & 7) - 1) : table.encoding.pointerSize;
  for (let position = first, count = 0; count < MAX_ACTIONS; count++) {
    const selector = table.seek(position).sleb();
    const link = table.position;
    position = link + table.sleb();
    if (selector > 0) {
      const address = table.seek(typesEnd - selector * entryBytes).pointer(encoding);
      const type = address === undefined ? undefined : { address, isIndirect: (encoding & INDIRECT) !== 0 };
      clauses.push({ selector, type });
    }
    if (position === link) return clauses;
  }
  throw new MalformedError("a chain of actions does not end");
}
