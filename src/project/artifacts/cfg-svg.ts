import { referentAt } from "../../discover/listing/referents.ts";
import { drawFlow, type NameAt } from "../../draw/flow-picture.ts";
import { svgFile } from "../../draw/svg/elements.ts";
import { printable } from "../../draw/text.ts";
import { createPipeline } from "../../opt/pipeline.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { readIr } from "./ir.ts";
import { ListingNames } from "./listing.ts";
import type { Producer } from "./producer.ts";

export const produceCfgSvg: Producer = ({ model, functions, options, program }) => {
  const view = program();
  const labels = new ListingNames(model);
  const { flags } = createPipeline(options.optimisation);
  const nameAt: NameAt = (address) => {
    const referent = referentAt(view, address);
    return referent && labels.describe(referent);
  };
  const names = functions.map((fn) => printable(fn.name || labels.names.of(fn)));
  const sections = functions.map(({ entry }, index) => {
    const outcome = readIr(view, fromMetaAddress(entry), flags, (context) =>
      drawFlow(context, names[index], nameAt),
    );
    if ("failure" in outcome) throw new InputError(`${names[index]} cannot be lifted: ${outcome.failure}`);
    return outcome.result;
  });
  return { text: svgFile(sections, `The control flow of ${names.join(", ")}`) };
};
