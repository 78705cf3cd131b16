import { Scope, toIdentifier, withoutNumber } from "./identifiers.ts";

/** One namespace of C. Every wish is made before the first identifier is read. */
export class Namespace<Owner> {
  readonly scope = new Scope();
  private readonly wishes = new Map<Owner, string>();
  private readonly identifiers = new Map<Owner, string>();
  private readonly refused: { owner: Owner; name: string; suffix: () => string | undefined }[] = [];
  private stems: Map<string, Set<string>> | undefined;

  /** A name that is no identifier gives way to all that are, and then asks for its `nearest` one. */
  wish(owner: Owner, name: string, suffix: () => string | undefined, nearest = toIdentifier): void {
    this.wishes.set(owner, name);
    if (this.scope.claimExactly(name)) this.identifiers.set(owner, name);
    else if (toIdentifier(name) !== "") this.refused.push({ owner, name: nearest(name), suffix });
  }

  settle(): this {
    for (const { owner, name, suffix } of this.refused.splice(0))
      this.identifiers.set(owner, this.scope.claim(name, suffix()));
    return this;
  }

  get(owner: Owner): string | undefined {
    return this.identifiers.get(owner);
  }

  /** Empty if it made no wish. */
  wishOf(owner: Owner): string {
    return this.wishes.get(owner) ?? "";
  }

  /**
   * Changes a wish after the rest are settled. If either name is contested or no identifier, others would have
   * to give way or move up: then this gives false, and the namespace is of no more use.
   */
  rewish(owner: Owner, name: string): boolean {
    const old = this.wishOf(owner);
    if (old !== "" && !(this.get(owner) === old && this.scope.release(old))) return false;
    if (!this.scope.claimExactly(name)) return false;
    this.wishes.set(owner, name);
    this.identifiers.set(owner, name);
    this.stems?.get(withoutNumber(old))?.delete(old);
    this.indexStem(name);
    return true;
  }

  /** In alphabetical order. */
  withStem(stem: string): string[] {
    if (this.stems === undefined) {
      this.stems = new Map();
      for (const identifier of this.identifiers.values()) this.indexStem(identifier);
    }
    return [...(this.stems.get(stem) ?? [])].sort();
  }

  private indexStem(identifier: string): void {
    const stem = withoutNumber(identifier);
    this.stems?.set(stem, (this.stems.get(stem) ?? new Set<string>()).add(identifier));
  }
}
