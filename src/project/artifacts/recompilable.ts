import { recompilableBody } from "../../recompile/bodies.ts";
import { printRecompilable, requireRecompilable } from "../../recompile/index.ts";
import { cautiousBodies } from "../../recompile/observers.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { Producer } from "./producer.ts";

export const produceRecompilable: Producer = (request) => {
  const program = request.program();
  requireRecompilable(program.platform);
  const entries = request.functions.map(({ entry }) => fromMetaAddress(entry));
  const { optimisation } = request.options;
  const [bodies, caution] = cautiousBodies(program, (each) =>
    request.map(recompilableBody, entries, { optimisation, caution: each }),
  );
  return { text: printRecompilable(program.withCaution(caution), bodies) };
};
