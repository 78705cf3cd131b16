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
  const bodies = cautiousBodies(program, (caution) =>
    request.map(recompilableBody, entries, { optimisation, caution }),
  );
  return { text: printRecompilable(program, bodies) };
};
