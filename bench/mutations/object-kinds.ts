// Mutated objects, archives and raw images.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Project } from "../../src/project/index.ts";
import { buildObject } from "../support/objects.ts";
import { decompileStrictly, importStrictly, mutatorOf } from "./binary-kinds.ts";
import { pick } from "./mutators.ts";
import { type Kind, strictly } from "./trial.ts";

/** Objects are small and nearly all tables, so any part will do. */
const REGION_BYTES = 128;

function buildAll(folder: string): Buffer[] {
  const ways = ["gcc-fixed", "gcc-shared", "aarch64", "mingw", "msvc", "msvc-arm64"] as const;
  const objects = ways.map((way) => buildObject(folder, way));
  const archive = join(folder, "objects.a");
  execFileSync("ar", ["rcs", archive, ...objects.slice(0, 2)]);
  return [...[...objects, archive].map((path) => readFileSync(path)), gzipSync(readFileSync(objects[0]))];
}

const asRawImage: typeof importStrictly = (path, bytes, _, random, warn) => {
  writeFileSync(path, bytes);
  const opening = {
    raw: true,
    arch: pick(["x86_64", "aarch64"], random),
    base: pick([0, 0x40_0000], random),
  };
  strictly(
    () => Project.analyzeSync(path, { ...opening, jobs: 1, warn }).getArtifact("decompile"),
    () => bytes.length === 0,
  );
};

function kind(name: string, cases: number, use: typeof importStrictly): Kind {
  return {
    name,
    cases,
    prepare({ folder }) {
      const files = buildAll(folder).map((bytes) => ({
        bytes,
        regions: Array.from({ length: Math.floor(bytes.length / REGION_BYTES) }, (_, index) => ({
          offset: index * REGION_BYTES,
          size: REGION_BYTES,
        })),
      }));
      const mutate = mutatorOf(files);
      return (random, warn) => use(join(folder, "mutated"), mutate(random), true, random, warn);
    },
  };
}

export const OBJECT_KINDS: readonly Kind[] = [
  kind("Objects and archives", 4000, importStrictly),
  kind("Objects, to C", 300, decompileStrictly),
  kind("Raw images, to C", 100, asRawImage),
];
