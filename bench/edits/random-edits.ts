// Every kind of edit, aimed at random.

import type { Function, StructDefinition } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { Program } from "../../src/machine/program.ts";
import { BinaryFile } from "../../src/project/binary-file.ts";
import { definitionBehind } from "../../src/project/follow/claims.ts";
import type { Project } from "../../src/project/index.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { InputError } from "../../src/support/errors.ts";
import { pathOf } from "../../src/tree/index.ts";
import type { Random } from "../support/random.ts";

/** What an edit may take away by its very meaning. */
export interface Cost {
  /** Names and comments that it replaces. */
  readonly labels?: readonly string[];
  /** Functions whose values it gives other types. */
  readonly functions?: readonly string[];
}

/** Which of two people may edit a thing, so that their edits are unrelated. */
export type Share = (identity: bigint) => boolean;

export class RandomEditor {
  #given = 0;
  readonly #removed: string[] = [];

  constructor(
    private readonly random: Random,
    private readonly binary: string,
  ) {}

  label(): string {
    return `given_${this.#given++}`;
  }

  /** Makes one edit, and gives its kind and cost. An edit that has no target, or is refused, throws an `InputError`. */
  edit(project: Project, share: Share | undefined): { kind: string; cost: Cost } {
    const edits = this.#edits(project, share ?? (() => true));
    const kind = this.random.pick(
      Object.keys(edits).filter((each) => share === undefined || each !== "merge"),
    );
    return { kind, cost: edits[kind]() };
  }

  #pick<Item>(items: readonly Item[]): Item {
    if (items.length === 0) throw new InputError("there is no such thing to edit");
    return this.random.pick(items);
  }

  #edits(project: Project, share: Share): Record<string, () => Cost> {
    const { model } = project;
    const functions = model.functions.filter((fn) => share(fn.address >> 4n) && !fn.failure);
    const withStructs = functions.flatMap((fn) =>
      (prototypeOf(fn)?.arguments ?? [])
        .filter(({ type }) => definitionBehind(type)?.kind === "StructDefinition")
        .map((argument) => ({ fn, argument })),
    );
    const isStruct = (each: unknown): each is StructDefinition =>
      (each as StructDefinition | undefined)?.kind === "StructDefinition" &&
      share((each as StructDefinition).id);
    // The structs that code uses most are picked most.
    const struct = (): StructDefinition =>
      this.#pick(
        [...withStructs.map(({ argument }) => definitionBehind(argument.type)), ...model.typeDefinitions]
          .filter(isStruct)
          .filter(({ origin }) => origin !== "Library"),
      );
    const field = () => this.#pick(struct().fields.slice());
    const parameter = () => this.#pick(withStructs);
    const rename = (entity: Parameters<Project["rename"]>[0] & { name: string }): Cost => {
      const labels = [entity.name];
      project.rename(entity, this.label());
      return { labels };
    };
    const retyping = (fn: Function): Cost => {
      const rows = project.getArtifact("xrefs", [fn]).data as { from: string }[];
      const callers = model.functions.filter((each) =>
        rows.some(({ from }) => from === (each.name || `sub_${each.address.toString(16)}`)),
      );
      return { functions: [fn, ...callers].map(({ entry }) => entry) };
    };
    const retypeParameter = (type: () => string): Cost => {
      const { fn, argument } = parameter();
      project.retype(`${pathOf(fn)}.${argument.name || `a${argument.index + 1}`}`, type());
      return retyping(fn);
    };
    const pointerToStruct = (): string => {
      const { name, id } = struct();
      return name ? `struct ${name} *` : `struct_${id.toString(16).padStart(4, "0").slice(-4)} *`;
    };
    return {
      "rename a function": () => rename(this.#pick(functions.filter(({ name }) => name !== "main"))),
      "rename a struct": () => rename(struct()),
      "rename a field": () => rename(field()),
      "rename every field": () => ({
        labels: struct()
          .fields.map(rename)
          .flatMap(({ labels }) => labels ?? []),
      }),
      "rename a parameter": () => rename(parameter().argument),
      "rename a variable": () =>
        rename(
          this.#pick(
            model.globalVariables.filter(
              ({ address, origin }) => origin === "Inferred" && share(BigInt(fromMetaAddress(address)) >> 3n),
            ),
          ),
        ),
      "rename a local": () => {
        const fn = this.#pick(functions);
        const program = new Program(model, new BinaryFile(this.binary).platform);
        const { name } = this.#pick(decompileFunction(program, fromMetaAddress(fn.entry)).locals);
        project.rename(`${pathOf(fn)}.${name}`, this.label());
        return { labels: [name] };
      },
      "comment a field": () => {
        const target = field();
        const labels = [target.comment];
        project.comment(target, this.label());
        return { labels };
      },
      "comment a statement": () => {
        const fn = this.#pick(functions.filter(({ callSites }) => callSites.length > 0));
        const { address } = this.#pick(fn.callSites.slice());
        const labels = [fn.comments.get(address)?.body ?? "", fn.comment];
        project.comment(address, this.label());
        return { labels };
      },
      "retype a parameter as void": () => retypeParameter(() => "void *"),
      "retype a parameter as a struct": () => retypeParameter(pointerToStruct),
      "retype a parameter as a declared struct": () =>
        retypeParameter(() => {
          const name = this.label();
          project.declare(`struct ${name} { void *${this.label()}; char ${this.label()}[8]; };`);
          return `struct ${name} *`;
        }),
      "retype a function": () => {
        const { fn } = parameter();
        const text = project.getArtifact("decompile", [fn]).text;
        const [, result, parameters] = /^(\w.*?)\w+\(([^;{]*)\) \{$/m.exec(text) ?? [];
        project.retype(fn, `${result} (${parameters?.replace(/ ?\ba\d+\b/g, "")})`);
        return {};
      },
      "retype a field": () => {
        const target = this.#pick(
          struct().fields.filter(({ type }) => type?.kind === "PrimitiveType" && type.size === 4),
        );
        project.retype(target, this.random.pick(["float", "unsigned", "int"]));
        return {};
      },
      split: () => {
        const { fn, argument } = parameter();
        project.split(`${pathOf(fn)}.${argument.name || `a${argument.index + 1}`}`);
        return retyping(fn);
      },
      merge: () => {
        const [kept, other] = [struct(), struct()];
        // Where the two have a pointer at one place, one of its types must go.
        if (other.fields.some(({ type }) => definitionBehind(type) !== undefined))
          throw new InputError("it has links");
        const hadLinks = kept.fields.some(({ type }) => definitionBehind(type) !== undefined);
        if (hadLinks && other.fields.some(({ name, comment }) => name + comment !== ""))
          throw new InputError("it has names");
        const labels = [other.name, other.comment];
        project.merge(kept, other);
        return { labels };
      },
      "remove a function": () => {
        const fn = this.#pick(functions.filter(({ name }) => name !== "main"));
        const cost = retyping(fn);
        this.#removed.push(fn.entry);
        project.remove(fn);
        project.analyze();
        return cost;
      },
      "define a function": () => {
        project.define(
          this.#pick(
            this.#removed.filter(
              (entry) => !model.functions.has(entry) && share(BigInt(fromMetaAddress(entry)) >> 4n),
            ),
          ),
          this.label(),
        );
        project.analyze();
        return {};
      },
    };
  }
}
