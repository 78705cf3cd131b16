import { expect, test } from "vitest";
import { verifyFunction } from "../../src/ir/verify.ts";
import { LiftError } from "../../src/machine/lift-error.ts";
import { Program } from "../../src/machine/program.ts";
import { EXAMPLE } from "../debug/support.ts";
import { programOf } from "./support.ts";

const program = programOf(EXAMPLE);
const main = Number(program.model.functions.named("main").address);

/** Lifts `main` after a change to a copy of the model. */
function liftChanged(change) {
  const model = program.model.clone();
  change(model.functions.named("main"));
  return () => new Program(model, program.platform).lift(main);
}

test("every function of the example lifts to valid IR", () => {
  expect(program.model.functions.length).toBeGreaterThan(5);
  for (const { address } of program.model.functions)
    expect(verifyFunction(program.lift(Number(address)))).toEqual([]);
});

test("a function that cannot be lifted gives its reason", () => {
  expect(() => program.lift(main + 1)).toThrow(LiftError);
  expect(liftChanged((fn) => fn.codeRanges.clear())).toThrow("the model gives it no code");
  expect(liftChanged((fn) => Object.assign(fn, { failure: "too tangled" }))).toThrow("too tangled");
  expect(liftChanged((fn) => Object.assign(fn.signature, { arguments: ["x0:8"] }))).toThrow(
    'the place "x0:8"',
  );
});

test("an address leads to what holds it", () => {
  expect(program.functionContaining(main + 1).name).toBe("main");
  expect(program.functionAt(main + 1)).toBeUndefined();
  const text = Number.parseInt(program.model.strings.at(0).address, 16);
  expect(program.stringContaining(text + 1).address).toBe(text);
  const imported = program.model.importedDynamicFunctions.find(({ stubs }) => stubs.length > 0);
  expect(program.calleeAt(Number.parseInt(imported.stubs.at(0), 16)).entity).toBe(imported);
});

test("only bytes that neither the program nor the loader changes are constants", () => {
  const { image } = program;
  const [rodata, data, constructors] = [".rodata", ".data", ".init_array"].map(
    (name) => image.file.section(name).address,
  );
  expect(image.readConstant(rodata, 4)).toBe(BigInt(image.readerAt(rodata).u32()));
  expect(image.readConstant(data, 4)).toBeUndefined();
  expect(image.isReadOnly(constructors, 8)).toBe(true);
  expect(image.readConstant(constructors + 4, 2)).toBeUndefined();
  expect(image.constantPointerAt(constructors).address).toBe(
    image.symbols.find(({ name }) => name === "frame_dummy").address,
  );
});
