import fc from "fast-check";
import { expect, test } from "vitest";
import { demangle, displayName, isClone, readSymbol, readTypeName } from "../../src/binary/demangle.ts";
import { printName, printType } from "../../src/binary/mangling/print.ts";

test.each([
  ["_ZN3foo3barEi", "foo::bar"],
  ["_ZNKSt6vectorIiSaIiEE4sizeEv.isra.0", "std::vector<int, std::allocator<int> >::size.isra.0"],
  ["_ZN1AclEPFviE", "A::operator()"],
  ["_ZZ3fooiE1x", "foo(int)::x"],
  ["_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"],
  ["_RNvCs1234_7mycrate3foo", "mycrate::foo"],
  ["_ZTV3Foo", "vtable for Foo"],
  ["??_7Foo@@6B@", "vtable for Foo"],
  ["_ZThn8_N1A1fEv", "non-virtual thunk to A::f"],
  ["_Z4nameB5cxx11v", "name"],
  ["_ZZ1fvENKUliE_clEi", "f()::{lambda(int)#1}::operator()"],
  ["_ZN1AcvT_IiEEv", "A::operator int<int>"],
  // g++ has written a member of a template in an expression in both of these ways.
  ["_Z1fIiENSt9enable_ifIXsr1AIT_E1vEvE4typeES2_", "f<int>"],
  ["_Z1fIiENSt9enable_ifIXsr1AIT_EE1vEvE4typeES1_", "f<int>"],
  ["parse.lto_priv.0", "parse"],
  ["parse.part.0.lto_priv.0", "parse.part.0"],
  ["_Zfoo", "_Zfoo"],
  ["_Reset", "_Reset"],
])("%s is named %s", (symbol, name) => {
  expect(displayName(symbol)).toBe(name);
});

test.each([
  ["_ZN3geo5ShapeC2EPKcRS0_", "constructor", true, "char const*, geo::Shape&"],
  ["??0Shape@geo@@QEAA@PEBDAEAV01@@Z", "constructor", true, "char const*, geo::Shape&"],
  ["_ZN3geo5ShapeD0Ev", "destructor", true, ""],
  ["_ZNK3geo5Shape4areaEd", "identifier", true, "double"],
  ["_ZN3geo5Shape4moveEPFviEz", "identifier", undefined, "void (*)(int)"],
  ["?make@Shape@geo@@SAPEAV12@_N@Z", "identifier", false, "bool"],
  ["_ZN3geo5ShapenwEm", "operator", false, "unsigned long"],
  ["_ZN3geo5Shape3setIJRicEEEvDpOT_", "identifier", undefined, "int&, char&&"],
])("%s is read as a tree", (symbol, kind, hasThis, parameters) => {
  const read = readSymbol(symbol);
  expect(printName(read.name.slice(0, -1))).toBe("geo::Shape");
  expect([read.name.at(-1).kind, read.hasThis]).toEqual([kind, hasThis]);
  expect(read.signature.parameters.map((type) => printType(type)).join(", ")).toBe(parameters);
});

test.each([
  ["N3geo3BoxIiEE", "geo::Box<int>"],
  [".?AV?$Box@H@geo@@", "geo::Box<int>"],
  ["*N12_GLOBAL__N_11AE", "(anonymous namespace)::A"],
  [".?AUA@?A0x1b2c3d4e@@", "(anonymous namespace)::A"],
  ["PKc", "char const*"],
  [".PEAD", "char*"],
  ["St9exception", "std::exception"],
])("RTTI's name %s is %s", (name, type) => {
  expect(printType(readTypeName(name))).toBe(type);
});

test("a clone is told from a function that was only renamed", () => {
  expect(["f.isra.0", "f.constprop.1.isra.0", "f.part.0"].every(isClone)).toBe(true);
  expect(["f", "f.lto_priv.0", "f.llvm.123", "pkg.partition"].some(isClone)).toBe(false);
});

test("a symbol that stands for an exponentially long name is left as it is", () => {
  let symbol = "_Z1f1x1pIS_S_E";
  for (let level = 1; level < 36; level++)
    symbol += `S0_IS${level.toString(36).toUpperCase()}_S${level.toString(36).toUpperCase()}_E`;
  expect(demangle(symbol)).toBe(symbol);
  expect(demangle("_Z1fi")).toBe("f(int)");
});

test("no symbol makes it throw, or spoils the next", () => {
  const symbols = fc.stringMatching(/^(_[ZR][NKIESTPFZLDXJCU_0-3a-v]{0,40}|\?[?$@0-6A-HPQVXYZ_a]{0,40})$/);
  fc.assert(
    fc.property(symbols, (symbol) => typeof demangle(symbol) === "string"),
    { seed: 1, numRuns: 3000 },
  );
  expect(demangle(`_Z1f${"P".repeat(4000)}i`)).toMatch(/^_Z|^f/);
  expect(demangle("_Z1fi")).toBe("f(int)");
});
