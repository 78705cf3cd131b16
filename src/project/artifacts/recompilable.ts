import { recompilableBody } from "../../c/recompile/bodies.ts";
import { printRecompilable, requireRecompilable } from "../../c/recompile/index.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { Producer } from "./producer.ts";

export const produceRecompilable: Producer = (request) => {
  const program = request.program();
  requireRecompilable(program.elf);
  const entries = request.functions.map(({ entry }) => fromMetaAddress(entry));
  const bodies = request.map(recompilableBody, entries, { optimisation: request.options.optimisation });
  return { text: printRecompilable(program, bodies) };
};
