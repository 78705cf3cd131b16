import type { Binary } from "../../generated/typescript/model.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import type { DataModel } from "../abi/data-model.ts";
import type { Image } from "../binary/image.ts";
import type { Opening } from "../binary/opening.ts";
import type { Architecture } from "./architecture.ts";

/** A file, with what it takes to read its code. `src/platforms/registry.ts` makes these. */
export interface Platform {
  readonly image: Image;
  /** With this, the image's bytes open as the same platform again. */
  readonly opening: Opening;
  readonly dataModel: DataModel;
  /** If not, only symbols and types are read, and asking for a member below throws `InputError`. */
  readonly canLift: boolean;
  readonly architecture: Architecture;
  readonly convention: CallingConvention;
  /** The platform with the segments that a model lists. Only those of a raw image can differ from the file's. */
  mappedBy(model: Binary): Platform;
}
