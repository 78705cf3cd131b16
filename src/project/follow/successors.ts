/**
 * Finds which freshly recovered type has taken the place of which earlier one. Each use votes: if a parameter
 * pointed to `session` and now points to `struct_0d33`, that is a vote for the pair. The fields of each pair
 * that wins vote in the next round, for the types that only fields lead to.
 */
import type {
  StructDefinition,
  StructField,
  Type,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { type Claims, definitionBehind } from "./claims.ts";
import { isScalar, pairSlots, typeAt, type Use } from "./uses.ts";

/** For each earlier type, the fresh ones that stand for it, the most used first. Only a kept type has several. */
export type Successors = Map<TypeDefinition, TypeDefinition[]>;

/** What matching needs to know of the earlier model. Across builds, it also needs where each field now lies. */
type Earlier = Pick<Claims, "model" | "recovered" | "kept" | "written"> & {
  readonly offsetOf?: (struct: StructDefinition, field: StructField) => bigint | undefined;
};

function depthOf(type: Type | undefined): number {
  if (type?.kind === "ArrayType") return depthOf(type.elementType);
  return type?.kind === "PointerType" ? 1 + depthOf(type.pointeeType) : 0;
}

/** The definition behind a type, and behind how many pointers. It sees through typedefs but for the `candidates`. */
function targetOf(
  type: Type | undefined,
  candidates: ReadonlySet<TypeDefinition>,
): [TypeDefinition | undefined, number] {
  const definition = definitionBehind(type);
  if (definition?.kind !== "TypedefDefinition" || candidates.has(definition))
    return [definition, depthOf(type)];
  const [inner, depth] = targetOf(definition.underlyingType, candidates);
  return [inner, depth + depthOf(type)];
}

function pairParts(old: TypeDefinition, fresh: TypeDefinition, { offsetOf }: Earlier): Use[] {
  if (old.kind === "CABIFunctionDefinition" && fresh.kind === old.kind) return pairSlots(old, fresh);
  if (old.kind === "UnionDefinition" && fresh.kind === old.kind)
    return old.fields.map(({ index, type }) => ({ old: type, fresh: fresh.fields.get(index)?.type }));
  if (old.kind !== "StructDefinition" || fresh.kind !== old.kind) return [];
  return old.fields
    .filter(({ type }) => definitionBehind(type) !== undefined)
    .flatMap((field) => {
      const offset = offsetOf ? offsetOf(old, field) : field.offset;
      return offset === undefined ? [] : { old: field.type, fresh: typeAt(fresh, offset, field.type) };
    });
}

/** Whether all that the code does to one struct could be done to the other. */
function fitsIn(fresh: StructDefinition, old: StructDefinition): boolean {
  const agrees = ({ offset, type }: StructDefinition["fields"][number]): boolean => {
    const known = typeAt(old, offset, type);
    return !isScalar(type) || !isScalar(known) || known?.byteSize() === type?.byteSize();
  };
  return fresh.size <= old.size && fresh.fields.every(agrees);
}

class Ballot {
  readonly #votes = new Map<TypeDefinition, number>();
  /** What the user has said that one of these uses is. */
  #wish: TypeDefinition | undefined;
  total = 0;

  constructor(
    readonly fresh: TypeDefinition,
    private readonly claims: Earlier,
  ) {}

  add(old: TypeDefinition, isWritten: boolean): void {
    this.#votes.set(old, (this.#votes.get(old) ?? 0) + 1);
    this.total++;
    if (isWritten) this.#wish ??= old;
  }

  /** The user's word for one use goes for the others too, if those had no type that matters, and it fits them. */
  winner(): TypeDefinition {
    const { fresh, claims } = this;
    const score = ([old, votes]: [TypeDefinition, number]): number => votes + (old.id === fresh.id ? 0.5 : 0);
    const [[majority]] = [...this.#votes].sort((a, b) => score(b) - score(a));
    const wish = this.#wish;
    const spreads = wish?.kind === "StructDefinition" && fresh.kind === wish.kind && fitsIn(fresh, wish);
    return spreads && !claims.kept.has(majority) ? wish : majority;
  }
}

export function findSuccessors(
  uses: readonly Use[],
  claims: Earlier,
  recovered: ReadonlySet<TypeDefinition>,
): Successors {
  const successors: Successors = new Map();
  const undecided = new Set(recovered);
  for (let voters = uses; voters.length > 0; ) {
    const ballots = new Map<TypeDefinition, Ballot>();
    for (const use of voters) {
      const [[old, oldDepth], [fresh, freshDepth]] = [
        targetOf(use.old, claims.recovered),
        targetOf(use.fresh, recovered),
      ];
      if (!old || !fresh || old.kind !== fresh.kind || !undecided.has(fresh) || !claims.recovered.has(old))
        continue;
      if (oldDepth !== freshDepth) continue;
      const ballot = ballots.get(fresh) ?? new Ballot(fresh, claims);
      ballots.set(fresh, ballot);
      ballot.add(old, claims.written.has(use.old));
    }
    voters = [...ballots.values()]
      .sort((a, b) => b.total - a.total)
      .flatMap((ballot) => {
        const [old, { fresh }] = [ballot.winner(), ballot];
        if (successors.has(old) && !claims.kept.has(old)) return [];
        undecided.delete(fresh);
        if (!successors.get(old)?.push(fresh)) successors.set(old, [fresh]);
        return pairParts(old, fresh, claims);
      });
  }
  // With nothing to say otherwise, an ID that no edit depends on still means the same.
  for (const fresh of undecided) {
    const old = claims.model.definition(fresh.id);
    if (
      old?.kind === fresh.kind &&
      claims.recovered.has(old) &&
      !claims.kept.has(old) &&
      !successors.has(old)
    )
      successors.set(old, [fresh]);
  }
  return successors;
}
