import { produceCallsSvg } from "./calls-svg.ts";
import { produceCfg } from "./cfg.ts";
import { produceCfgSvg } from "./cfg-svg.ts";
import { produceClasses } from "./classes.ts";
import { produceCode, produceSyntax } from "./code.ts";
import { produceData } from "./data.ts";
import { produceDecompile } from "./decompile.ts";
import { produceDisassembly } from "./disassemble.ts";
import { produceEdits } from "./edits.ts";
import { produceEvidence } from "./evidence.ts";
import { produceDebugElf, produceGhidraScript } from "./exports.ts";
import { produceFunctions } from "./functions.ts";
import { produceHeader } from "./header.ts";
import { produceIr } from "./ir.ts";
import { produceLayoutSvg } from "./layout-svg.ts";
import { produceOverview } from "./overview.ts";
import type { Producer } from "./producer.ts";
import { produceRecompilable } from "./recompilable.ts";
import { produceRegions } from "./regions.ts";
import { produceReport } from "./report.ts";
import { produceSearch } from "./search.ts";
import { produceStrings } from "./strings.ts";
import { produceTypesSvg } from "./types-svg.ts";
import { produceXrefs } from "./xrefs.ts";

/** What makes each artifact of schema/artifacts.yml. */
export const PRODUCERS = new Map<string, Producer>([
  ["header", produceHeader],
  ["ir", produceIr],
  ["code", produceCode],
  ["syntax", produceSyntax],
  ["decompile", produceDecompile],
  ["regions", produceRegions],
  ["recompilable", produceRecompilable],
  ["data", produceData],
  ["overview", produceOverview],
  ["search", produceSearch],
  ["edits", produceEdits],
  ["functions", produceFunctions],
  ["strings", produceStrings],
  ["classes", produceClasses],
  ["xrefs", produceXrefs],
  ["disassemble", produceDisassembly],
  ["cfg", produceCfg],
  ["evidence", produceEvidence],
  ["layout-svg", produceLayoutSvg],
  ["types-svg", produceTypesSvg],
  ["cfg-svg", produceCfgSvg],
  ["calls-svg", produceCallsSvg],
  ["report", produceReport],
  ["debug-elf", produceDebugElf],
  ["ghidra-script", produceGhidraScript],
]);
