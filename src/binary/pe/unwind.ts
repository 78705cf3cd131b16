// The extents of functions from `.pdata`, and where their exceptions land. Leaf functions have no entry.
import type { Address, AddressRange } from "../../support/address.ts";
import { partitionPoint } from "../../support/search.ts";
import { readCallSites } from "../eh-frame.ts";
import type { Image } from "../image.ts";
import type { Memory } from "../memory.ts";
import type { ByteReader } from "../reader.ts";
import type { CatchClause, UnwindCallSite, UnwindFrame } from "../tables.ts";
import { readCxxHandlers } from "./frame-handlers.ts";
import type { PeFile } from "./pe-file.ts";

/** An image, or linked objects, with the address from which its tables count. */
interface Mapping {
  readonly memory: Memory;
  readonly base: Address;
}

interface UnwindEntry {
  readonly startRva: number;
  readonly endRva: number;
  readonly startsMidFrame: boolean;
  /** Where the data of its exception handler lie. */
  readonly handlerDataRva: number | undefined;
}

const X64_ENTRY_BYTES = 12;
const X64Flag = { handlers: 0x18, chained: 0x20 } as const;

function readX64Entry(
  { memory, base }: Mapping,
  startRva: number,
  endRva: number,
  infoRva: number,
): UnwindEntry {
  // An odd offset is that of another entry, whose unwind codes this one shares.
  if (infoRva % 2 !== 0) return { startRva, endRva, startsMidFrame: true, handlerDataRva: undefined };
  const [flags = 0, prologueBytes = 0, codeCount = 0] = memory.bytesAt(base + infoRva, 4);
  const isChained = (flags & X64Flag.chained) !== 0;
  const handlerRva = infoRva + 4 + 4 * Math.ceil(codeCount / 2);
  return {
    startRva,
    endRva,
    // gcc describes a `.cold` part by an empty prologue that has made a whole frame.
    startsMidFrame: isChained || (prologueBytes === 0 && codeCount > 0),
    handlerDataRva: !isChained && flags & X64Flag.handlers ? handlerRva + 4 : undefined,
  };
}

const Arm64Form = { full: 0, packed: 1, packedFragment: 2 } as const;
const Arm64Code = { firstOfTwoBytes: 0xc0, allocateLarge: 0xe0, end: 0xe4, endOfChainedScope: 0xe5 } as const;
/** The lengths of the later codes that take more than a byte. */
const ARM64_CODE_BYTES: Readonly<Record<number, number | undefined>> = { 224: 4, 226: 2, 231: 3 };

/** Whether the codes of a prologue end by saying that an earlier part of it ran elsewhere. */
function continuesPrologue(codes: Uint8Array): boolean {
  for (let at = 0; at < codes.length && codes[at] !== Arm64Code.end; ) {
    const code = codes[at];
    if (code === Arm64Code.endOfChainedScope) return true;
    at +=
      code >= Arm64Code.firstOfTwoBytes && code < Arm64Code.allocateLarge ? 2 : (ARM64_CODE_BYTES[code] ?? 1);
  }
  return false;
}

function readArm64Entry({ memory, base }: Mapping, startRva: number, word: number): UnwindEntry {
  const form = word & 3;
  if (form !== Arm64Form.full) {
    const endRva = startRva + 4 * ((word >>> 2) & 0x7ff);
    return { startRva, endRva, startsMidFrame: form === Arm64Form.packedFragment, handlerDataRva: undefined };
  }
  const info = memory.readerAt(base + word);
  const header = info.u32();
  const extension = header >>> 22 === 0 ? info.u32() : undefined;
  const epilogueCount = extension === undefined ? (header >>> 22) & 0x1f : extension & 0xffff;
  const codeWords = extension === undefined ? header >>> 27 : (extension >>> 16) & 0xff;
  const [hasHandler, packsEpilogue] = [header & (1 << 20), header & (1 << 21)];
  const codes = info.position + (packsEpilogue ? 0 : 4 * epilogueCount);
  return {
    startRva,
    endRva: startRva + 4 * (header & 0x3ffff),
    startsMidFrame: continuesPrologue(info.bytes.subarray(codes, codes + 4 * codeWords)),
    handlerDataRva: hasHandler ? word + codes + 4 * codeWords + 4 : undefined,
  };
}

/** How far the test of an early exit reaches back, and how far past the entry it may lead. */
const [MAX_TEST_BYTES, MAX_EXIT_BYTES] = [128, 1024];

/**
 * MSVC leaves a function's first test out of its entry, if that can skip the prologue: `cbz x0, done; sub sp, sp, #16`.
 * The entry is then chained to none, and follows a conditional branch, and the function starts after the last instruction that cannot lead to that.
 */
function startOfEarlyExit(memory: Memory, start: Address, end: Address, limit: Address): Address {
  const wordBefore = (address: Address) =>
    address > limit && memory.bytesAt(address - 4, 4).length === 4 ? memory.readerAt(address - 4).u32() : 0;
  const branch = wordBefore(start);
  const testsBit = (branch & 0x7e00_0000) === 0x3600_0000;
  const isBranch = testsBit || (branch & 0x7e00_0000) === 0x3400_0000 || branch >>> 24 === 0x54;
  const target = start - 4 + 4 * ((branch >>> 5) & (testsBit ? 0x3fff : 0x7ffff));
  if (!isBranch || target <= start || target > end + MAX_EXIT_BYTES) return start;
  // Padding, `b`, a trap, and `br` or `ret`.
  const endsPath = (word: number) => word === 0 || word >>> 26 === 5 || [0xd4, 0xd6].includes(word >>> 24);
  for (let first = start; start - first < MAX_TEST_BYTES; first -= 4)
    if (endsPath(wordBefore(first))) return first;
  return start;
}

function readEntries(mapping: Mapping, isArm: boolean, table: ByteReader): UnwindEntry[] {
  return Array.from({ length: Math.floor(table.length / (isArm ? 8 : X64_ENTRY_BYTES)) }, () =>
    isArm
      ? readArm64Entry(mapping, table.u32(), table.u32())
      : readX64Entry(mapping, table.u32(), table.u32(), table.u32()),
  );
}

export function readFrames(file: PeFile): UnwindFrame[] {
  const directory = file.directory("unwind");
  const { architecture } = file.header;
  if (directory === undefined || (architecture !== "x86_64" && architecture !== "aarch64")) return [];
  const table = file.at(directory.rva, directory.size);
  return framesIn({ memory: file, base: file.base }, architecture, [table], () => file.isFromGnuLinker);
}

/**
 * MSVC starts a new entry wherever a function saves one more register, and chains it to the first. Those that
 * follow on without a gap make one frame, unless the later one `staysApart`, as gcc's `.cold` parts do.
 */
export function framesIn(
  mapping: Mapping,
  architecture: "x86_64" | "aarch64",
  tables: readonly ByteReader[],
  staysApart: (start: Address) => boolean,
): UnwindFrame[] {
  const { memory, base } = mapping;
  const entries = tables.flatMap((table) => readEntries(mapping, architecture === "aarch64", table));
  const frames: UnwindFrame[] = [];
  for (const entry of entries.sort((a, b) => a.startRva - b.startRva)) {
    const { startsMidFrame, handlerDataRva } = entry;
    const [start, end] = [base + entry.startRva, base + entry.endRva];
    const last = frames.at(-1);
    if (end <= start || start < (last?.end ?? start) || !memory.segmentAt(start)?.isExecutable) continue;
    const lsda = handlerDataRva === undefined ? undefined : base + handlerDataRva;
    if (startsMidFrame && last?.end === start && !last.startsMidFrame && !staysApart(start))
      frames[frames.length - 1] = { ...last, end };
    else {
      const mayStartEarlier = architecture === "aarch64" && startsMidFrame;
      const first = mayStartEarlier ? startOfEarlyExit(memory, start, end, last?.end ?? 0) : start;
      frames.push({
        start: first,
        end,
        startsMidFrame: startsMidFrame && first === start,
        isSignalFrame: false,
        lsda,
      });
    }
  }
  return frames;
}

const X64Code = { push: 0, allocateLarge: 1, allocateSmall: 2, setFramePointer: 3 } as const;
/** By operation: how many more slots it takes. A large allocation takes one more if its operand says so. */
const X64_EXTRA_SLOTS = [0, 1, 0, 0, 1, 2, 0, 2, 1, 2];

/** How far from the stack pointer on entry an x64 function sets its frame pointer, if it sets one. */
export function framePointerOffset(file: PeFile, entry: Address): number | undefined {
  const directory = file.directory("unwind");
  if (directory === undefined || file.header.architecture !== "x86_64") return undefined;
  const table = file.at(directory.rva, directory.size);
  const startAt = (index: number) => file.base + table.seek(X64_ENTRY_BYTES * index).u32();
  const row =
    partitionPoint(Math.floor(table.length / X64_ENTRY_BYTES), (index) => startAt(index) <= entry) - 1;
  if (row < 0 || startAt(row) !== entry) return undefined;
  const info = file.at(table.seek(X64_ENTRY_BYTES * row + 8).u32());
  if (info.length < 4) return undefined;
  const [, , codeCount, frame] = info.take(4);
  let offset: number | undefined;
  // The codes undo the prologue, so those after the frame pointer's ran before it was set.
  while (info.position < 4 + 2 * codeCount) {
    const code = info.u16() >>> 8;
    const [operation, operand] = [code & 0xf, code >>> 4];
    const isLarge = operation === X64Code.allocateLarge;
    const extraSlots = (X64_EXTRA_SLOTS[operation] ?? 0) + (isLarge && operand > 0 ? 1 : 0);
    const extra = extraSlots > 0 ? info.unsigned(2 * extraSlots) : 0;
    if (operation === X64Code.setFramePointer) offset = frame & 0xf0;
    else if (offset === undefined) continue;
    else if (operation === X64Code.push) offset -= 8;
    else if (operation === X64Code.allocateSmall) offset -= 8 * operand + 8;
    else if (isLarge) offset -= operand === 0 ? 8 * extra : extra;
  }
  return offset;
}

const SCOPE_BYTES = 16;

/**
 * The `__try` blocks that have an `__except`. A stripped file does not name its handlers, so the data count as such a
 * table if every range lies in the function.
 */
function readScopes(
  { memory, base }: Mapping,
  frame: UnwindFrame,
  lsda: number,
): UnwindCallSite[] | undefined {
  const table = memory.readerAt(lsda);
  const count = table.u32();
  if (count === 0 || 4 + count * SCOPE_BYTES > table.length) return undefined;
  const scopes: (AddressRange & { clause: CatchClause })[] = [];
  for (let left = count; left > 0; left--) {
    const [start, end, filter, handler] = Array.from({ length: 4 }, () => base + table.u32());
    if (start < frame.start || end <= start || end > frame.end + 1) return undefined;
    const clause = {
      selector: handler - base,
      type: undefined,
      handler,
      filter: filter === base + 1 ? 1 : filter,
    };
    // A `__finally` has no target: its funclet is called, and control never comes back here.
    if (handler !== base) scopes.push({ start, end, clause });
  }
  // Scopes nest, and the inner ones come first. clang starts each a byte late, as return addresses are looked up.
  const bounds = [...new Set(scopes.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  return bounds.flatMap((start, index) => {
    const clauses = scopes
      .filter((each) => each.start <= start && start < each.end)
      .map(({ clause }) => clause);
    if (clauses.length === 0) return [];
    return [
      {
        start: Math.max(frame.start, start - 1),
        end: bounds[index + 1] - 1,
        landingPad: clauses[0].handler,
        clauses,
      },
    ];
  });
}

/** mingw keeps gcc's tables. */
export function readHandlers(image: Image, base: Address, frame: UnwindFrame): UnwindCallSite[] {
  const { lsda } = frame;
  if (lsda === undefined || image.bytesAt(lsda, 4).length < 4) return [];
  const first = image.readerAt(lsda).u32();
  const isGcc = (first & 0xff) === 0xff && image.segmentAt(base + first) === undefined;
  return (
    readScopes({ memory: image, base }, frame, lsda) ??
    (isGcc ? readCallSites(image, frame) : (readCxxHandlers(image, base, frame, first) ?? []))
  );
}
