/**
 * Carries the user's edits from the model that they were made in to a fresh analysis of the same binary.
 *
 * An edit of a function or a variable goes by its address. A recovered struct has no such identity: the user
 * named the struct that certain parameters point to, and the field at a certain byte from those pointers. So
 * each fresh type is matched to an earlier one through their uses, and takes its ID. Where the user has a stake,
 * the earlier uses and members are then put back, whatever the analysis now makes of them. This reads only the
 * two models, and so holds for any layout analysis.
 */

import type { Binary, CABIFunctionDefinition } from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { definitionPath } from "../../c/names/paths.ts";
import { changedSince, replaceContent, revisionOf } from "../../tree/index.ts";
import { type Edit, LABELS, type UserEdits } from "../history/user-edits.ts";
import { Claims, callablesOf, recoveredTypesOf, twinOf } from "./claims.ts";
import { DefinitionCarrier } from "./definitions.ts";
import { findSuccessors } from "./successors.ts";
import { pairUses, ranksOf } from "./uses.ts";
import { keepVariables, type PointeeFinder } from "./variables.ts";

export class Follower {
  readonly #claims: Claims;
  /** The inferred prototypes with an edit in them that the fresh model is still to get. */
  readonly #awaited = new Map<Callable, CABIFunctionDefinition>();

  /** `edits` are those of `earlier`. Without `findPointees`, locals that only the fresh model has stay as they are. */
  constructor(
    earlier: Binary,
    edits: UserEdits,
    private readonly findPointees?: PointeeFinder,
  ) {
    const claims = new Claims(earlier, edits);
    this.#claims = claims;
    for (const callable of callablesOf(earlier)) {
      const prototype = prototypeOf(callable);
      if (prototype && claims.edited.has(prototype) && !claims.written.has(callable.prototype))
        this.#awaited.set(callable, prototype);
    }
  }

  /** Lays the edits that need no recovered type over a model whose analysis is under way. */
  layEarly(model: Binary, edits: UserEdits): void {
    this.#alignPrototypes(model);
    edits.layOver(model, (edit) => !this.#claims.isInRecovered(edit));
  }

  /** Lays all `edits` over a model that has its types, and gives those that have no place in it. */
  follow(model: Binary, edits: UserEdits): Edit[] {
    const [claims, start] = [this.#claims, revisionOf(model)];
    this.#alignPrototypes(model);
    const recovered = recoveredTypesOf(model, edits);
    const uses = pairUses(claims.model, model);
    const carrier = new DefinitionCarrier(model, claims, recovered);
    carrier.carry(findSuccessors(uses, claims, recovered));
    for (const { old, fresh, set } of uses)
      if (set && claims.prevails(old, fresh) && !old?.equals(fresh)) set(old?.clone());
    keepVariables(model, claims, this.findPointees);
    carrier.fold();
    const homeless = edits.layOver(model);
    if ([...changedSince(model, start).attributes].some((name) => !LABELS.includes(name))) {
      const edited = new Set(edits.all.map(({ path }) => path.split("/", 3).join("/")));
      carrier.dropUnused((definition) => edited.has(definitionPath(definition)));
    }
    return homeless;
  }

  /** A parameter goes by its function and by where it is passed. If the fresh prototype has another order, the old one stays. */
  #alignPrototypes(model: Binary): void {
    for (const [callable, old] of this.#awaited) {
      const fresh = prototypeOf(twinOf(callable, model));
      if (fresh === undefined) continue;
      this.#awaited.delete(callable);
      if (fresh.origin !== "Inferred" || old.origin === "DebugInfo" || old.origin === "Library") continue;
      if (!model.definition(old.id)) fresh.id = old.id;
      const [oldRanks, freshRanks] = [old, fresh].map(ranksOf);
      const hasMoved = old.arguments.some(
        (argument, index) => this.#claims.edited.has(argument) && oldRanks[index] !== freshRanks[index],
      );
      if (hasMoved && fresh.id === old.id) replaceContent(fresh, old);
    }
  }
}
