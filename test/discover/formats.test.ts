import { expect, test } from "vitest";
import { printArguments, scanArguments } from "../../src/discover/signatures/formats.ts";

test.each([
  ["plain 100%% %m", []],
  ["%d %hhu %c %5.2x", ["int", "int", "int", "int"]],
  ["%ld %llu %zu %td %jx %p %-10s", Array(7).fill("word")],
  ["%*.*f %Lg %lf", ["int", "int", "double", "long-double", "double"]],
  ["%2$s %1$s", undefined],
  ["%Q", undefined],
  ["cut short %", undefined],
])("printf's %j", (format, expected) => {
  expect(printArguments(format)).toEqual(expected);
});

test.each([
  ["%d %lf %ms", 3],
  ["%*d %% %n", 1],
  ["%9[^]%d] %[a-z]", 2],
  ["%y", undefined],
])("scanf's %j", (format, count) => {
  expect(scanArguments(format)?.length).toBe(count);
});
