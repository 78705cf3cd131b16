import type { Binary, Function, Segment } from "../../../generated/typescript/model.ts";
import { formatAddress, metaAddressBits } from "../../../src/support/address.ts";
import type { Entity, Report } from "../../../src/tree/index.ts";
import { checkCycles } from "./cycle-rules.ts";
import { checkDefinition } from "./definition-rules.ts";
import { anything, checkType, complete, prototype, struct } from "./type-rules.ts";

const ADDRESS_SPACE = 1n << 64n;
const LOCAL_LOCATION = /^((frame[-+])?0x[0-9a-f]|temporary-\d)/;

function checkSegments(model: Binary, report: Report): void {
  let previous: { segment: Segment; end: bigint } | undefined;
  for (const segment of model.segments) {
    if (segment.startAddress === "") {
      report(segment, "a segment needs an address", "StartAddress");
      continue;
    }
    const start = metaAddressBits(segment.startAddress);
    const end = start + segment.virtualSize;
    if (segment.fileSize > segment.virtualSize)
      report(
        segment,
        `it takes ${segment.fileSize} bytes from the file, but has only ${segment.virtualSize}`,
      );
    if (end > ADDRESS_SPACE) report(segment, "it runs past the end of the address space");
    if (previous && start < previous.end)
      report(segment, `it overlaps the segment at ${previous.segment.startAddress}`);
    previous = { segment, end };
  }
}

function checkFunction(model: Binary, fn: Function, report: Report): void {
  if (fn.entry === "") report(fn, "a function needs an address", "Entry");
  else if (model.segments.length > 0) {
    if (!model.segmentAt(fn.address)?.isExecutable)
      report(fn, `${formatAddress(fn.address)} is not in an executable segment`, "Entry");
    else if (model.architecture !== "Invalid" && model.functionAt(fn.address) !== fn)
      report(fn, `in this binary, that address is spelled ${model.codeAddress(fn.address)}`, "Entry");
  }
  checkType(fn.prototype, prototype, report);
  checkType(fn.stackFrameType, struct, report);
  for (const site of fn.callSites) checkType(site.prototype, prototype, report);
  for (const local of fn.localVariables) {
    checkType(local.type, complete, report);
    if (!LOCAL_LOCATION.test(local.location))
      report(
        local,
        "a location is a frame offset, as in frame-0x28, or an address, as in 0x9012",
        "Location",
      );
  }
}

/** Checks the whole model, or only what a change to the given top-level entities can have broken. */
export function checkBinary(model: Binary, report: Report, entities?: readonly Entity[]): void {
  const chosen = entities && new Set(entities);
  const some = <Item extends Entity>(list: Iterable<Item>): Item[] =>
    [...list].filter((item) => chosen?.has(item) ?? true);

  if (model.pointerSize !== 4 && model.pointerSize !== 8)
    report(model, `an address has 4 or 8 bytes, not ${model.pointerSize}`, "PointerSize");
  checkSegments(model, report);
  for (const fn of some(model.functions)) checkFunction(model, fn, report);
  for (const imported of some(model.importedDynamicFunctions))
    checkType(imported.prototype, prototype, report);
  for (const imported of some(model.importedVariables)) checkType(imported.type, anything, report);
  for (const variable of some(model.globalVariables)) {
    if (variable.address === "") report(variable, "a variable needs an address", "Address");
    checkType(variable.type, complete, report);
  }
  const definitions = some(model.typeDefinitions);
  for (const definition of definitions) checkDefinition(definition, report);
  checkCycles(definitions, report);
}
