import { expect, test } from "vitest";
import { readTemplate, templateText } from "../../src/discover/rust-templates.ts";

const bytes = (text) => Buffer.from(text, "latin1");

test.each([
  ["\x04sum \xc0\x01\n\0", "sum {}\n"],
  ["\x03{a}\xc0\0", "{{a}}{}"],
  ["\xc3\x20\0\0\x68\x08\0\x02ms\0", "{}ms"],
  [`\x80\x2c\x01${"x".repeat(300)}\xc0\0`, `${"x".repeat(300)}{}`],
])("format %# reads as its source", (compiled, source) => {
  expect(templateText(bytes(`${compiled}next`))).toBe(source);
  expect(readTemplate(bytes(`${compiled}next`)).size).toBe(compiled.length);
});

test("a format that is cut short anywhere is none", () => {
  const whole = bytes("\x04sum \xc1\0\0\0\x60\x80\x01\0\n\0");
  expect(readTemplate(whole)).toBeDefined();
  for (let size = 0; size < whole.length; size++)
    expect(readTemplate(whole.subarray(0, size))).toBeUndefined();
});
