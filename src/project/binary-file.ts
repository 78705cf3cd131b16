import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Binary } from "../../generated/typescript/model.ts";
import { type Opening, openingOf } from "../binary/opening.ts";
import type { Platform } from "../machine/platform.ts";
import { openPlatform } from "../platforms/registry.ts";
import { InputError } from "../support/errors.ts";

/** The binary of a project, read when it is first needed. */
export class BinaryFile {
  #platform: Platform | undefined;
  #hash: string | undefined;

  constructor(
    readonly path: string,
    readonly opening: Opening = {},
  ) {}

  get platform(): Platform {
    this.#platform ??= openPlatform(this.path, undefined, this.opening);
    return this.#platform;
  }

  /** An open project keeps its slice, so options may only agree with it. */
  requireOpening(options: Opening): void {
    const asked = { ...this.opening, ...openingOf(options) };
    if (isDeepStrictEqual(asked, this.opening)) return;
    const { image } = this.platform;
    if (this.opening.raw || asked.raw)
      throw new InputError(
        `the project reads ${image.path} in another way; analyse its folder again to change that`,
      );
    if (Buffer.compare(openPlatform(this.path, undefined, asked).image.bytes, image.bytes) !== 0)
      throw new InputError(
        `the project is of the ${image.variant} code in ${image.path}; analyse the other into a folder of its own`,
      );
  }

  isDescribedBy(model: Binary): boolean {
    this.#hash ??= createHash("sha256").update(this.platform.image.bytes).digest("hex");
    return model.binaries.some(({ hash }) => hash === this.#hash);
  }
}
