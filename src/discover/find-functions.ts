// Between the model and the search for functions: what the model says goes in, and what is found comes out.

import { type Binary, Function as ModelFunction } from "../../generated/typescript/model.ts";
import { coldPartsOf } from "../binary/function-symbols.ts";
import { reimportAsFunction } from "../binary/import-image.ts";
import type { ResolvingDecoder } from "../machine/resolving-decoder.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { CodeMap } from "./flow/code-map.ts";
import { FunctionFinder } from "./flow/function-finder.ts";
import { Routine } from "./flow/routine.ts";
import { findMain, markLoaderFunctions, startUpNames } from "./flow/start-up.ts";
import { hasFlowAttributes, readFlowAttributes } from "./function-attributes.ts";
import { disownReturning } from "./namesakes.ts";

/** Where the user has overruled an earlier search. */
interface Corrections {
  readonly removed: readonly Address[];
  /** Functions that do return, although they seem not to. */
  readonly returning: readonly Address[];
}

export class FunctionSearch {
  readonly code: CodeMap;
  /** The functions that this search, and not the model, says never return. */
  private readonly markedNoReturn: Address[] = [];

  constructor(
    private readonly model: Binary,
    decoder: ResolvingDecoder,
    { removed, returning }: Corrections = { removed: [], returning: [] },
  ) {
    let code: CodeMap;
    do {
      code = new CodeMap(decoder);
      this.code = code;
      const finder = new FunctionFinder(code);
      for (const entry of removed) code.banned.add(entry);
      this.seed();
      for (const entry of returning) finder.settled.add(code.add(entry) ?? new Routine(entry));
      findMain(code);
      finder.search();
    } while (disownReturning(model, code));
    this.removeThunks();
    this.record();
    const names = startUpNames(code);
    for (const [resolver, { entry }] of code.implementations) {
      const name = /^(.+)\.resolver$/.exec(model.functionAt(resolver)?.name ?? "")?.[1];
      if (name !== undefined) names.set(entry, name);
    }
    for (const [entry, name] of names) {
      const fn = model.functionAt(entry);
      if (fn?.name === "") fn.name = name;
    }
  }

  /** This search if the model still agrees with it, or else a new one that heeds the user's changes. */
  current(): FunctionSearch {
    const { model, code } = this;
    const neverReturns = (entry: Address) => model.functionAt(entry)?.attributes.has("NoReturn");
    const agrees =
      model.functions.length === code.routines.size &&
      [...code.routines.values()].every((routine) =>
        hasFlowAttributes(routine, model.functionAt(routine.entry)),
      );
    if (agrees) return this;
    const removed = [...code.routines.keys()].filter((entry) => model.functionAt(entry) === undefined);
    const returning = this.markedNoReturn.filter((entry) => neverReturns(entry) === false);
    for (const entry of this.markedNoReturn) model.functionAt(entry)?.attributes.delete("NoReturn");
    return new FunctionSearch(model, code.decoder, { removed, returning });
  }

  private seed(): void {
    const { code, model } = this;
    const { image } = code;
    for (const start of coldPartsOf(image.symbols).keys()) {
      const extent = code.extentAt(start);
      if (extent !== undefined) extent.isPart = true;
    }
    for (const fn of model.functions) {
      const entry = fromMetaAddress(fn.entry);
      const routine = fn.origin === "Inferred" ? code.add(entry) : code.declare(entry);
      if (routine === undefined) continue;
      routine.isExported = fn.exportedNames.length > 0;
      routine.escapes = routine.isExported;
      // A binary that carries the C library, and has no symbols, shows the hook only by its code.
      if (
        model.importedLibraries.length === 0 &&
        code.architecture.isProfilerHook(entry) &&
        !fn.attributes.has("CountsCalls")
      )
        fn.attributes.add("CountsCalls");
      readFlowAttributes(routine, fn);
    }
    // Import passed over these, since only their code shows that they are functions.
    for (const { start, startsMidFrame } of image.frames)
      if (startsMidFrame && code.extentAt(start)?.isPart === false) code.add(start);
    for (const imported of model.importedDynamicFunctions) {
      const routine = code.importNamed(imported.name);
      readFlowAttributes(routine, imported);
      routine.isDeclared = imported.prototype !== undefined;
    }
    markLoaderFunctions(code);
    code.findStubs();
  }

  /** Like a PLT stub, a thunk is no function: each call to it is read as what it stands for. */
  private removeThunks(): void {
    const { model, code } = this;
    const thunks = [...code.routines.values()].filter(
      ({ entry, escapes }) => !escapes && code.architecture.isThunk(entry),
    );
    if (thunks.length === 0) return;
    const called = new Set(
      [...code.routines.values()].flatMap(({ body }) => body?.calls.map(({ callee }) => callee) ?? []),
    );
    for (const thunk of thunks) {
      if (called.has(thunk) || model.functionAt(thunk.entry)?.origin === "User") continue;
      code.remove(thunk.entry);
      model.functions.delete(model.codeAddress(thunk.entry));
    }
    code.sortEntries();
  }

  private record(): void {
    const { model, code } = this;
    for (const name of code.imports.keys()) reimportAsFunction(model, name);
    for (const fn of model.functions)
      if (fn.origin === "Inferred" && !code.routines.has(fromMetaAddress(fn.entry)))
        model.functions.delete(fn.entry);
    for (const entry of code.entries) {
      const fn =
        model.functionAt(entry) ??
        model.functions.add(new ModelFunction({ entry: model.codeAddress(entry), origin: "Inferred" }));
      if (code.routines.get(entry)?.neverReturns && !fn.attributes.has("NoReturn")) {
        fn.attributes.add("NoReturn");
        this.markedNoReturn.push(entry);
      }
    }
  }
}
