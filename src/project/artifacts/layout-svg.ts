import { TypeTable } from "../../c/tree/type-table.ts";
import { drawLayouts } from "../../draw/layout-picture.ts";
import type { Producer } from "./producer.ts";

export const produceLayoutSvg: Producer = ({ model, types }) => ({
  text: drawLayouts(new TypeTable(model), types, undefined),
});
