// Thread-local data and its callbacks, and the load configuration with its guard tables.
import type { Address } from "../../support/address.ts";
import type { Segment } from "../memory.ts";
import type { PeFile } from "./pe-file.ts";

export interface ThreadTable {
  readonly data: Segment | undefined;
  /** Called as each thread starts and ends, and so before the entry point. */
  readonly callbacks: readonly Address[];
}

export function readThreadTable(file: PeFile): ThreadTable | undefined {
  const directory = file.directory("threadData");
  if (directory === undefined) return undefined;
  const table = file.at(directory.rva);
  const [start, end, , listed] = Array.from({ length: 4 }, () => table.address());
  const callbacks: Address[] = [];
  for (const list = file.readerAt(listed); list.position + file.pointerSize <= list.length; ) {
    const callback = file.followed(list.address());
    if (!file.segmentAt(callback)?.isExecutable) break;
    callbacks.push(callback);
  }
  const holder = file.segmentAt(start);
  if (holder === undefined || end <= start) return { data: undefined, callbacks };
  const fileSize = file.bytesAt(start, end - start).length;
  const offset = holder.offset + start - holder.address;
  const memorySize = Math.min(end, holder.address + holder.memorySize) - start + table.u32();
  return { data: { ...holder, address: start, memorySize, offset, fileSize, isWritable: true }, callbacks };
}

export interface LoadConfiguration {
  /** The variables of the runtime that it points to, by the names that MSVC gives them. */
  readonly variables: ReadonlyMap<string, Address>;
  /** The functions whose address is taken, and which guarded calls may therefore reach. */
  readonly callTargets: readonly Address[];
}

/** The offsets of its pointers in a 32-bit and a 64-bit file. */
const VARIABLES = {
  __security_cookie: [60, 88],
  __guard_check_icall_fptr: [72, 112],
  __guard_dispatch_icall_fptr: [76, 120],
  __guard_xfg_check_icall_fptr: [172, 280],
  __guard_xfg_dispatch_icall_fptr: [176, 288],
  __guard_xfg_table_dispatch_icall_fptr: [180, 296],
} as const;
const TARGET_TABLE = [80, 128] as const;

export function readLoadConfiguration(file: PeFile): LoadConfiguration | undefined {
  const directory = file.directory("loadConfiguration");
  if (directory === undefined) return undefined;
  const { pointerSize } = file;
  const column = pointerSize === 8 ? 1 : 0;
  // It has grown with each Windows, and starts with its own size.
  const table = file.at(directory.rva, file.at(directory.rva).u32());
  const variables = new Map<string, Address>();
  for (const [name, offsets] of Object.entries(VARIABLES)) {
    if (offsets[column] + pointerSize > table.length) continue;
    const address = table.seek(offsets[column]).address();
    if (address !== file.base && file.segmentAt(address)) variables.set(name, address);
  }
  const callTargets: Address[] = [];
  if (TARGET_TABLE[column] + 2 * pointerSize + 4 <= table.length) {
    const targets = file.readerAt(table.seek(TARGET_TABLE[column]).address());
    const [count, flagBytes] = [table.word(), table.u32() >>> 28];
    for (; callTargets.length < count; targets.skip(flagBytes))
      callTargets.push(file.followed(file.base + targets.u32()));
  }
  return { variables, callTargets };
}
