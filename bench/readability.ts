// How the decompiled C of the core corpus compares with angr's, and whether it compiles.

import { spawnSync } from "node:child_process";
import { Binary } from "../generated/typescript/model.ts";
import { TypeTable } from "../src/c/tree/type-table.ts";
import { forEachBody } from "../src/c/tree/walk.ts";
import { decompileFunction, decompileTree } from "../src/decompile/index.ts";
import { printPreamble } from "../src/decompile/preamble.ts";
import { countCalls, forEachExpression } from "../src/decompile/tidy/walk.ts";
import { Op } from "../src/ir/opcodes.ts";
import { Program } from "../src/machine/program.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { Project } from "../src/project/project.ts";
import { type Address, fromMetaAddress } from "../src/support/address.ts";
import { CORE, corpus } from "./support/corpus.ts";
import { runPeer } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

function open(path: string): Program {
  const project = Project.openSync(path, { debugInfo: false });
  const model = Binary.fromData(project.model.toData());
  project.close();
  return new Program(model, openPlatform(path));
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);
const gotos = (code: string): number => code.match(/\bgoto\b/g)?.length ?? 0;
const lines = (code: string): number => code.split("\n").filter((line) => /\w/.test(line)).length;

/** The calls and tail calls of the unoptimised function, but for the stack protector's. */
function machineCalls(program: Program, entry: Address): number {
  const instructions = program.lift(entry).blocks.flatMap((block) => block.instructions());
  return instructions.filter(
    ({ op, operands }) => op === Op.Call && operands[0].payload !== "__stack_chk_fail",
  ).length;
}

function printedCalls(program: Program, entry: Address): number {
  let calls = 0;
  forEachBody(decompileTree(program, entry).definition.body, (body) => {
    for (const statement of body)
      forEachExpression(statement, (expression) => {
        calls += countCalls(expression);
      });
  });
  return calls;
}

function compileErrors(source: string): number {
  const flags = [
    "-xc",
    "-fsyntax-only",
    "-Werror=int-conversion",
    "-Werror=implicit-function-declaration",
    "-",
  ];
  const { stderr } = spawnSync("gcc", flags, { input: source, encoding: "utf8", maxBuffer: 1 << 28 });
  return stderr.match(/\berror:/g)?.length ?? 0;
}

export default async function readability(): Promise<Table[]> {
  const structure: (string | number)[][] = [];
  const completeness: (string | number)[][] = [];
  for (const name of CORE) {
    const target = corpus(name);
    const program = open(target.binary);
    const entries = program.model.functions.map(({ entry }) => fromMetaAddress(entry));
    const results = new Map(entries.map((entry) => [entry, decompileFunction(program, entry)]));
    const done = entries.filter((entry) => results.get(entry)?.failure === undefined);
    const pairs = runPeer("angr", target, { reuse: true }).functions.flatMap(({ entry, code }) => {
      const ours = results.get(entry);
      return code === null || ours === undefined || ours.failure ? [] : [{ ours: ours.text, theirs: code }];
    });
    const both = (measure: (code: string) => number): number[] => {
      const [ours, theirs] = [
        sum(pairs.map((pair) => measure(pair.ours))),
        sum(pairs.map((pair) => measure(pair.theirs))),
      ];
      return [ours, theirs, ours / theirs];
    };
    structure.push([name, pairs.length, ...both(gotos), ...both(lines)]);
    const all = [...results.values()];
    const source = [printPreamble(new TypeTable(program.model), all), ...all.map(({ text }) => text)].join(
      "\n",
    );
    const printed = sum(done.map((entry) => printedCalls(program, entry)));
    const made = sum(done.map((entry) => machineCalls(program, entry)));
    completeness.push([
      name,
      entries.length,
      entries.length - done.length,
      compileErrors(source),
      printed,
      made,
      printed / made,
    ]);
  }
  return [
    {
      title: "Gotos and lines of code, over the functions that angr also decompiles",
      columns: ["Binary", "Functions", "Gotos", "angr's", "Ratio", "Lines", "angr's", "Ratio"],
      rows: structure,
    },
    {
      title: "All functions of the stripped binary",
      columns: [
        "Binary",
        "Functions",
        "Failed",
        "gcc errors",
        "Calls printed",
        "Calls in the binary",
        "Ratio",
      ],
      rows: completeness,
    },
  ];
}
