import { currentTable } from "../../c/tree/current-table.ts";
import { drawTypes } from "../../draw/types-picture.ts";
import type { Producer } from "./producer.ts";

export const produceTypesSvg: Producer = ({ model, types }) => ({
  text: drawTypes(currentTable(model), types),
});
