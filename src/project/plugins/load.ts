// The plug-ins in a user's file.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "../../support/errors.ts";
import { readText } from "../../support/files.ts";
import type { UserStep } from "../analysis/options.ts";
import { isPlugin, isStep, type Plugin, Plugins } from "./plugin.ts";

const instanceOf = (value: unknown): unknown =>
  typeof value === "function" && isPlugin(value.prototype) ? Reflect.construct(value, []) : value;

/** A module's default export, or else those of its exports that fit: plug-ins, their classes, or lists of either. */
async function loadModule(file: string): Promise<Plugin[]> {
  readText(file);
  try {
    const exported: Record<string, unknown> = await import(pathToFileURL(resolve(file)).href);
    const found = exported.default
      ? ([exported.default].flat().map(instanceOf) as Plugin[])
      : Object.values(exported).flat().map(instanceOf).filter(isPlugin);
    new Plugins(found);
    return found;
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

async function loadPython(file: string): Promise<Plugin[]> {
  const { loadPythonPlugins } = await import("../../../python/host/python-plugins.ts");
  return loadPythonPlugins(file);
}

async function load(files: readonly string[], what: string, isWanted: (plugin: Plugin) => boolean) {
  const plugins: Plugin[] = [];
  for (const file of files) {
    const found = (await (file.endsWith(".py") ? loadPython(file) : loadModule(file))).filter(isWanted);
    if (found.length === 0) throw new InputError(`${file}: it defines no ${what}`);
    plugins.push(...found);
  }
  return plugins;
}

/** Runs Python files and JavaScript modules, and gives the plug-ins that they define, in order. */
export function loadPlugins(files: readonly string[]): Promise<Plugin[]> {
  return load(files, "step, pass or artifact", isPlugin);
}

/** As `loadPlugins`, for their steps alone. The caller says which model they work on. */
export function loadSteps<Model = never>(files: readonly string[]): Promise<UserStep<Model>[]> {
  return load(files, "step", isStep) as Promise<UserStep<Model>[]>;
}
