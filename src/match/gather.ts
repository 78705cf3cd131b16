/**
 * The features of a whole binary. Each address that code refers to, and each pointer in data, is an item of its own:
 * where variables start and end depends on the model, and two models of one program may not agree.
 */
import type { Function, GlobalVariable } from "../../generated/typescript/model.ts";
import { pointersOf } from "../discover/listing/referents.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { Digest, type Features, mix, type Reference, TokenBag } from "./features.ts";
import type { CodeFeatures } from "./function-features.ts";
import { hashOfTextAt } from "./shapes.ts";

const UNREAD: CodeFeatures = { digest: 0, tokens: new Int32Array(), texts: [], references: [] };
const MOST_BYTES = 64;
/** How many pointers away a table's row may have its name. */
const ROW_REACH = 2;

/** A name that analysis inferred is a guess, and the evidence for it is among the tokens already. */
function symbolsOf({ name, inferredName, linkageName, exportedNames }: Function | GlobalVariable): string[] {
  const own = linkageName || (name === inferredName ? "" : name);
  return [...new Set([...exportedNames, own])].filter((symbol) => symbol !== "");
}

function dataFeatures(program: Program, functions: readonly Features[]): Features[] {
  const { image, model } = program;
  const pointers = new Map<Address, { text: number } | { target: Reference["target"] }>();
  for (const { place, referent } of pointersOf(program)) {
    const { address, entity } = referent;
    const text = address === undefined ? undefined : hashOfTextAt(program, address);
    pointers.set(place, text === undefined ? { target: address ?? entity?.name ?? "" } : { text });
  }
  const bags = new Map<Address, TokenBag>();
  const bagAt = (address: Reference["target"]): TokenBag | undefined => {
    if (typeof address === "string" || program.functionAt(address)) return undefined;
    if (!bags.has(address)) bags.set(address, new TokenBag());
    return bags.get(address);
  };
  for (const { references } of functions)
    for (const { target, context } of references) bagAt(target)?.add(context);
  for (const [place, pointer] of pointers)
    if ("target" in pointer) for (const each of [place, pointer.target]) bagAt(each);
  const symbols = new Map(
    model.globalVariables.map((each) => [fromMetaAddress(each.address), symbolsOf(each)]),
  );
  for (const [address, names] of symbols) if (names.length > 0) bagAt(address);

  const keys = [...bags.keys()].sort((a, b) => a - b);
  return keys.map((key, index) => {
    const [tokens, digest, pointer] = [bags.get(key) ?? new TokenBag(), new Digest(), pointers.get(key)];
    const texts: number[] = [];
    for (let step = -ROW_REACH; pointer && step <= ROW_REACH; step++) {
      const beside = pointers.get(key + step * image.pointerSize);
      if (beside && "text" in beside) texts.push(mix(beside.text, step));
      else if (beside) tokens.add(step);
    }
    const size = Math.min(MOST_BYTES, (keys[index + 1] ?? Number.POSITIVE_INFINITY) - key);
    const bytes = image.bytesAt(key, size);
    for (
      let at = 0, word = 0;
      at < bytes.length && !image.fixupAt(key + at) && !pointers.has(key + at);
      at++
    ) {
      word = (word << 8) | bytes[at];
      if (at % 4 < 3 && at + 1 < bytes.length) continue;
      if (word !== 0) tokens.add(mix(word, at >> 2));
      if (word !== 0) digest.add(word).add(at);
      word = 0;
    }
    if (pointer && "text" in pointer) digest.add(pointer.text);
    return {
      key,
      kind: "data",
      symbols: symbols.get(key) ?? [],
      digest: digest.value,
      tokens: tokens.toArray(),
      texts,
      references: pointer && "target" in pointer ? [{ target: pointer.target, context: 0 }] : [],
    };
  });
}

/** `read` runs `featuresJob` on each entry, on as many threads as it likes. The keys are addresses. */
export function gatherFeatures(
  program: Program,
  read: (entries: readonly Address[]) => readonly (CodeFeatures | undefined)[],
): Features[] {
  const entities = program.model.functions.slice();
  const entries = entities.map(({ entry }) => fromMetaAddress(entry));
  const functions = read(entries).map(
    (code = UNREAD, index): Features => ({
      ...code,
      key: entries[index],
      kind: "function",
      symbols: symbolsOf(entities[index]),
    }),
  );
  return [...functions, ...dataFeatures(program, functions)];
}
