import { createHash } from "node:crypto";
import type { Binary } from "../../generated/typescript/model.ts";
import type { Platform } from "../machine/platform.ts";
import { openPlatform } from "../platforms/registry.ts";

/** The binary of a project, read when it is first needed. */
export class BinaryFile {
  #platform: Platform | undefined;
  #hash: string | undefined;

  constructor(readonly path: string) {}

  get platform(): Platform {
    this.#platform ??= openPlatform(this.path);
    return this.#platform;
  }

  isDescribedBy(model: Binary): boolean {
    this.#hash ??= createHash("sha256").update(this.platform.image.bytes).digest("hex");
    return model.binaries.some(({ hash }) => hash === this.#hash);
  }
}
