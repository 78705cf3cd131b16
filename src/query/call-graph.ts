// Who calls whom by name, and which functions can start to run at a time that no such call shows.
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import type { Callable } from "../../mixins/base/function.ts";
import type { Program } from "../machine/program.ts";
import { fromMetaAddress } from "../support/address.ts";
import { ReferenceIndex, takesAddress } from "./references.ts";

export class DirectCalls {
  private readonly references: ReferenceIndex;
  private underOpen: ReadonlySet<ModelFunction> | undefined;

  static readonly of = (program: Program): DirectCalls => program.singleton(DirectCalls.make);
  private static readonly make = (program: Program) => new DirectCalls(program);

  private constructor(private readonly program: Program) {
    this.references = ReferenceIndex.of(program);
  }

  /** The functions that mention it. Code that takes an address may turn out to call it directly. */
  mentioners(callee: Callable): ModelFunction[] {
    return [...new Set(this.references.to(callee).flatMap(({ fn }) => fn ?? []))];
  }

  isAddressTaken(callee: Callable): boolean {
    return this.references.to(callee).some(takesAddress);
  }

  /** Whether code that is not in sight may call it. `main` and the entry point run once, before all else. */
  isOpen(fn: ModelFunction): boolean {
    const { entry } = this.program.image;
    const isStart = (each: ModelFunction | undefined) => each && fromMetaAddress(each.entry) === entry;
    const mentions = this.references.to(fn);
    if (isStart(fn) || fn.name === "main") return false;
    if (fn.exportedNames.length > 0 || mentions.length === 0) return true;
    return mentions.some((mention) => takesAddress(mention) && !isStart(mention.fn));
  }

  /** Whether it is open, or runs under a function that is. */
  runsAtAnyTime(fn: ModelFunction): boolean {
    if (this.underOpen === undefined) {
      const callees = new Map(this.program.model.functions.map((each) => [each, new Set<ModelFunction>()]));
      for (const callee of callees.keys())
        for (const mention of this.references.to(callee))
          if (mention.fn && !takesAddress(mention)) callees.get(mention.fn)?.add(callee);
      const reached = new Set([...callees.keys()].filter((each) => this.isOpen(each)));
      for (const caller of reached) for (const callee of callees.get(caller) ?? []) reached.add(callee);
      this.underOpen = reached;
    }
    return this.underOpen.has(fn);
  }

  /** These functions, and all that call them, however indirectly. */
  withCallers(functions: Iterable<ModelFunction>): Set<ModelFunction> {
    const reached = new Set(functions);
    for (const callee of reached) for (const caller of this.mentioners(callee)) reached.add(caller);
    return reached;
  }
}
