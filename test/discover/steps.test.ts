import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  Argument,
  CABIFunctionDefinition,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import { definedAs, primitive } from "../../mixins/base/types.ts";
import { ElfFile } from "../../src/binary/elf/elf-file.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "../project/support.ts";
import { discover, show, symbolsOf } from "./support.ts";

const symbols = symbolsOf(WITH_DEBUG_INFO);
const at = (name) => symbols.get(name).address;
const plain = discover(STRIPPED).model;

test("finds the example's functions, and gives the same model every time", () => {
  const entries = [...symbols.values()]
    .filter(({ type }) => type === "function")
    .map(({ address }) => BigInt(address));
  expect(new Set(plain.functions.map(({ address }) => address))).toEqual(new Set(entries));
  expect(plain.functionAt(at("main")).name).toBe("main");
  expect(discover(STRIPPED).model.toYaml()).toBe(plain.toYaml());
});

test("with debug info, keeps its prototypes and finds nothing against them", () => {
  const { model, warnings } = discover(WITH_DEBUG_INFO, { debugInfo: true });
  expect(warnings).toEqual([]);
  const fn = model.functionAt(at("inventory_check"));
  expect(fn.prototype.resolved().origin).toBe("DebugInfo");
  expect(fn.signature.arguments).toEqual(plain.functionAt(at("inventory_check")).signature.arguments);
});

describe("a user's edits", () => {
  const sitesInMain = (model) => model.functionAt(at("main")).callSites.length;

  test("a removed function stays removed, and calls to it get signatures of their own", () => {
    const { model } = discover(STRIPPED, {
      edit: (each) => each.functions.delete(each.codeAddress(at("inventory_check"))),
    });
    expect(model.functions.length).toBe(plain.functions.length - 1);
    expect(sitesInMain(model)).toBe(sitesInMain(plain) + 1);
  });

  test("an added function shares its code with the one that holds it", () => {
    const entry = at("main") + 2;
    const edit = (model) =>
      model.functionAt(entry) ?? model.functions.add(new ModelFunction({ entry: model.codeAddress(entry) }));
    const { model } = discover(STRIPPED, { edit });
    expect(model.functionAt(at("main")).equals(plain.functionAt(at("main")))).toBe(true);
    expect(model.functionAt(entry).callSites.length).toBe(plain.functionAt(at("main")).callSites.length);
  });

  test("a function that is added where there is no code fails alone", () => {
    const edit = (model) =>
      model.functionAt(0x2008) ??
      model.functions.add(new ModelFunction({ entry: model.codeAddress(0x2008) }));
    const { model } = discover(STRIPPED, { edit, verify: false });
    expect(model.functions.filter(({ failure }) => failure).map(({ failure }) => failure)).toEqual([
      "there is no code at 0x2008",
    ]);
  });

  test("NoReturn cuts callers short, and can be taken away", () => {
    const mark = (model) => {
      const { attributes } = model.functionAt(at("inventory_check"));
      if (!attributes.has("NoReturn")) attributes.add("NoReturn");
    };
    expect(sitesInMain(discover(STRIPPED, { edit: mark }).model)).toBeLessThan(sitesInMain(plain));
    const clear = (model) => model.functionAt(at("_start")).attributes.delete("NoReturn");
    expect(discover(STRIPPED, { edit: clear }).model.functionAt(at("_start")).attributes.length).toBe(0);
  });

  const declaring = (name, types) => (model) => {
    const args = types.map((type, index) => new Argument({ index, type }));
    const definition =
      model.definition(1n) ??
      model.typeDefinitions.add(
        new CABIFunctionDefinition({
          id: 1n,
          abi: "SystemV_x86_64",
          arguments: args,
          returnType: primitive("Signed", 4),
        }),
      );
    model.functionAt(at(name)).prototype = definedAs(definition);
  };

  test("a prototype adds the arguments that the code ignores", () => {
    const { model, warnings } = discover(STRIPPED, {
      edit: declaring("inventory_check", [primitive("Signed", 8), primitive("Signed", 4)]),
    });
    expect(show(model.functionAt(at("inventory_check")).signature)).toBe("rdi:8 rsi:4 -> rax:4");
    expect(warnings).toEqual([]);
  });

  test("a prototype that contradicts the code is reported, and the code wins", () => {
    const { model, warnings } = discover(STRIPPED, { edit: declaring("inventory_check", []) });
    expect(show(model.functionAt(at("inventory_check")).signature)).toBe("rdi:8 -> rax:4");
    expect(warnings).toEqual([
      expect.stringMatching(/^the prototype of 0x\w+ contradicts the code, which also takes rdi$/),
    ]);
  });
});

test("random code gives a model that verifies", () => {
  const original = readFileSync(STRIPPED);
  const { offset, size } = new ElfFile(original, STRIPPED).section(".text");
  let state = 1;
  const random = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % limit;
  };
  for (let round = 0; round < Number(process.env.OSTEON_FUZZ ?? 60); round++) {
    const bytes = new Uint8Array(original);
    for (let count = 4 ** (1 + (round % 6)); count > 0; count--) bytes[offset + random(size)] = random(256);
    expect(discover(STRIPPED, { bytes }).model.functions.length).toBeGreaterThan(10);
  }
});
