import { Binary } from "../../generated/typescript/model.ts";
import { Scope } from "../../src/c/names/identifiers.ts";
import { addressOf, reference } from "../../src/c/tree/expressions.ts";
import { printFunction } from "../../src/c/tree/printer.ts";
import { TypeTable } from "../../src/c/tree/type-table.ts";
import { arrayOf, U8 } from "../../src/c/tree/types.ts";
import { machineBinding } from "../../src/decompile/emit/binding.ts";
import { buildFunctionTree } from "../../src/decompile/function-tree.ts";
import { defaultType } from "../../src/decompile/values/machine-types.ts";
import { resultTypes } from "../../src/ir/types.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/project.ts";

/** By the size of an address. */
export const TABLES = {
  4: new TypeTable(new Binary({ architecture: "x86", pointerSize: 4 })),
  8: new TypeTable(new Binary({ architecture: "x86_64" })),
};

function callee(name, parameters, results, pointerSize) {
  const binding = machineBinding(parameters.map(defaultType), results.map(defaultType), -1);
  const variable = { role: "function", name, type: binding.type, identity: "", pointerSize };
  return { variable, binding, parameterNames: parameters.map((_, index) => `a${index + 1}`) };
}

/** Decompiles bare IR. Imports are functions if they are called, and arrays of bytes otherwise. */
export function decompileIr(fn, helpers = new Map(), options = { audit: true }) {
  const scope = new Scope();
  const pointerSize = fn.addressType.size;
  const typesOf = (values) => values.map(({ type }) => type);
  const environment = {
    self: callee(fn.name, typesOf(fn.parameters), typesOf(fn.results), pointerSize),
    table: TABLES[pointerSize],
    comment: "",
    locals: new Map(),
    comments: [],
    homes: new Map(),
    frameType: undefined,
    isCautious: false,
    isForReader: true,
    splitsFrame: false,
    localIdentity: () => "",
    anchor: ({ name, imm }) => ({
      pointer: addressOf(
        reference({ role: "global", name, type: arrayOf(U8, 0), identity: "", pointerSize }),
      ),
      offset: imm,
    }),
    callee: ({ operands: [target, ...rest], type }) =>
      callee(target.name, typesOf(rest), resultTypes(type), pointerSize),
    claimName: (name) => scope.claim(name),
    claimExactly: (name) => scope.claimExactly(name),

    require: (helper) => helpers.set(helper.name, helper),
  };
  return printFunction(buildFunctionTree(fn, environment, options).definition).text;
}

/** An analysed binary whose model the test may edit before it decompiles anything. */
export function programOf(path, options = {}) {
  const project = Project.openSync(path, { ...options, jobs: 1 });
  const model = Binary.fromData(project.model.toData());
  project.close();
  return new Program(model, openPlatform(path));
}
