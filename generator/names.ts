/** How each name of a schema is spelled in TypeScript and in Python. Nothing else decides that. */
import type { Located } from "./document.ts";
import {
  PYTHON_KEYWORDS,
  RESERVED_PYTHON_ENUM_MEMBERS,
  RESERVED_PYTHON_MEMBERS,
  RESERVED_PYTHON_TYPES,
} from "./python/reserved.ts";
import type { Names } from "./resolved.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

const TYPESCRIPT_KEYWORDS = new Set(
  words(`
    arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package
    private protected public return static super switch this throw true try typeof var void while with yield
  `),
);

/** What else cannot name a class or a type, and the names that a generated module binds itself. */
const RESERVED_TYPESCRIPT_TYPES = new Set([
  ...TYPESCRIPT_KEYWORDS,
  ...words(`
    any as bigint boolean globalThis infer intrinsic keyof never number object readonly string symbol type
    undefined unique unknown Object exports require ArtifactName data file text then
  `),
]);

/** The members of `Object`, `Entity` and `Root`. `then` would make an object look like a promise. */
const RESERVED_TYPESCRIPT_MEMBERS = new Set(
  words(`
    constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf then
    apply checkRules clone diff equals get getArtifact toData toJSON toYaml verify
  `),
);

const PYTHON_TYPES = new Set([...PYTHON_KEYWORDS, ...RESERVED_PYTHON_TYPES]);
const PYTHON_MEMBERS = new Set([...PYTHON_KEYWORDS, ...RESERVED_PYTHON_MEMBERS, "self"]);
const PYTHON_ENUM_MEMBERS = new Set([...PYTHON_KEYWORDS, ...RESERVED_PYTHON_ENUM_MEMBERS]);

const escaped = (name: string, reserved: ReadonlySet<string>): string =>
  reserved.has(name) ? `${name}_` : name;

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

const NAME = /^[A-Za-z]\w{0,199}$/;
/** Outside types may be qualified, as in `model::ABI::Values`. */
export const QUALIFIED_NAME = /^[A-Za-z]\w*(::\w+)*$/;

/** A name that both languages can spell, or undefined after reporting why it is none. */
export function readName(at: Located | undefined): string | undefined {
  const name = at?.text();
  if (name === undefined || NAME.test(name)) return name;
  return at?.report(
    `${JSON.stringify(name)} is no name: use up to 200 letters, digits and "_", starting with a letter`,
  );
}

export function typeNames(wire: string): Names {
  const name = wire.includes("::") ? wire.split("::").map(capitalised).join("") : wire;
  return { wire, ts: escaped(name, RESERVED_TYPESCRIPT_TYPES), python: escaped(name, PYTHON_TYPES) };
}

export function enumMemberNames(wire: string): Names {
  return { wire, ts: wire, python: escaped(wire, PYTHON_ENUM_MEMBERS) };
}

/** `DefaultABI` is `defaultAbi` and `default_abi`; `GPRsUsed` is `gprsUsed` and `gprs_used`. */
export function memberNames(wire: string): Names {
  const pieces = wire
    .split(/[-_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])/)
    .filter(Boolean);
  const lower = pieces.map((piece) => piece.toLowerCase());
  const camel = lower.map((piece, at) => (at === 0 ? piece : capitalised(piece))).join("");
  const snake = lower.join("_");
  return { wire, ts: escaped(camel, RESERVED_TYPESCRIPT_MEMBERS), python: escaped(snake, PYTHON_MEMBERS) };
}

/** A field as a parameter, which unlike a property cannot be named by a keyword. */
export const parameterName = ({ ts }: Names): string => escaped(ts, TYPESCRIPT_KEYWORDS);

/** The interface of what a struct's constructor takes. */
export const initName = ({ ts }: Names): string => `${ts}Init`;

/** The class of an abstract struct, whose own name is the union of its children. */
export const baseName = ({ ts }: Names): string => `${ts}Base`;

/** Names that must differ from one another in the file and in both languages. */
export class Scope {
  private readonly taken = {
    wire: new Map<string, string>(),
    ts: new Map<string, string>(),
    python: new Map<string, string>(),
  };

  /** Why the names cannot be added, if they cannot. `alsoInTypeScript` are names derived from them. */
  claim(names: Names, alsoInTypeScript: readonly string[] = []): string | undefined {
    const { wire, ts, python } = this.taken;
    if (wire.has(names.wire)) return `"${names.wire}" is defined twice`;
    const wanted = [
      ...[names.ts, ...alsoInTypeScript].map((name) => ({ name, language: "TypeScript", owners: ts })),
      { name: names.python, language: "Python", owners: python },
    ];
    const clash = wanted.find(({ name, owners }) => owners.has(name));
    if (clash)
      return `"${names.wire}" and "${clash.owners.get(clash.name)}" would both need the name ${clash.name} in ${clash.language}; rename one`;
    wire.set(names.wire, names.wire);
    for (const { name, owners } of wanted) owners.set(name, names.wire);
    return undefined;
  }
}
