// What may pass through a call whose other end is out of sight, going by the rest of the program.
import type { CallGraph } from "./call-graph.ts";
import type { Contract } from "./contract.ts";
import { Passing } from "./contract.ts";
import type { Slots } from "./slots.ts";

/** Whether code that we cannot see, or an indirect call, may call it. */
export function hasUnseenCallers({ routine, sites }: Contract): boolean {
  return routine?.escapes === true || sites.length === 0;
}

/** Whether the callers alone can tell what it takes. */
export function isOpaque({ code, declared, named }: Contract): boolean {
  return code === undefined && declared === undefined && named === undefined;
}

/** The most that any function whose address is taken reads or gives, place by place, in the slots of a convention. */
export function takenByPointer(program: CallGraph): (slots: Slots) => Passing {
  return widest(
    program,
    program.contracts.filter(({ routine }) => routine?.isTaken),
  );
}

/** Likewise, the most that any indirect call passes or reads. */
export function passedByPointer(program: CallGraph): (slots: Slots) => Passing {
  return widest(
    program,
    program.contracts.filter(({ routine }) => routine === undefined),
  );
}

/** A pointer's convention may have been mistaken, so the places of all count. */
function widest({ conventions }: CallGraph, passings: readonly Passing[]): (slots: Slots) => Passing {
  const used = conventions.filter((slots) => passings.some((each) => each.slots === slots));
  const own = used.map((slots) =>
    passings.filter((each) => each.slots === slots).reduce(widen, new Passing(slots)),
  );
  const all = conventions.map((slots) => own.reduce(widen, new Passing(slots)));
  return (slots) => all[conventions.indexOf(slots)];
}

function widen(most: Passing, passing: Passing): Passing {
  const [to, from] = [most.slots, passing.slots];
  for (const list of ["arguments", "stack", "results"] as const)
    passing[list].forEach((size, index) => {
      const at =
        to === from
          ? index
          : list === "stack"
            ? index + to.wordsFrom(from)
            : to[list].indexOf(from[list][index]);
      if (at >= 0) most[list][at] = Math.max(most[list][at] ?? 0, size);
    });
  return most;
}
