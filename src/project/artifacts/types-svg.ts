import { TypeTable } from "../../c/tree/type-table.ts";
import { drawTypes } from "../../draw/types-picture.ts";
import type { Producer } from "./producer.ts";

export const produceTypesSvg: Producer = ({ model, types }) => ({
  text: drawTypes(new TypeTable(model), types),
});
