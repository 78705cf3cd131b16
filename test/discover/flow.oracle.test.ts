import { beforeAll, describe, expect, test } from "vitest";
import { fromMetaAddress } from "../../src/support/address.ts";
import { withoutSectionHeaders } from "../debug/support.ts";
import { compile, run } from "../support/programs.ts";
import { BUILDS, discoverBuild } from "./builds.ts";
import { discover, show } from "./support.ts";

const VARIANTS = BUILDS.flatMap(([compiler, level]) => [
  [compiler, [level], []],
  [compiler, [level, "-fno-pie", "-no-pie"], []],
  [compiler, [level], [".eh_frame", ".eh_frame_hdr"]],
]);

const functionSymbols = ({ symbols }) => [...symbols.values()].filter(({ type }) => type === "function");
const covers = (fn, address) =>
  fn.codeRanges.some(
    ({ start, size }) => address >= fromMetaAddress(start) && address < fromMetaAddress(start) + size,
  );

/** The instructions that objdump shows within a function's symbol, or its cold part's, but that it does not cover. */
function missedInstructions(build) {
  const listing = run("objdump", ["-d", "--no-show-raw-insn", "-j", ".text", build.original]);
  const instructions = [...listing.matchAll(/^ +([0-9a-f]+):\t(.*)$/gm)].filter(
    ([, , text]) => !/nop|xchg +%ax|int3|hlt/.test(text),
  );
  return functionSymbols(build).flatMap(({ name, address, size }) => {
    const fn = build.fn(name.replace(/\.cold$/, ""));
    return instructions
      .map(([, at]) => Number.parseInt(at, 16))
      .filter((at) => at >= address && at < address + size && !(fn && covers(fn, at)))
      .map((at) => `${name}+${at - address}`);
  });
}

describe.each(VARIANTS)("%s %j without %j", (compiler, flags, without) => {
  let build: ReturnType<typeof discoverBuild>;
  beforeAll(() => {
    build = discoverBuild("flow.c", compiler, flags, without);
  });
  const targetCounts = (name) => build.fn(name).jumpTables.map(({ targets }) => targets.length);

  test("finds the functions of the symbol table, and no others", () => {
    const names = new Map(functionSymbols(build).map(({ address, name }) => [address, name]));
    const expected = [...names.values()].filter((name) => !name.endsWith(".cold"));
    const found = build.model.functions.map(({ entry }) => names.get(fromMetaAddress(entry)) ?? entry);
    expect(found.sort()).toEqual(expected.sort());
    expect(build.fn("main").name).toBe("main");
  });

  test("reaches every instruction", () => {
    expect(missedInstructions(build)).toEqual([]);
  });

  test("reads each table to its end and no further", () => {
    expect(["dense", "hoisted", "in_memory"].map(targetCounts)).toEqual([[8], [7], [6]]);
    // gcc -Os leaves the last case out of the table.
    expect(targetCounts("masked")).toEqual([compiler === "gcc" && flags[0] === "-Os" ? 7 : 8]);
    expect([...new Set(targetCounts("unchecked"))].filter(Boolean).sort()).toEqual([6, 7]);
    expect(targetCounts("threaded")[0]).toBe(4);
    expect(targetCounts("resumed")[0]).toBe(2);
    expect(targetCounts("tail_table")).toEqual([]);
    for (const name of ["threaded", "resumed"]) expect(build.fn(name).callSites.length).toBe(0);
  });

  test("knows which functions and calls never return", () => {
    const marked = functionSymbols(build).filter(({ name }) => build.fn(name)?.attributes.has("NoReturn"));
    expect(marked.map(({ name }) => name).sort()).toEqual([
      "_start",
      "dies",
      "dies_eventually",
      "dies_later",
      "jumps_away",
      "spins",
    ]);
    expect(
      build
        .fn("complains")
        .callSites.map(({ attributes }) => attributes.has("NoReturn"))
        .sort(),
    ).toEqual([false, true]);
  });

  test("finds strings and variables", () => {
    const { model, image, symbols } = build;
    const texts = model.strings.map(({ address, size }) =>
      Buffer.from(image.bytesAt(fromMetaAddress(address), size)).toString(),
    );
    expect(texts).toEqual(expect.arrayContaining(["case %d\n\0", "other\0", "four\0", "at last\0"]));
    expect(model.globalAt(symbols.get("counter").address)).toMatchObject({ size: 4n, origin: "Inferred" });
    expect(model.globalAt(symbols.get("history").address)).toMatchObject({ size: 0n });
  });
});

test("needs no section headers", () => {
  const build = discoverBuild("flow.c", "gcc", ["-O2"]);
  const { model } = discover(build.stripped, { bytes: withoutSectionHeaders(build.image.bytes) });
  expect(model.functions.map(({ entry }) => entry)).toEqual(build.model.functions.map(({ entry }) => entry));
  expect(model.importedDynamicFunctions.get("puts").stubs.length).toBe(1);
});

test.each([["-fno-plt"], ["-fcf-protection", "-Wl,-z,ibtplt"], ["-fuse-ld=lld"], ["-static"]])(
  "follows calls under %s",
  (...flags) => {
    const build = discoverBuild("flow.c", "gcc", ["-O2", ...flags]);
    expect(build.fn("main").name).toBe("main");
    expect(build.fn("dies").attributes.has("NoReturn")).toBe(true);
    expect(build.fn("may_die").attributes.has("NoReturn")).toBe(false);
  },
);

test.each([
  ["g++", "-O0"],
  ["g++", "-O2"],
  ["clang++", "-O2"],
])("%s %s: follows landing pads", (compiler, level) => {
  const build = discoverBuild("exceptions.cc", compiler, [level]);
  expect(missedInstructions(build)).toEqual([]);
  for (const name of ["cleans_up", "catches"]) {
    const fn = build.fn(name);
    expect(fn.landingPads.length).toBeGreaterThan(0);
    for (const { handler } of fn.landingPads) expect(covers(fn, fromMetaAddress(handler))).toBe(true);
  }
  expect(["always_throws", "catches"].map((name) => build.fn(name).attributes.has("NoReturn"))).toEqual([
    true,
    false,
  ]);
});

test.each(BUILDS)("%s %s: finds labels that lie in structs", (compiler, level) => {
  const build = discoverBuild("label-rows.c", compiler, [level]);
  expect(missedInstructions(build)).toEqual([]);
  expect(build.fn("by_row").jumpTables.map(({ targets }) => targets.length)).toEqual([3]);
});

test("infers that an unknown import never returns, and that another does", () => {
  const source = `
    _Noreturn void give_up(int);
    void carry_on(int);
    int first(int n) { if (n > 3) give_up(n); return n; }
    int second(int n) { if (n > 4) carry_on(n); return n; }`;
  const { model } = discover(compile(source, { flags: ["-O2", "-shared", "-fPIC"] }));
  const neverReturns = (name) => model.importedDynamicFunctions.get(name).attributes.has("NoReturn");
  expect([neverReturns("give_up"), neverReturns("carry_on")]).toEqual([true, false]);
  expect(show(model.importedDynamicFunctions.get("carry_on").signature)).toMatch(/^rdi:8 .*->$/);
});

test("gives calls of an indirect function to an implementation, not to its resolver", () => {
  const source = `
    static int plain(int n) { return n + 1; }
    static int fancy(int n) { return 1 + n; }
    extern int has_feature;
    static void *pick(void) { return has_feature ? fancy : plain; }
    int next(int) __attribute__((ifunc("pick")));
    int twice(int n) { return next(next(n)); }`;
  const { functions } = discover(compile(source, { flags: ["-O1", "-shared", "-fPIC", "-s"] })).model;
  expect(functions.filter(({ stubs }) => stubs.length > 0).map(({ name }) => name)).toEqual(["next"]);
  expect(["next", "twice"].map((name) => show(functions.named(name).signature))).toEqual(
    Array(2).fill("rdi:4 -> rax:4"),
  );
});
