import { expect, test } from "vitest";
import { conversionsOf } from "../../src/discover/signatures/formats.ts";

const argumentsOf = (format, style) => conversionsOf(format, style)?.map(({ argument }) => argument);

test.each([
  ["plain 100%% %m", []],
  ["%d %hhu %c %5.2x", ["int", "int", "int", "int"]],
  ["%ld %llu %zu %td %jx %p %-10s", Array(7).fill("word")],
  ["%*.*f %Lg %lf", ["int", "int", "double", "long-double", "double"]],
  ["%llf %qe %jf %qd %Ld", ["long-double", "long-double", "double", "word", "word"]],
  ["%b %#lB %lc %w16d %w64x %wf8u %wf16u %#m", ["int", "word", "int", "int", "word", "int", "word"]],
  ["%2$s %1$g %2$p %% %m", ["double", "word"]],
  ["%3$*1$.*2$Lf", ["int", "int", "long-double"]],
  ["%1$d %3$d", undefined],
  ["%1$d %d", undefined],
  ["%1$d %1$f", undefined],
  ["%999999999$d", undefined],
  ["%Q", undefined],
  ["cut short %", undefined],
])("printf's %j", (format, expected) => {
  expect(argumentsOf(format, "Printf")).toEqual(expected);
});

test.each([
  ["%d %lf %ms", 3],
  ["%*d %% %n", 1],
  ["%9[^]%d] %[a-z]", 2],
  ["%2$d %*s %1$m[a-z] %3$'Iqd", 3],
  ["%'*d %10mls", 1],
  ["%[never closed", undefined],
  ["%y", undefined],
])("scanf's %j", (format, count) => {
  expect(argumentsOf(format, "Scanf")?.length).toBe(count);
});

test("strfmon's format has fill characters, and takes only floats", () => {
  expect(argumentsOf("%=%^#5.2n %% %(!-12Li", "Strfmon")).toEqual(["double", "long-double"]);
});
