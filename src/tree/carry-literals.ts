/**
 * Literals across a migration, which sees both `3` and `"3"` as text and may move them about. Each scalar is
 * taken to come from the nearest old one with its text: in the mapping that its own was made of, else under
 * the same key anywhere, else anywhere. It is a literal if all of those were.
 */
import { forEachSpelling, isLiteral, Literal, setPart } from "./literals.ts";

type Mapping = Record<string, unknown>;

/** Whether all the scalars that go by a name were literals. */
class Votes extends Map<string, boolean> {
  add(name: string, wasLiteral: boolean): void {
    this.set(name, wasLiteral && this.get(name) !== false);
  }
}

export function carryLiterals(
  before: unknown,
  after: unknown,
  originOf: (data: object) => Mapping | undefined,
): void {
  const [byText, byKey] = [new Votes(), new Votes()];
  forEachSpelling(before, (container, key, text) => {
    const wasLiteral = isLiteral(container, key);
    byText.add(text, wasLiteral);
    byKey.add(`${text} ${key}`, wasLiteral);
  });
  const departures = new Map<object, Votes>();
  const inOrigin = (container: object, key: string, text: string): boolean | undefined => {
    const origin = originOf(container);
    if (origin === undefined) return undefined;
    if (origin[key] === text) return isLiteral(origin, key);
    if (!departures.has(container)) departures.set(container, departed(origin, container as Mapping));
    return departures.get(container)?.get(text);
  };
  forEachSpelling(after, (container, key, text) => {
    const wasLiteral =
      inOrigin(container, key, text) ??
      (isLiteral(container, key) || (byKey.get(`${text} ${key}`) ?? byText.get(text)));
    setPart(container, key, wasLiteral ? new Literal(text) : text);
  });
}

/** The texts that have left their keys, as they do when a field is renamed. */
function departed(origin: Mapping, successor: Mapping): Votes {
  const votes = new Votes();
  for (const [key, text] of Object.entries(origin))
    if (typeof text === "string" && successor[key] !== text) votes.add(text, isLiteral(origin, key));
  return votes;
}
