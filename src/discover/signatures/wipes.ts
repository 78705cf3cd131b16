// Tells the zeros that hardened code leaves in scratch registers from those that it returns.
import { RegisterSet } from "../../abi/register-set.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Contract } from "./contract.ts";

/** Where at least this share of the functions plainly wipes registers, the whole binary was built to. */
const HARDENED_SHARE = 1 / 8;

/**
 * The values that are only there to wipe a result register. A function shows that it wipes by also clearing a register
 * that holds no result. `xor edx, edx; ret` alone is a wipe only among functions that show it.
 */
export function findWipedValues({ functions, usual }: CallGraph): Set<number> {
  const results = RegisterSet.of(...usual.results);
  const plainlyWipes = ({ code }: Contract) => code !== undefined && !code.wipedRegisters.isSubsetOf(results);
  const plain = functions.filter(plainlyWipes);
  const isHardened = plain.length >= functions.length * HARDENED_SHARE;
  return new Set((isHardened ? functions : plain).flatMap(({ code }) => code?.finalZeros ?? []));
}
