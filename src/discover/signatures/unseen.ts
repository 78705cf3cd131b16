// What may pass through a call whose other end is out of sight, going by the rest of the program.
import type { CallGraph } from "./call-graph.ts";
import type { Contract } from "./contract.ts";
import { Passing } from "./contract.ts";

/** Whether code that we cannot see, or an indirect call, may call it. */
export function hasUnseenCallers({ routine, sites }: Contract): boolean {
  return routine?.escapes === true || sites.length === 0;
}

/** Whether the callers alone can tell what it takes. */
export function isOpaque({ code, declared, named }: Contract): boolean {
  return code === undefined && declared === undefined && named === undefined;
}

/** The most that any function whose address is taken reads or gives, place by place. */
export function takenByPointer({ contracts, slots }: CallGraph): Passing {
  return widest(
    new Passing(slots),
    contracts.filter(({ routine }) => routine?.isTaken),
  );
}

/** The most that any indirect call passes or reads, place by place. */
export function passedByPointer({ contracts, slots }: CallGraph): Passing {
  return widest(
    new Passing(slots),
    contracts.filter(({ routine }) => routine === undefined),
  );
}

function widest(most: Passing, passings: readonly Passing[]): Passing {
  for (const passing of passings)
    for (const list of ["arguments", "stack", "results"] as const)
      passing[list].forEach((size, index) => {
        most[list][index] = Math.max(most[list][index] ?? 0, size);
      });
  return most;
}
