// A Ghidra script that applies the model. Its code is always that of data/ghidra/Osteon.java; all that comes from the
// binary or the user is in one block of base64, so that no name or comment can end up as Java.
import { gzipSync } from "node:zlib";
import type { GlobalVariable, Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { readText } from "../../support/files.ts";
import { frameOffsetOf, machineOffset } from "../../support/frame-location.ts";
import { packagePath } from "../../support/package-path.ts";
import { declarationOf, exportSignature, exportVariableType, mangledName } from "../symbols.ts";
import { type ExportedPrototype, exportDefinitions, exportType } from "../types.ts";

/** A string constant of Java holds up to 65,535 bytes. */
const CHUNK = /.{1,60000}/g;
const SAMPLE_COUNT = 64;
const SAMPLE_BYTES = 16;
const CLASS_FILE = /^([A-Za-z_]\w*)\.java$/;

/** Ghidra finds a script's class by the name of its file. */
export function printGhidraScript(program: Program, fileName = "Osteon.java"): string {
  const [, className] = CLASS_FILE.exec(fileName) ?? [];
  if (className === undefined)
    throw new InputError(
      `Ghidra cannot run a script called ${fileName}; give it the name of a Java class, such as Osteon.java`,
    );
  const packed = gzipSync(JSON.stringify(describe(program))).toString("base64");
  const chunks = (packed.match(CHUNK) ?? []).map((chunk) => `    "${chunk}",\n`).join("");
  return readText(packagePath("data", "ghidra", "Osteon.java"))
    .replace("public class Osteon ", `public class ${className} `)
    .replace("MODEL = {};", `MODEL = {\n${chunks}  };`);
}

/** Ghidra 10.3 does not know that AArch64 has a register for a result's address. Given that result, it would move each argument. */
function signatureOf(program: Program, fn: ModelFunction): ExportedPrototype | undefined {
  const declaration = declarationOf(program, fn);
  const signature = exportSignature(program, fn, declaration);
  return signature && declaration?.binding.declared ? { ...signature, result: { kind: "void" } } : signature;
}

/** Of objects that take turns in one slot, Ghidra keeps the last. So those with names come last. */
function frameLocalsOf(table: TypeTable, fn: ModelFunction) {
  return fn.localVariables
    .flatMap(({ location, name, type, comment }) => {
      const offset = frameOffsetOf(location);
      return offset === undefined
        ? []
        : { offset: machineOffset(offset), name, type: type && exportType(table, type), comment };
    })
    .sort((a, b) => Number(a.name !== "") - Number(b.name !== ""));
}

function describe(program: Program) {
  const { model, image } = program;
  const table = currentTable(model);
  const hex = (address: Address): string => image.exactAddress(address).toString(16);
  // Each tool lays out an object in its own way, so there only symbols say what is where.
  const isObject = image.relocatedPlaces.length > 0;
  const symbols = new Map(
    isObject
      ? image.symbols
          .filter(({ isDefined, type }) => isDefined && type !== "section")
          .map(({ address, name }) => [address, name])
      : [],
  );
  const common = (entity: ModelFunction | GlobalVariable, address: Address) => ({
    address: hex(address),
    symbol: symbols.get(address),
    // Ghidra demangles a symbol by itself, into namespaces.
    name: entity.name === "" ? undefined : table.names.of(entity),
    isMangled: mangledName(entity) !== undefined,
    comment: entity.comment,
  });
  const entries = model.functions.map(({ entry }) => fromMetaAddress(entry));
  const stride = Math.ceil(entries.length / SAMPLE_COUNT);
  return {
    binary: model.binaries.at(0)?.name ?? "",
    isObject,
    samples: entries
      .filter((_, index) => index % stride === 0)
      .map((entry) => ({
        address: hex(entry),
        bytes: Buffer.from(image.bytesAt(entry, SAMPLE_BYTES)).toString("base64"),
      })),
    types: Object.fromEntries(exportDefinitions(table)),
    functions: model.functions.map((fn, index) => ({
      ...common(fn, entries[index]),
      signature: signatureOf(program, fn),
      isNoReturn: fn.attributes.has("NoReturn"),
      tags: [...fn.tags],
      locals: frameLocalsOf(table, fn),
      comments: fn.comments.map(({ address, body }) => ({
        distance: fromMetaAddress(address) - entries[index],
        body,
      })),
    })),
    imports: model.importedDynamicFunctions.map((imported) => ({
      name: imported.name,
      comment: imported.comment,
      signature: exportSignature(program, imported, undefined),
    })),
    variables: model.globalVariables
      .filter(({ isThreadLocal }) => !isThreadLocal)
      .map((variable) => ({
        ...common(variable, fromMetaAddress(variable.address)),
        type: variable.type && exportVariableType(table, variable),
      })),
  };
}
