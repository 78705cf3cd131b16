import { currentTable } from "../../c/tree/current-table.ts";
import { drawLayouts, type FindEvidence } from "../../draw/layout-picture.ts";
import { produceEvidence } from "./evidence.ts";
import type { Producer } from "./producer.ts";

export const produceLayoutSvg: Producer = (request) => {
  const canLift = request.hasBinary && request.program().platform.canLift;
  const find: FindEvidence = (types) => produceEvidence({ ...request, types });
  return { text: drawLayouts(currentTable(request.model), request.types, canLift ? find : undefined) };
};
