// What changed between two projects' binaries, as C.
import { Difference, Differences } from "../../../generated/typescript/diff.ts";
import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { type Interpreter, type PatchSide, patchOf } from "../../match/patch.ts";
import { Sameness } from "../../match/sameness.ts";
import { type Address, addressBits, formatAddress, fromMetaAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { findAt } from "../../tree/index.ts";
import { type EntityLike, lookUpEntities, missingEntity } from "../entities.ts";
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

function printed(side: Opened, entries: readonly (Address | undefined)[], interpret: Interpreter) {
  const present = entries.filter((entry) => entry !== undefined);
  const codes = side.session.decompile(side.model, "diff", present, { spans: true });
  return new Map<Address | undefined, PatchSide>(
    codes.map((code, index) => {
      if (code.failure) side.session.warn(code.warnings[0]);
      const title = `${code.self.identifier} at ${formatAddress(present[index])}`;
      // A failure is a comment, which would not show.
      return [present[index], { title, code: code.failure ? { ...code, spans: [] } : code, interpret }];
    }),
  );
}

function interpreters(old: Opened, fresh: Opened, pairs: Correspondence): [Interpreter, Interpreter] {
  const backwards = new Map([
    ...pairs.variables.map(({ variable, address }) => [address, fromMetaAddress(variable.address)] as const),
    ...pairs.functions.map((pair) => [pair.new.key, pair.old.key] as const),
  ]);
  const paired = new Set(backwards.values());
  return [
    interpreter(old, old, (address) => (paired.has(address) ? address : undefined)),
    interpreter(fresh, old, (address) => backwards.get(address)),
  ];
}

export function diffProjects(old: Opened, fresh: Opened, wanted: readonly EntityLike[]): Differences {
  const isChosen = chooser(old, fresh, wanted);
  const pairs = correspond(old, fresh);
  const sameness = new Sameness(pairs);
  const compared = pairs.functions.filter((pair) => isChosen([pair.old.key, pair.new.key]));
  const suspects = [
    ...compared.filter((pair) => !sameness.holds(pair)).map((pair): Entries => [pair.old.key, pair.new.key]),
    ...pairs.removed.map(({ key }): Entries => [key, undefined]),
    ...pairs.added.map(({ key }): Entries => [undefined, key]),
  ].filter(isChosen);

  const [before, after] = interpreters(old, fresh, pairs).map((interpret, index) =>
    printed(
      index === 0 ? old : fresh,
      suspects.map((entries) => entries[index]),
      interpret,
    ),
  );
  const functions = suspects.flatMap(([was, is]): Difference[] => {
    const patch = patchOf(before.get(was), after.get(is));
    if (patch === "") return [];
    return [
      new Difference({
        status: was === undefined ? "Added" : is === undefined ? "Removed" : "Changed",
        ...(was !== undefined && { oldAddress: addressBits(was), oldName: nameAt(old, was) }),
        ...(is !== undefined && { newAddress: addressBits(is), newName: nameAt(fresh, is) }),
        patch,
      }),
    ];
  });
  const changed = functions.filter(({ status }) => status === "Changed").length;
  return new Differences({ functions, unchanged: compared.length - changed });
}
