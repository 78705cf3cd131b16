import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  definitionsNamed,
  EXAMPLE,
  functionNamed,
  importFile,
  layoutOf,
  recordNamed,
  show,
  withoutSectionHeaders,
} from "./support.ts";

const STRIPPED = `${EXAMPLE}-stripped`;
const entriesOf = ({ model }) => model.functions.map(({ entry }) => entry);

test("types, prototypes and globals come from the debug info", () => {
  const { model, warnings } = importFile(EXAMPLE);
  expect(warnings).toEqual([]);
  expect(layoutOf(recordNamed(model, "item"))).toEqual([
    "id@0:Signed4",
    "next@8:*item",
    "name@16:[20]Char1",
    "unit@36:unit",
    "amount@40:amount",
    "location@48:location",
    "is_fragile@448/1",
    "discount_percent@449/7",
    "price@64:Float8",
    "supplier@72:*supplier",
  ]);
  expect(show(functionNamed(model, "inventory_find").prototype)).toBe(
    "(stock: *const inventory, name: *const Char1) *item",
  );
  const statistics = model.globalVariables.find(({ name }) => name === "statistics");
  expect([show(statistics.type), statistics.size, statistics.origin]).toEqual([
    "statistics",
    16n,
    "DebugInfo",
  ]);
});

test("functions with equal prototypes do not share one", () => {
  const { model } = importFile(EXAMPLE);
  const [quantity, value] = ["item_quantity", "item_value"].map(
    (name) => functionNamed(model, name).prototype,
  );
  expect(show(quantity)).toBe(show(value));
  expect(quantity.definition).not.toBe(value.definition);
});

test("the same file gives the same model", () => {
  expect(importFile(EXAMPLE).model.toYaml()).toBe(importFile(EXAMPLE).model.toYaml());
});

test("without debug info, symbols still name functions", () => {
  const { model } = importFile(EXAMPLE, { debugInfo: false });
  expect(functionNamed(model, "inventory_add").prototype).toBeUndefined();
  expect(new Set(model.typeDefinitions.map(({ origin }) => origin))).toEqual(new Set(["Library"]));
});

test("a stripped file's functions come from its unwind table, and are never PLT stubs", () => {
  const named = importFile(EXAMPLE).model;
  const stripped = importFile(STRIPPED);
  const missed = named.functions.filter(({ entry }) => !stripped.model.functions.has(entry));
  expect(missed.map(({ name }) => name)).toEqual(["deregister_tm_clones", "register_tm_clones"]);
  expect(stripped.model.functions.length).toBe(named.functions.length - 2);
  expect(stripped.model.functions.every(({ origin }) => origin === "Inferred")).toBe(true);
  const bytes = withoutSectionHeaders(readFileSync(STRIPPED));
  expect(entriesOf(importFile(STRIPPED, { bytes }))).toEqual(entriesOf(stripped));
});

test("imports get the C library's prototypes and attributes", () => {
  const { model } = importFile(STRIPPED);
  const imported = (name) => model.importedDynamicFunctions.get(name);
  expect(show(imported("snprintf").prototype)).toBe("(*Char1, size_t, *const Char1, ...) Signed4");
  expect(imported("snprintf").symbolVersion).toBe("GLIBC_2.2.5");
  expect([...imported("exit").attributes]).toEqual(["NoReturn"]);
  expect([...imported("snprintf").attributes]).toEqual(["ReachesUpwards"]);
  expect(model.importedDynamicFunctions.filter(({ prototype }) => !prototype)).toEqual([]);
  expect(show(model.importedVariables.get("stderr").type)).toBe("*FILE");
  expect(show(model.globalVariables.find(({ name }) => name === "stderr").type)).toBe("*FILE");
  expect(definitionsNamed(model, "sockaddr")).toEqual([]);
});

test("the library's types do not repeat those from debug info", () => {
  const { model } = importFile(EXAMPLE);
  for (const name of ["size_t", "FILE", "_IO_FILE"])
    expect(definitionsNamed(model, name).map(({ origin }) => origin)).toEqual(["DebugInfo"]);
});

test("damaged debug info costs only the debug info", () => {
  const bytes = readFileSync(EXAMPLE);
  const { offset } = importFile(EXAMPLE).image.file.section(".debug_info");
  const { model, warnings } = importFile(EXAMPLE, { bytes: bytes.fill(0xee, offset + 200, offset + 260) });
  expect(warnings).toEqual([expect.stringContaining("ignoring its debug info")]);
  expect(model.functions.length).toBe(importFile(EXAMPLE).model.functions.length);
  expect(recordNamed(model, "item")).toBeUndefined();
});

test.each([
  [2 ** 31, "the limit of 1 GiB"],
  [2 ** 29, "the limit of 1000 times its size"],
  [1000, "does not decompress"],
])("a section that claims to decompress to %d bytes is refused", (size, cause) => {
  const bytes = readFileSync(EXAMPLE);
  const { header, sections } = importFile(EXAMPLE).image.file;
  const index = sections.findIndex(({ name }) => name === ".debug_info");
  bytes.writeUInt32LE(0x800, header.sectionHeaders.offset + 64 * index + 8);
  bytes.writeBigUInt64LE(1n, sections[index].offset);
  bytes.writeBigUInt64LE(BigInt(size), sections[index].offset + 8);
  expect(importFile(EXAMPLE, { bytes }).warnings).toEqual([expect.stringContaining(cause)]);
});
