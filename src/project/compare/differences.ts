// What changed between two projects' binaries, as C.
import { Difference, Differences } from "../../../generated/typescript/diff.ts";
import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import { linkedPath } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { Span } from "../../c/tree/markup.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { type Interpreter, type PatchSide, patchOf } from "../../match/patch.ts";
import { InitialiserPrinter } from "../../query/initialisers.ts";
import { type Address, addressBits, formatAddress, fromMetaAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { findAt } from "../../tree/index.ts";
import { withKnowledgeOf } from "../carry/carry-over.ts";
import { type EntityLike, lookUpEntities, missingEntity } from "../entities.ts";
import { trackedDecompile } from "../memo/tracked-decompile.ts";
import { correspond, nameAt, type Opened } from "./builds.ts";

/** A function's entries in the old binary and in the new. */
type Entries = readonly [Address | undefined, Address | undefined];

const PLACED_PATH = /^\/(?:Functions|GlobalVariables)\/([^/]+)$/;

/** `toOld` gives the old address for one of this side's, if it has a pair. */
function interpreter(
  side: Opened,
  old: Opened,
  toOld: (address: Address) => Address | undefined,
): Interpreter {
  return ({ kind, identity }, text) => {
    const placed = PLACED_PATH.exec(identity)?.[1];
    if (placed !== undefined) {
      const address = toOld(fromMetaAddress(placed));
      if (address !== undefined) return { key: `@${address}`, text: nameAt(old, address) };
      return kind === "function" ? { key: `${text} ${side === old}` } : {};
    }
    const definition =
      kind === "type" && identity ? (findAt(side.model, identity) as TypeDefinition) : undefined;
    return definition?.origin === "Inferred" || (kind === "global" && identity === "") ? {} : { key: text };
  };
}

/** A name is looked up on both sides, and an address on the old side first. */
function chooser(old: Opened, fresh: Opened, wanted: readonly EntityLike[]): (entries: Entries) => boolean {
  const chosen = [new Set<Address | undefined>(), new Set<Address | undefined>()];
  for (const each of wanted) {
    const [before, after] = [old, fresh].map(({ model }) => {
      if (typeof each !== "object") return lookUpEntities(model, String(each).trim(), ["Function"]);
      return each.$tree === model.$tree ? [each] : [];
    });
    const found = (before.length > 0 ? before : after).filter((entity) => "entry" in entity);
    if (found.length === 0)
      throw typeof each === "object"
        ? new InputError(`this ${each.$struct.name} is no function of either project`)
        : missingEntity(old.model, String(each), ["Function"]);
    for (const { entry } of found) chosen[before.length > 0 ? 0 : 1].add(fromMetaAddress(entry));
  }
  return ([before, after]) => wanted.length === 0 || chosen[0].has(before) || chosen[1].has(after);
}

const titleOf = (side: Opened, address: Address): string =>
  `${nameAt(side, address)} at ${formatAddress(address)}`;

/** One binary of a diff. Its C comes from `printed`, which may know more than its project does. */
interface Side {
  readonly project: Opened;
  readonly printed: Opened;
  readonly interpret: Interpreter;
}

function sidesOf(old: Opened, fresh: Opened, printed: Opened, pairs: Correspondence): [Side, Side] {
  const backwards = new Map([
    ...pairs.variables.map(({ variable, address }) => [address, fromMetaAddress(variable.address)] as const),
    ...pairs.functions.map((pair) => [pair.new.key, pair.old.key] as const),
  ]);
  const paired = new Set(backwards.values());
  return [
    {
      project: old,
      printed: old,
      interpret: interpreter(old, old, (address) => (paired.has(address) ? address : undefined)),
    },
    { project: fresh, printed, interpret: interpreter(printed, old, (address) => backwards.get(address)) },
  ];
}

function printFunctions({ project, printed, interpret }: Side, entries: readonly (Address | undefined)[]) {
  const { session, model } = printed;
  const present = entries.filter((entry) => entry !== undefined);
  const codes = session.mapper(model, "diff")(trackedDecompile, present, { spans: true });
  return new Map<Address | undefined, PatchSide>(
    codes.map(({ result: code }, index) => {
      if (code.failure) session.warn(code.warnings[0]);
      // A failure is a comment, which would not show.
      const shown = code.failure ? { text: code.text, spans: [] } : code;
      return [present[index], { title: titleOf(project, present[index]), code: shown, interpret }];
    }),
  );
}

const STRING_OR_WORD = /"(?:\\.|[^"\\])*"|\b[A-Za-z_]\w*/g;

function variablePrinter({ project, printed, interpret }: Side): (address: Address) => PatchSide | undefined {
  const { session, model } = printed;
  const [program, table] = [session.program(model), currentTable(model)];
  const linked = new Map(
    [...model.functions, ...model.globalVariables].map((each) => [table.names.of(each), each]),
  );
  return (address) => {
    const variable = model.globalVariables.get(model.dataAddress(address));
    if (variable === undefined) return undefined;
    const text = new InitialiserPrinter(program, table).definition(variable);
    const spans = [...text.matchAll(STRING_OR_WORD)].flatMap(({ 0: word, index: start }): Span[] => {
      const entity = linked.get(word);
      const kind = entity && "entry" in entity ? "function" : "global";
      return entity ? [{ start, end: start + word.length, kind, identity: linkedPath(entity) }] : [];
    });
    return { title: titleOf(project, address), code: { text, spans, isTable: true }, interpret };
  };
}

export function diffProjects(old: Opened, fresh: Opened, wanted: readonly EntityLike[]): Differences {
  const isChosen = chooser(old, fresh, wanted);
  const pairs = correspond(old, fresh);
  const { sameness } = pairs;
  const compared = pairs.functions.filter((pair) => isChosen([pair.old.key, pair.new.key]));
  const suspects = [
    ...compared.filter((pair) => !sameness.holds(pair)).map((pair): Entries => [pair.old.key, pair.new.key]),
    ...pairs.removed.map(({ key }): Entries => [key, undefined]),
    ...pairs.added.map(({ key }): Entries => [undefined, key]),
  ].filter(isChosen);
  const otherValues = (wanted.length > 0 ? [] : pairs.variables).filter((pair) => {
    const twin = fresh.model.globalVariables.get(fresh.model.dataAddress(pair.address));
    return twin !== undefined && !sameness.holdsFor(pair, twin);
  });
  if (suspects.length + otherValues.length === 0) return new Differences({ unchanged: compared.length });

  const describe = ([was, is]: Entries, patch: string): Difference[] =>
    patch === ""
      ? []
      : [
          new Difference({
            status: was === undefined ? "Added" : is === undefined ? "Removed" : "Changed",
            ...(was !== undefined && { oldAddress: addressBits(was), oldName: nameAt(old, was) }),
            ...(is !== undefined && { newAddress: addressBits(is), newName: nameAt(fresh, is) }),
            patch,
          }),
        ];
  const sides = sidesOf(old, fresh, withKnowledgeOf(old, fresh, pairs), pairs);
  const [before, after] = sides.map((side, index) =>
    printFunctions(
      side,
      suspects.map((entries) => entries[index]),
    ),
  );
  const functions = suspects.flatMap(([was, is]) =>
    describe([was, is], patchOf(before.get(was), after.get(is))),
  );
  const [printOld, printNew] = sides.map(variablePrinter);
  const variables = otherValues.flatMap(({ variable, address }) => {
    const was = fromMetaAddress(variable.address);
    return describe([was, address], patchOf(printOld(was), printNew(address)));
  });
  const changed = functions.filter(({ status }) => status === "Changed").length;
  return new Differences({ functions, variables, unchanged: compared.length - changed });
}
