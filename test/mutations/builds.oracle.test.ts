import { test } from "vitest";
import { BINARY_KINDS } from "../../bench/mutations/binary-kinds.ts";
import { buildBinaries } from "../../bench/mutations/builds.ts";
import { MACHO_KINDS } from "../../bench/mutations/macho-kinds.ts";
import { OBJECT_KINDS } from "../../bench/mutations/object-kinds.ts";
import { PE_KINDS } from "../../bench/mutations/pe-kinds.ts";
import { scratch } from "../support/programs.ts";
import { expectSoundSample } from "./sample.ts";

const binaries = buildBinaries(scratch());

test.each([...BINARY_KINDS, ...MACHO_KINDS, ...PE_KINDS, ...OBJECT_KINDS])(
  "$name: a mutation of another compiler's output gives a result or a clear error",
  (kind) => expectSoundSample(kind, binaries),
);
