import fc from "fast-check";
import { expect, test } from "vitest";
import { demangle, displayName, isClone } from "../../src/binary/demangle.ts";

test.each([
  ["_ZN3foo3barEi", "foo::bar"],
  ["_ZNKSt6vectorIiSaIiEE4sizeEv.isra.0", "std::vector<int, std::allocator<int> >::size.isra.0"],
  ["_ZN1AclEPFviE", "A::operator()"],
  ["_ZZ3fooiE1x", "foo(int)::x"],
  ["_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"],
  ["_RNvCs1234_7mycrate3foo", "mycrate::foo"],
  ["parse.lto_priv.0", "parse"],
  ["parse.part.0.lto_priv.0", "parse.part.0"],
  ["_Zfoo", "_Zfoo"],
  ["_Reset", "_Reset"],
])("%s is named %s", (symbol, name) => {
  expect(displayName(symbol)).toBe(name);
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
  const symbols = fc.stringMatching(/^_[ZR][NKIESTPFZL_0-3a-v]{0,40}$/);
  fc.assert(
    fc.property(symbols, (symbol) => typeof demangle(symbol) === "string"),
    { seed: 1, numRuns: 500 },
  );
  expect(demangle(`_Z1f${"P".repeat(4000)}i`)).toMatch(/^_Z|^f/);
  expect(demangle("_Z1fi")).toBe("f(int)");
});
