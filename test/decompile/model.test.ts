import { describe, expect, test } from "vitest";
import { LocalVariable, StatementComment } from "../../generated/typescript/model.ts";
import { primitive } from "../../mixins/base/types.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { Program } from "../../src/machine/program.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { WITH_DEBUG_INFO } from "../project/support.ts";
import { programOf } from "./support.ts";

const original = programOf(WITH_DEBUG_INFO);

/** The C of a function after an edit to a copy of the model. */
function decompile(name, edit = () => {}, options = {}) {
  const model = original.model.clone();
  const fn = model.functions.named(name);
  fn.localVariables.clear();
  edit(fn, model);
  return decompileFunction(new Program(model, original.platform), fromMetaAddress(fn.entry), options);
}

test.each(["rdi:3", "rdi:65536", "stack+4294967296:8"])(
  "the place %s in a signature is refused by name",
  (place) => {
    const edit = (fn) => {
      fn.signature.arguments = [place];
      fn.prototype = undefined;
    };
    expect(() => decompile("main", edit)).toThrow(`a signature has "${place}"`);
  },
);

test("a variadic prototype that lacks a parameter which the code reads is a contradiction", () => {
  const { failure, warnings } = decompile("main", (fn) => {
    const prototype = fn.prototype.resolved();
    prototype.arguments.clear();
    prototype.isVariadic = true;
  });
  expect([failure, warnings]).toEqual([undefined, [expect.stringContaining("no parameter for rdi")]]);
});

test("a variadic function's place outside the convention is a named parameter", () => {
  const { failure, text } = decompile("main", (fn) => {
    fn.prototype = undefined;
    fn.signature.arguments = ["rdi:4", "r10:8"];
    fn.signature.isVariadic = true;
  });
  expect([failure, text]).toEqual([undefined, expect.stringContaining("main(int a1, int64_t a2, ...)")]);
});

describe("the model's words", () => {
  const plain = decompile("main");

  test("every local can be named and commented by its key", () => {
    expect(plain.locals.length).toBeGreaterThan(0);
    const { text, locals } = decompile("main", (fn) => {
      for (const [index, { key }] of plain.locals.entries())
        fn.localVariables.add(
          new LocalVariable({ location: key, name: `mine${index}`, comment: `note ${index} */` }),
        );
    });
    expect(locals.map(({ name }) => name)).toEqual(plain.locals.map((_, index) => `mine${index}`));
    for (const index of plain.locals.keys()) expect(text).toContain(`note ${index} * /`);
  });

  test("renaming one local moves no other name", () => {
    const before = plain.locals.map(({ name }) => name);
    for (const [index, { key }] of plain.locals.entries()) {
      const { locals } = decompile("main", (fn) =>
        fn.localVariables.add(new LocalVariable({ location: key, name: "mine" })),
      );
      expect(locals.map(({ name }) => name)).toEqual(before.with(index, "mine"));
    }
  });

  test("a local takes a type of its own size, and no other", () => {
    const { key, name } = plain.locals.find(
      ({ type, key }) => type.endsWith("*") && !key.startsWith("frame"),
    );
    const retyped = (size) =>
      decompile("main", (fn) =>
        fn.localVariables.add(new LocalVariable({ location: key, name, type: primitive("Unsigned", size) })),
      );
    expect(retyped(8).text).toContain(`uint64_t ${name}`);
    expect(retyped(2).text).not.toContain(`uint16_t ${name}`);
  });

  test("a statement's comment comes just before it", () => {
    const line = plain.lineAddresses.findLastIndex((address) => address !== undefined);
    const { text } = decompile("main", (fn, model) =>
      fn.comments.add(
        new StatementComment({
          address: model.codeAddress(BigInt(plain.lineAddresses[line])),
          body: "Here.",
        }),
      ),
    );
    const lines = text.split("\n");
    const position = lines.findIndex((each) => each.includes("/* Here. */"));
    expect(plain.lineAddresses[plain.text.split("\n").lastIndexOf(lines[position + 1])]).toBe(
      plain.lineAddresses[line],
    );
  });

  test("the references cover every global name in the text", () => {
    const { text, spans, references, self } = decompile("main", undefined, { spans: true });
    const known = new Set([self, ...references].map(({ identifier }) => identifier));
    const named = spans.filter(
      ({ kind, identity }) => identity !== "" && (kind === "function" || kind === "global"),
    );
    expect(named.length).toBeGreaterThan(3);
    for (const { start, end } of named) expect(known).toContain(text.slice(start, end));
  });
});

describe("when the model is wrong", () => {
  test("a prototype that the code contradicts is reported, and the machine signature is printed", () => {
    const { text, warnings } = decompile("main", (fn) => fn.prototype.resolved().arguments.clear());
    expect(warnings).toEqual([
      expect.stringMatching(/^main: the code contradicts its prototype: it has no parameter for rdi:4/),
    ]);
    expect(text).toMatch(/^int main\(int a1, int64_t a2\) \{\n +\/\* Shown by its machine signature/);
  });

  test("a function that cannot be lifted is a comment with the reason", () => {
    const { text, failure } = decompile("main", (fn) => {
      fn.failure = "its bytes */ are no code";
    });
    expect(failure).toBe("its bytes */ are no code");
    expect(text).toMatch(
      /^\/\* main, at 0x\w+, could not be decompiled: its bytes \* \/ are no code \*\/\n$/,
    );
  });
});
