// The state of signature inference between two passes: as text, and checked for what every pass relies on.
import { formatPlace } from "../../abi/place.ts";
import { formatAddress } from "../../support/address.ts";
import type { Contract } from "./contract.ts";
import type { SignatureInference } from "./infer.ts";
import { argumentPlaces, resultPlaces } from "./places.ts";

/** A line for each function, import and call to an unknown callee, as in `0x13a0 (rdi:8, rsi:4) -> (rax:4)`. */
export function printInference({ program: { contracts } }: SignatureInference): string {
  const lines = contracts
    .filter(({ routine, sites }) => routine !== undefined || sites.length > 0)
    .map((contract) => {
      const places = argumentPlaces(contract.slots, contract.arguments, contract.stack).map(formatPlace);
      if (contract.named !== undefined) places.push("...");
      const results = resultPlaces(contract).map(formatPlace);
      return `${nameOf(contract)} (${places.join(", ")}) -> (${results.join(", ")})\n`;
    });
  return lines.join("");
}

/** Lists the broken invariants. It does not judge whether a signature is the right one. */
export function verifyInference({ program: { contracts, sites } }: SignatureInference): string[] {
  const problems: string[] = [];
  const isSize = (size: number) => size >= 0 && Number.isFinite(size);
  for (const contract of contracts) {
    const check = (holds: boolean, problem: string) =>
      holds || problems.push(`${nameOf(contract)} ${problem}`);
    const { arguments: sizes, stack, results, code, slots } = contract;
    check(
      sizes.length === slots.arguments.length && results.length === slots.results.length,
      "has a slot that the convention lacks",
    );
    check([...sizes, ...stack, ...results].every(isSize), "passes something of no valid size");
    check(!contract.preserved.intersects(contract.clobbered), "both preserves and clobbers a register");
    check(
      sizes.every(
        (size, slot) => size > 0 || !((contract.provenArguments | contract.firmArguments) & (1 << slot)),
      ),
      "has lost an argument for which there is firm evidence",
    );
    check(contract.firmStack.length <= stack.length, "has lost a firm word of the stack");
    check(
      contract.sites.every(({ callee, own }) => callee === contract || own === contract),
      "lists a call to something else",
    );
    check(
      code?.exits.every((value) => value >= 0 && value < code.endValue) ?? true,
      "returns a value that its code does not make",
    );
  }
  const listed = new Set(contracts.flatMap((contract) => contract.sites));
  for (const site of sites)
    if (!listed.has(site)) problems.push(`no callee lists the call at ${formatAddress(site.call.address)}`);
  return problems;
}

function nameOf({ routine, sites }: Contract): string {
  if (routine !== undefined) return routine.importName ?? formatAddress(routine.entry);
  return sites.length > 0 ? `call at ${formatAddress(sites[0].call.address)}` : "an unused contract";
}
