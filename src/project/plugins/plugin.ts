// What a user can add to Osteon. A plug-in is trusted code, and runs only when it is named: no project remembers one.
import type {
  Binary,
  DynamicFunction,
  Function,
  GlobalVariable,
  TypeDefinition,
} from "../../../generated/typescript/project-model.ts";
import type { ArtifactFormat } from "../../../mixins/project/artifact.ts";
import { EditError } from "../../opt/edits.ts";
import { requireStep, returnsEarly } from "../../steps/step-manager.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import type { AnalysisStep, UserStep } from "../analysis/options.ts";
import type { Product } from "../artifacts/producer.ts";
import { listArtifacts, type Subject } from "../artifacts/table.ts";
import type { Pass } from "./rewriter.ts";

/** Makes an artifact. Its result is never cached. */
export interface Producer {
  readonly name: string;
  /** One line, for `osteon list artifacts`. */
  readonly doc?: string;
  /** What it can be asked of. By default, only the whole `Binary`. */
  readonly on?: readonly Subject[];
  /** By default, `text`. */
  readonly format?: ArtifactFormat;
  /** `entities` are those that were asked for, and none for the whole binary. */
  produce(
    model: Binary,
    entities: readonly (Function | TypeDefinition | GlobalVariable | DynamicFunction)[],
  ): string | Product;
}

/** Its method says which it is. */
export type Plugin = AnalysisStep | Pass | Producer;

const METHODS = ["run", "rewrite", "produce"];
const SUBJECTS: readonly Subject[] = [
  "Binary",
  "Function",
  "TypeDefinition",
  "GlobalVariable",
  "DynamicFunction",
];
const FORMATS: readonly ArtifactFormat[] = ["c", "text", "yaml", "svg", "html"];

const has = (value: unknown, method: string): boolean =>
  typeof (value as Record<string, unknown> | undefined)?.[method] === "function";

export const isPlugin = (value: unknown): value is Plugin => METHODS.some((method) => has(value, method));

export const isStep = (plugin: Plugin): plugin is UserStep => has(plugin, "run");

const isPass = (plugin: Plugin): plugin is Pass => has(plugin, "rewrite");

const isProducer = (plugin: Plugin): plugin is Producer => has(plugin, "produce");

/** Runs a plug-in's code. Whatever that throws is the user's fault, and no bug of Osteon's. */
export function asUsersCode<Result>(culprit: string, work: () => Result): Result {
  try {
    const result = work();
    if (result instanceof Promise) throw new Error("it returned a promise, and nothing waits for a plug-in");
    return result;
  } catch (error) {
    if (error instanceof InputError && !(error instanceof EditError)) throw error;
    throw new InputError(`${culprit} failed: ${messageOf(error)}`, { cause: error });
  }
}

function flawOfMethod(name: unknown, method: object): string | undefined {
  if (typeof name !== "string" || name === "") return "it has no name";
  return returnsEarly(method) ? "its method is async or a generator, and nothing waits for it" : undefined;
}

function flawOfProducer(
  { name, on = ["Binary"], format = "text" }: Producer,
  taken: Set<string>,
): string | undefined {
  if (taken.has(name)) return "another artifact has that name";
  if (!FORMATS.includes(format)) return `its format must be one of ${FORMATS.join(", ")}`;
  if (!Array.isArray(on) || on.length === 0) return `"on" must list some of ${SUBJECTS.join(", ")}`;
  const stranger = on.find((subject) => !SUBJECTS.includes(subject));
  return stranger && `no artifact can be on "${stranger}"${didYouMean(stranger, SUBJECTS)}`;
}

function refuse(kind: string, name: string, flaw: string | undefined): void {
  if (flaw) throw new InputError(`cannot add ${kind} "${name ?? ""}": ${flaw}`);
}

/** Some plug-ins by kind, each checked. */
export class Plugins {
  readonly steps: UserStep[] = [];
  readonly passes: Pass[] = [];
  readonly producers: Producer[] = [];

  constructor(plugins: readonly Plugin[] = []) {
    for (const plugin of plugins) {
      const { name } = plugin ?? {};
      if (isStep(plugin)) {
        requireStep(plugin);
        this.steps.push(plugin);
      } else if (isPass(plugin)) {
        refuse("pass", name, flawOfMethod(name, plugin.rewrite));
        this.passes.push(plugin);
      } else if (isProducer(plugin)) {
        const taken = new Set([...listArtifacts(), ...this.producers].map((each) => each.name));
        refuse("artifact", name, flawOfMethod(name, plugin.produce) ?? flawOfProducer(plugin, taken));
        this.producers.push(plugin);
      } else if (typeof plugin === "string")
        refuse("plug-in", plugin, "a file must go through loadPlugins first");
      else refuse("plug-in", name, `it has none of the methods ${METHODS.join(", ")}`);
    }
  }
}
