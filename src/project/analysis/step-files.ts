// The steps in a user's file. Such a file is trusted code, and runs only when it is named.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "../../support/errors.ts";
import { readText } from "../../support/files.ts";
import type { UserStep } from "./options.ts";

const isStep = (value: unknown): value is UserStep =>
  typeof (value as UserStep | undefined)?.run === "function";

/** A module's default export, or else all its exports: steps, classes of steps, or lists of either. */
async function loadModuleSteps(file: string): Promise<UserStep[]> {
  readText(file);
  try {
    const exported: Record<string, unknown> = await import(pathToFileURL(resolve(file)).href);
    return (exported.default ? [exported.default] : Object.values(exported))
      .flat()
      .map((value) =>
        typeof value === "function" && isStep(value.prototype) ? Reflect.construct(value, []) : value,
      )
      .filter(isStep);
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

async function loadPython(file: string): Promise<UserStep[]> {
  const { loadPythonSteps } = await import("../../../python/host/python-steps.ts");
  return loadPythonSteps(file);
}

/** The steps of Python files and JavaScript modules, in order. */
export async function loadSteps(files: readonly string[]): Promise<UserStep[]> {
  const steps: UserStep[] = [];
  for (const file of files) {
    const found = await (file.endsWith(".py") ? loadPython(file) : loadModuleSteps(file));
    if (found.length === 0) throw new InputError(`${file}: it defines no step`);
    steps.push(...found);
  }
  return steps;
}
