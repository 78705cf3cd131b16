import { delimiter } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";
import { attempt, attemptOsteon } from "../support/programs.ts";

/** The environment in which CPython finds this checkout's package, and any further `folders`. */
export function checkoutEnvironment(folders = [], extra = {}) {
  const path = [...CHECKOUT_PATHS, ...folders];
  return { ...process.env, PYTHONPATH: path.join(delimiter), PYTHONDONTWRITEBYTECODE: "1", ...extra };
}

/** Each takes `python`'s arguments, and gives the ended process. */
export const pyodide = (args, { folders, env, ...options } = {}) =>
  attemptOsteon(["run", ...args], { ...options, env: checkoutEnvironment(folders, env) });
export const cpython = (args, { folders, env, ...options } = {}) =>
  attempt("python3", args, { ...options, env: checkoutEnvironment(folders, env) });

/** The standard output of a process that must have succeeded. */
export function output({ status, stdout, stderr }) {
  if (status !== 0) throw new Error(`Python ended with ${status}\n${stderr}${stdout}`);
  return stdout;
}

/** Runs basedpyright on a folder, and gives `file:line: message` for each finding. */
export function typeErrors(folder) {
  const program = packagePath("node_modules", "basedpyright", "index.js");
  const { stdout } = attempt(process.execPath, [program, "--outputjson", "--project", folder]);
  return JSON.parse(stdout).generalDiagnostics.map(
    ({ file, range, message }) =>
      `${file.slice(folder.length + 1)}:${range.start.line + 1}: ${message.split("\n")[0]}`,
  );
}

export const CHECKOUT_PATHS = [packagePath("python"), packagePath("generated", "python")];
