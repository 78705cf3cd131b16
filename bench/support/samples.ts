// The binaries on which every command and call is timed, and what is edited in them.
import { realpathSync } from "node:fs";
import { Project } from "../../src/project/index.ts";
import { formatAddress } from "../../src/support/address.ts";
import { pathOf } from "../../src/tree/index.ts";
import { corpus } from "./corpus.ts";

/** By name, the smallest first. Nothing was tuned on those of the system; libapt-pkg is C++. */
export function samples(): Map<string, string> {
  return new Map([
    ["ls", "/usr/bin/ls"],
    ["bash", "/usr/bin/bash"],
    ["libapt-pkg", realpathSync("/usr/lib/x86_64-linux-gnu/libapt-pkg.so.6.0")],
    ["db", corpus("db").binary],
  ]);
}

export interface Subject {
  /** The address of a function that prints the first field of the struct that it takes first. */
  readonly fn: string;
  /** The paths of that struct and that field. */
  readonly struct: string;
  readonly field: string;
}

export function subjectIn(folder: string): Subject {
  for (const fn of Project.openSync(folder, { warn() {} }).model.functions) {
    const prototype = fn.prototype?.resolved();
    const first = prototype?.kind === "CABIFunctionDefinition" ? prototype.arguments.at(0)?.type : undefined;
    const target = first?.kind === "PointerType" ? first.pointeeType?.resolved() : undefined;
    if (target?.kind !== "StructDefinition" || target.origin !== "Inferred" || target.fields.length === 0)
      continue;
    target.fields[0].name = "probe";
    if (fn.decompile().text.includes("a1->probe"))
      return { fn: formatAddress(fn.address), struct: pathOf(target), field: pathOf(target.fields[0]) };
    target.fields[0].name = "";
  }
  throw new Error(`no function of ${folder} reads a field of its first argument`);
}

/** One row for each label, and one column for each series of times. */
export function rowsOf(series: readonly Record<string, number>[]): (string | number)[][] {
  return Object.keys(series[0]).map((label) => [label, ...series.map((times) => times[label] ?? "")]);
}
