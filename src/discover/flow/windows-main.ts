// On Windows the C runtime's start-up code is linked into each binary, and calls the program's own entry a few calls
// down. In a stripped file only the arguments of that call tell which it is.
import { isExtension } from "../../ir/rules/facts.ts";
import { isCall } from "../../machine/architecture.ts";
import type { ReachingDefinition, Slice } from "../../machine/meaning/slice.ts";
import { present } from "../../support/errors.ts";
import type { CodeMap } from "./code-map.ts";
import type { Routine, TracedCall } from "./routine.ts";
import { Tracer } from "./tracer.ts";

interface WindowsMain {
  readonly routine: Routine;
  readonly name: "main" | "wmain" | "WinMain" | "wWinMain" | "DllMain";
}

/** Unoptimised, Microsoft's runtime reaches `main` through three functions after the entry point. */
const MAX_DEPTH = 3;
const MAX_COPIES = 4;
const INT_SIZE = 4;
const PROCESS_DETACH = 0;
/** Only the start-up code of a program with wide arguments imports these. */
const WIDE_START_UP = ["__wgetmainargs", "_configure_wide_argv"];

/** Searches outwards from the entry point, once all functions are traced. */
export function findWindowsMain(code: CodeMap): WindowsMain | undefined {
  const [root] = code.image.roots;
  const start = root && code.routines.get(root.address);
  if (start === undefined || (root.name !== "_start" && root.name !== "DllEntryPoint")) return undefined;
  const depths = new Map([[start, 0]]);
  for (const [caller, depth] of depths) {
    const calls = new StartUpCalls(code, caller);
    const found = root.name === "_start" ? calls.programMain() : calls.libraryMain();
    if (found) return found;
    if (depth < MAX_DEPTH)
      for (const { callee } of calls.calls)
        if (callee?.body && !depths.has(callee)) depths.set(callee, depth + 1);
  }
  return undefined;
}

class StartUpCalls {
  readonly calls: readonly TracedCall[];
  private readonly slice: Slice;

  constructor(
    private readonly code: CodeMap,
    caller: Routine,
  ) {
    const tracer = new Tracer(code, caller);
    this.calls = tracer.run().calls;
    this.slice = tracer.slice();
  }

  /** `main(*__p___argc(), *__p___argv(), envp)`, or `WinMain(&__ImageBase, NULL, line, show)`. */
  programMain(): WindowsMain | undefined {
    const { image } = this.code;
    const isWide = image.dynamicSymbols.some(({ name }) => WIDE_START_UP.includes(name));
    const loads = (value: ReachingDefinition, size: number) =>
      value?.source !== undefined && value.size === size;
    for (const call of this.calls) {
      const { callee: routine } = call;
      if (routine?.body === undefined || !this.sets(call, 2)) continue;
      const [first, second] = [this.argument(call, 0), this.argument(call, 1)];
      if (first?.constant === image.segments[0].address && second?.constant === 0 && this.sets(call, 3))
        return { routine, name: isWide ? "wWinMain" : "WinMain" };
      if (loads(first, INT_SIZE) && loads(second, image.pointerSize))
        return { routine, name: isWide ? "wmain" : "main" };
    }
    return undefined;
  }

  /** If it fails to attach, the runtime's next call tells it to detach: `if (!DllMain(h, 1, r)) DllMain(h, 0, r)`. */
  libraryMain(): WindowsMain | undefined {
    const routine = this.calls.find(
      (call, index) =>
        call.callee?.body !== undefined &&
        this.calls[index - 1]?.callee === call.callee &&
        this.sets(call, 2) &&
        this.argument(call, 1)?.constant === PROCESS_DETACH,
    )?.callee;
    return routine && { routine, name: "DllMain" };
  }

  /** Whether an argument's register is written between a call and the one before it. */
  private sets({ address }: TracedCall, position: number): boolean {
    const { slice, code } = this;
    const register = code.convention.integerArguments[position];
    let [at] = slice.predecessors(present(code.decode(address)));
    while (at && !isCall(at) && !slice.writes(at, register)) [at] = slice.predecessors(at);
    return at !== undefined && !isCall(at);
  }

  /** Where an argument's value comes from, past any copies. */
  private argument(call: TracedCall, position: number): ReachingDefinition {
    const { slice, code } = this;
    if (!this.sets(call, position)) return undefined;
    let [value] = slice.definitionsIn(
      code.convention.integerArguments[position],
      present(code.decode(call.address)),
      1,
    );
    for (let copies = 0; copies < MAX_COPIES && value && value.constant === undefined; copies++) {
      if (isExtension(value.value)) value = value.operand(0);
      else if (value.register >= 0) [value] = slice.definitions(value, 1) ?? [];
    }
    return value;
  }
}
