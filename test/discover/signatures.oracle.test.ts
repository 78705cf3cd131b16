import { beforeAll, describe, expect, test } from "vitest";
import { Alignments } from "../../src/abi/alignment.ts";
import { placesOf } from "../../src/abi/conventions.ts";
import { LINUX_X64 } from "../../src/abi/data-model.ts";
import { parsePlace } from "../../src/abi/place.ts";
import { SYSTEM_V } from "../../src/abi/system-v-x64.ts";
import { importFile } from "../debug/support.ts";
import { BUILDS, discoverBuild } from "./builds.ts";
import { discover, show } from "./support.ts";

const where = ({ register, offset }) => register ?? `stack+${offset}`;

/** The places of a prototype, by name. */
function placesIn(fn) {
  const {
    arguments: parts,
    result,
    resultPointer,
  } = placesOf(fn.prototype.resolved(), SYSTEM_V, new Alignments(LINUX_X64));
  const places = (list, pointer) => [...(pointer ? [pointer] : []), ...list.flat().map(({ place }) => place)];
  return {
    arguments: places(parts, resultPointer?.argument),
    results: places(result, resultPointer?.result),
  };
}

describe.each(BUILDS)("%s %s", (compiler, level) => {
  let build: ReturnType<typeof discoverBuild>;
  let declared = [];
  beforeAll(() => {
    build = discoverBuild("signatures.c", compiler, [level]);
    declared = importFile(build.original).model.functions.filter((fn) => fn.prototype && fn.name !== "main");
  });
  const sitesOf = (name) => build.fn(name).callSites.map(({ signature }) => show(signature));

  const names = (places) => places.map(where).sort();

  test("leaves out no place that the compiler's debug info implies", () => {
    expect(declared.length).toBeGreaterThan(30);
    const missing = declared.flatMap((fn) => {
      const { arguments: places, results } = build.fn(fn.name).signature;
      const lacks = (wanted, found) =>
        names(wanted).filter((name) => !names(found.map(parsePlace)).includes(name));
      // A result in memory comes with its address, which no caller need use.
      const returned = fn.name === "make_large" ? [] : placesIn(fn).results;
      return [...lacks(placesIn(fn).arguments, places), ...lacks(returned, results)].map(
        (place) => `${fn.name} ${place}`,
      );
    });
    expect(missing).toEqual([]);
  });

  test("makes prototypes that pass values where the true ones do", () => {
    const summary = (fn) => {
      const { arguments: places, results } = placesIn(fn);
      return `${names(places)} ${fn.prototype.resolved().isVariadic} ${names(results)}`;
    };
    // The size of a struct that is only indexed is a guess, and gcc -O0 copies registers that it never set.
    const inexact = [
      "make_large",
      "indexes_large",
      ...(compiler === "gcc" && level === "-O0" ? ["swap"] : []),
    ];
    const compared = declared.filter(({ name }) => !inexact.includes(name));
    expect(compared.map(({ name }) => `${name} ${summary(build.fn(name))}`)).toEqual(
      compared.map((fn) => `${fn.name} ${summary(fn)}`),
    );
  });

  test("gives each place the width of its type", () => {
    expect(show(build.fn("add").signature)).toBe("rdi:4 rsi:4 -> rax:4");
    expect(show(build.fn("blend").signature)).toBe("xmm0:4 xmm1:4 xmm2:4 -> xmm0:4");
    expect(show(build.fn("magnitude").signature)).toBe("xmm0:4 -> xmm0:4");
    expect(build.fn("sum_floats").signature.arguments).toEqual(["xmm0:8"]);
    expect(show(build.fn("extended").signature)).toBe("rdi:4 stack+0:10 -> st0:10");
    expect(show(build.fn("passes_through").signature)).toBe("rdi:8 rsi:4 rdx:8 rcx:4 r8:8 -> rax:8");
  });

  test("counts the arguments of variadic calls by their formats", () => {
    expect(sitesOf("prints")).toEqual([
      "rdi:8 rsi:4 rdx:8 xmm0:8 rcx:8 r8:4 r9:4 stack+0:4 stack+8:8 ... -> rax:4",
    ]);
    expect(sitesOf("reports")).toEqual(["rdi:4 rsi:8 rdx:4 rcx:8 ... ->"]);
    expect(sitesOf("scans")).toEqual(["rdi:8 rsi:8 rdx:8 rcx:8 ... -> rax:4"]);
    expect(sitesOf("main")).toContainEqual(
      expect.stringMatching(/^rdi:4 .*xmm0:8 xmm1:8 xmm2:8 \.\.\. -> xmm0:8$/),
    );
  });

  test("finds what indirect calls pass and receive", () => {
    expect(sitesOf("calls_back")).toEqual([expect.stringMatching(/^rdi:8 rsi:8 rdx:8 .*-> rax:8$/)]);
    expect(sitesOf("calls_back_real")).toEqual([expect.stringMatching(/^rdi:8 .*xmm0:8 .*-> xmm0:8$/)]);
  });

  test("with debug info, finds no prototype contradicted", () => {
    expect(discover(build.original, { debugInfo: true }).warnings).toEqual([]);
  });
});

test("notes the registers that gcc keeps across a call", () => {
  const { fn } = discoverBuild("signatures.c", "gcc", ["-O2"]);
  expect(fn("leaf").signature.preservedRegisters).toContain("rsi");
  expect(show(fn("keeps_across").signature)).toBe("rdi:4 rsi:4 rdx:4 -> rax:4");
});

test("keeps those registers when the user removes the callee", () => {
  const { stripped, symbols } = discoverBuild("signatures.c", "gcc", ["-O2"]);
  const edit = (each) => each.functions.delete(each.codeAddress(symbols.get("leaf").address));
  const caller = discover(stripped, { edit }).model.functionAt(symbols.get("keeps_across").address);
  const { signature } = caller.callSites.at(0);
  expect([show(caller.signature), show(signature)]).toEqual(["rdi:4 rsi:4 rdx:4 -> rax:4", "rdi:4 -> rax:4"]);
  expect(signature.preservedRegisters).toContain("rsi");
});
