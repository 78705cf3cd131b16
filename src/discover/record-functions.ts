// Writes traced code into the model.

import {
  type Binary,
  CallSite,
  CodeRange,
  JumpTable,
  LandingPad,
  type Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import type { Address, AddressRange } from "../support/address.ts";
import type { CodeMap } from "./flow/code-map.ts";
import type { Dispatch, Routine, TracedBody } from "./flow/routine.ts";

export function recordCode(model: Binary, code: CodeMap): void {
  const stubsOf = ({ stubs }: Routine) => stubs.map((stub) => model.codeAddress(stub));
  for (const [name, routine] of code.imports) {
    const entity = model.importedDynamicFunctions.get(name);
    if (entity === undefined) continue;
    entity.stubs = stubsOf(routine);
    if (routine.neverReturns && !entity.attributes.has("NoReturn")) entity.attributes.add("NoReturn");
  }
  for (const routine of code.routines.values()) {
    const fn = model.functionAt(routine.entry);
    if (fn === undefined || routine.body === undefined) continue;
    if (routine.stubs.length > 0) fn.stubs = stubsOf(routine);
    recordBody(model, code, fn, routine.body);
  }
}

function recordBody(model: Binary, code: CodeMap, fn: ModelFunction, body: TracedBody): void {
  if (body.failure) fn.failure = body.failure;
  fn.codeRanges = rangesOf(code, body).map(
    ({ start, end }) => new CodeRange({ start: model.codeAddress(start), size: end - start }),
  );
  if (body.dispatches.length > 0) fn.jumpTables = jumpTablesOf(model, body.dispatches);
  for (const { start, end, handler, isIndirect } of body.guardedRanges) {
    if (isIndirect) continue;
    const pad = new LandingPad({
      start: model.codeAddress(start),
      size: end - start,
      handler: model.codeAddress(handler),
    });
    if (!fn.landingPads.has(pad.start)) fn.landingPads.add(pad);
  }
  for (const { address, continues, callee } of body.calls) {
    if (continues || callee?.neverReturns) continue;
    const { attributes } = callSiteAt(model, fn, address);
    if (!attributes.has("NoReturn")) attributes.add("NoReturn");
  }
}

export function callSiteAt(model: Binary, fn: ModelFunction, address: Address): CallSite {
  const key = model.codeAddress(address);
  return fn.callSites.get(key) ?? fn.callSites.add(new CallSite({ address: key }));
}

/** Blocks that only padding separates make one range. */
function rangesOf(code: CodeMap, { starts, ends, deadCode }: TracedBody): AddressRange[] {
  const blocks = starts.map((start, block) => ({ start, end: ends[block] }));
  const pieces = blocks.concat(deadCode.filter(({ start, end }) => start < end));
  const ranges: { start: Address; end: Address }[] = [];
  for (const { start, end } of pieces.sort((left, right) => left.start - right.start)) {
    const last = ranges.at(-1);
    const isNear = last !== undefined && start - last.end < MAX_PADDING && !code.routines.has(last.end);
    if (last !== undefined && (start <= last.end || (isNear && code.skipPadding(last.end, start) === start)))
      last.end = Math.max(last.end, end);
    else ranges.push({ start, end });
  }
  return ranges;
}

const MAX_PADDING = 64;

function jumpTablesOf(model: Binary, dispatches: readonly Dispatch[]): JumpTable[] {
  const firstWith = new Map<string, string>();
  return dispatches.map(({ address, targets, table }) => {
    const jump = new JumpTable({ address: model.codeAddress(address) });
    if (table !== undefined) {
      jump.table = model.dataAddress(table.start);
      jump.entrySize = table.entrySize;
      jump.load = model.codeAddress(table.load);
    }
    const key = targets.join();
    jump.sameAs = firstWith.get(key) ?? "";
    if (jump.sameAs === "") {
      jump.targets = targets.map((target) => model.codeAddress(target));
      firstWith.set(key, jump.address);
    }
    return jump;
  });
}
