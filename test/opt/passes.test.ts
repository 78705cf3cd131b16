import { describe, expect, test } from "vitest";
import { printIR } from "../../src/ir/text/print.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { behaviourOf, INVENTED_MEMORY } from "../ir/support/behaviour.ts";
import { parseFunction } from "../ir/support/text.ts";

/** Runs passes on a body, in which `|` also ends a line, and checks that it still does the same. */
function run(flags: string, body: string) {
  const fn = parseFunction(
    `function f(%a:i32, %p:i64, %q:i64, %c:bool, %x:f64) {\n${body.replaceAll("|", "\n")}\n}`,
  );
  const behaviour = () => [0, 1, 2, 3, 4, 5].map((seed) => behaviourOf(fn, seed, { fuel: 5000 }));
  const before = behaviour();
  const reasons: string[] = [];
  createPipeline(`${flags} --remove-dead-code`.split(" "))
    .audited()
    .run(fn, { memory: INVENTED_MEMORY, onBailOut: (_fn, _instruction, reason) => reasons.push(reason) });
  expect(behaviour()).toEqual(before);
  const text = printIR(fn);
  return { fn, text, reasons, count: (pattern: string) => text.split(pattern).length - 1 };
}

const USE = 'call import("use"),';

describe("keep-traps", () => {
  const kept = (body: string) => run("--keep-traps", `b0: ${body} | return`).text.match(/strict \w+/g) ?? [];

  test("an unused division stays unless its divisor is safe, or a used one traps alike", () => {
    expect(kept("%d:i32 = or %a, 1 | %r:i32 = udiv 7, %d | %s:i32 = urem 7, %d")).toEqual(["strict urem"]);
    expect(kept("%r:i32 = sdiv %a, 7")).toEqual([]);
    expect(kept(`%d:i32 = or %a, 1 | %r:i32 = udiv 7, %d | %s:i32 = urem 7, %d | ${USE} %r`)).toEqual([]);
  });

  test("an unused float operation stays only where flags are looked at, and the text says so", () => {
    const text = (traits: string) => {
      const fn = parseFunction(`function f(%x:f64) ${traits} {\nb0:\n%r:f64 = fmul %x, %x\nreturn\n}`);
      createPipeline().audited().run(fn);
      return printIR(parseFunction(printIR(fn)));
    };
    expect(text("dynamicrounding floatflags")).toContain("strict fmul %0, %0");
    expect(text("dynamicrounding")).not.toContain("fmul");
  });
});

describe("mark-waits", () => {
  const marked = (second: string) =>
    run(
      "--mark-waits",
      `b0: store global(0x4000), %a | jump b1
      b1: %n:i32 = phi b0 0, b3 %m | %v:i32 = load %p | %z:bool = eq %v, 0:i32 | branch %z, b3, b2
      b2: %w:i32 = load %q | %y:bool = eq %w, ${second} | branch %y, b3, b4
      b3: %m:i32 = add %n, 1 | jump b1
      b4: ${USE} %n | return`,
    ).count("volatile");

  test("a loop that only memory can end waits on it", () => expect(marked("%a")).toBe(3));
  test("a loop that its counter can end does not", () => expect(marked("%n")).toBe(0));
});

describe("promote-slots", () => {
  const promote = (body: string) => run("--promote-slots", `object -64, 96 | private -8, 16 | b0: ${body}`);
  const variable = (offset: number) =>
    `store frame(${offset}), %p | %v${-offset}:i64 = load frame(${offset}) | ${USE} %v${-offset}`;

  test("slots become values, across blocks and at mixed widths", () => {
    const { fn, count } = promote(`store frame(-16), %p | branch %c, b1, b2
      b1: store frame(-12), %a | jump b2
      b2: %v:f64 = load frame(-16) | %w:i16 = load frame(-10) | ${USE} %v, %w | return`);
    expect([count("load"), count("store"), count("phi")]).toEqual([0, 0, 1]);
    expect(fn.frame.objects).toEqual([]);
  });

  test("a pointer keeps all above it, but not the variables below, the saved registers or the arguments", () => {
    const { fn, count } = promote(
      `${[-64, -40, -16, -8].map(variable).join(" | ")} | store frame(8), %q | call import("puts"), frame(-32) | return`,
    );
    expect(fn.frame.objects).toEqual([{ offset: -32, size: 24 }]);
    expect(count("load")).toBe(1);
  });

  test("a pointer to the end of a buffer keeps the buffer", () => {
    const { fn } = promote(
      `${variable(-64)} | store frame(-24), 0:i8 | call import("puts"), frame(-23) | return`,
    );
    expect(fn.frame.objects).toEqual([{ offset: -56, size: 48 }]);
  });

  test.each([
    `${USE} frame(-24)`,
    "call global(0x2000), frame(-24)",
    "store %q, frame(-24)",
    `%i:i64 = ashr %q, 61 | %at:i64 = add frame(-24), %i | %e:i8 = load %at | ${USE} %e`,
    `%r:i64 = call import("memset"), frame(-24), 0:i32, 8:i64 | ${USE} %r`,
  ])("`%s` may move a pointer down unseen, which keeps all below it", (handover) => {
    const { fn } = promote(`${USE} %a | ${variable(-64)} | ${variable(-32)} | ${handover} | return`);
    expect(fn.frame.objects).toEqual([{ offset: -64, size: 56 }]);
  });

  test("but not the parameters that unoptimised code keeps there", () => {
    const { fn } = promote(`${variable(-64)} | ${variable(-32)} | ${USE} frame(-24) | return`);
    expect(fn.frame.objects).toEqual([{ offset: -56, size: 48 }]);
  });

  test("an index from the frame's top is followed to the array that its constant leads to", () => {
    const { fn } =
      promote(`${variable(-56)} | ${variable(-48)} | %i:i64 = and %q, 7 | %top:i64 = add frame(0), %i
      %at:i64 = add %top, -48 | %e:i8 = load %at | ${USE} %e | return`);
    expect(fn.frame.objects).toEqual([{ offset: -48, size: 40 }]);
  });

  test("a pointer that moves down keeps all below it", () => {
    const { fn } =
      promote(`${variable(-64)} | ${variable(-32)} | %i:i64 = and %q, 8 | %at:i64 = sub frame(-24), %i
      %e:i64 = load %at | ${USE} %e | return`);
    expect(fn.frame.objects).toEqual([{ offset: -64, size: 56 }]);
  });

  test("slots stay memory around a call that returns twice", () => {
    expect(
      promote(
        `store frame(-16), %p | call import("setjmp") returnstwice | %v:i64 = load frame(-16) | ${USE} %v | return`,
      ).count("load"),
    ).toBe(1);
  });

  test("a slot that values cannot hold stays, with the reason", () => {
    const { fn, reasons } = promote(
      `store frame(-32), %p | store frame(-24), %q | %v:f80 = load frame(-32) | ${USE} %v | return`,
    );
    expect(fn.frame.objects).toEqual([{ offset: -32, size: 16 }]);
    expect(reasons).toEqual([expect.stringContaining("overlap")]);
  });
});

describe("eliminate-loads", () => {
  const loadsAround = (between: string, address = "%p") =>
    run(
      "--eliminate-loads",
      `b0: %i:i64 = and %q, 15 | %table:i64 = add global(0x1000), %i | %next:i64 = add %p, 4 | %inside:i64 = add %p, 3
      %u:i32 = load ${address} | ${between} | %v:i32 = load ${address} | ${USE} %u, %v | return`,
    );

  test.each([
    ["store %next, %a", "%p", 1],
    ["store %inside, %a", "%p", 2],
    ["store %q, %a", "%p", 2],
    ["store frame(-8), %a", "global(0x2000)", 1],
    ["fence", "%p", 2],
    ["jump b1 | b1:", "%p", 2],
    [`${USE} %a | jump b1 | b1:`, "%table", 1],
  ])("across `%s`, %s is loaded %i times", (between, address, loads) => {
    expect(loadsAround(between, address).count("load")).toBe(loads);
  });

  test("a bail-out gives its reason", () => {
    expect(loadsAround(`${USE} %a`).reasons).toEqual(["a call may change it before it is loaded again"]);
    const { reasons, count } = loadsAround("fence", "%table volatile");
    expect([count("load"), reasons[0]]).toEqual([2, "the load is volatile"]);
  });
});

test("simplify reads constants from read-only memory, and stores packed values apart", () => {
  const { count } = run(
    "--simplify",
    `b0: %k:i64 = load global(0x1008) | %both:i128 = concat %k, %q | store %p, %both
    %whole:i128 = load %q | store %p, %whole | return`,
  );
  expect([count("load"), count("store"), count("concat"), count(":i128")]).toEqual([1, 3, 0, 1]);
});

test("propagate sees through cycles of phis", () => {
  const { text } = run(
    "--propagate",
    `b0: branch %c, b1, b2
    b1: %u:i32 = phi b0 7, b2 %v | %go:bool = ${USE} %u | branch %go, b2, b3
    b2: %v:i32 = phi b0 7, b1 %u | jump b1
    b3: return`,
  );
  expect(text).toContain('import("use"), 7:i32');
});

const LOOP = (phis: string, body: string) => `b0: %wide:i64 = zext %a | %bits:i64 = bitcast %x | jump b1
  b1: %i:i64 = phi b0 0, b1 %j | ${phis} | %j:i64 = add %i, 1 | ${body} | %more:bool = ult %j, 3:i64 | branch %more, b1, b2
  b2: return`;

test("narrow gives a phi the width that is used", () => {
  const { text } = run(
    "--narrow --simplify",
    LOOP("%s:i64 = phi b0 %p, b1 %t", `%t:i64 = mul %s, 3 | %low:i32 = trunc %t | ${USE} %low`),
  );
  expect(text).toMatch(/i32 = phi.*i32 = mul/s);
});

test("retype-phis moves extensions and bit casts out of phis", () => {
  const { text } = run(
    "--retype-phis --simplify",
    LOOP("%s:i64 = phi b0 %wide, b1 5 | %f:i64 = phi b0 %bits, b1 0", `%g:f64 = bitcast %f | ${USE} %s, %g`),
  );
  expect(text).toMatch(/i32 = phi/);
  expect(text).toMatch(/f64 = phi/);
  expect(text).not.toContain("bitcast");
});

test("merge-inductions turns a walking pointer into an index", () => {
  const { text, count } = run(
    "--merge-inductions",
    LOOP("%at:i64 = phi b0 %p, b1 %on", `%on:i64 = add %at, 24 | store %at, %a`),
  );
  expect(count("phi")).toBe(1);
  expect(text).toMatch(/mul %\d+, 24/);
});

test("number-values reuses a cheap value only within its block, and number-all-values anywhere", () => {
  const body = `b0: %u:i64 = add %p, %q | %v:i64 = add %q, %p | ${USE} %u, %v | jump b1
    b1: %w:i64 = add %p, %q | ${USE} %w | return`;
  expect([run("--number-values", body).count("add"), run("--number-all-values", body).count("add")]).toEqual([
    2, 1,
  ]);
});

test("clean-cfg folds decided branches, and joins what is left", () => {
  const { fn } = run(
    "--clean-cfg",
    `b0: switch 2:i32, b1, 2 b2 | b1: trap | b2: branch %c, b3, b4 | b3: jump b5 | b4: jump b5 | b5: return`,
  );
  expect(fn.blocks.length).toBe(1);
});

test("thread-jumps skips the test of a flag that was just set", () => {
  const { count } = run(
    "--thread-jumps --clean-cfg",
    `b0: branch %c, b1, b2
    b1: %r:i32 = ${USE} %p | jump b2
    b2: %flag:i32 = phi b0 0, b1 %r | %set:bool = ne %flag, 0:i32 | branch %set, b3, b4
    b3: ${USE} %q | return
    b4: return`,
  );
  expect(count("phi")).toBe(0);
});

test("merge-branches makes one float test of two", () => {
  const { text, count } = run(
    "--merge-branches --clean-cfg",
    `b0: %nan:bool = funordered %x, 0:f64 | branch %nan, b3, b1
    b1: %eq:bool = feq %x, 0:f64 | %zero:bool = or %eq, %nan | branch %zero, b2, b3
    b2: ${USE} %p | return
    b3: return`,
  );
  expect(count("branch")).toBe(1);
  expect(text).toContain("feq");
});

test("form-selects takes an if that chooses a value, and leaves one with an effect", () => {
  const choice = (arm: string) =>
    run(
      "--form-selects",
      `b0: branch %c, b1, b2 | b1: ${arm} | jump b2 | b2: %v:i64 = phi b0 4, b1 %u | ${USE} %v | return`,
    );
  expect(choice("%u:i64 = add %p, 1").count("select")).toBe(1);
  expect(choice("%u:i64 = load %p").count("select")).toBe(0);
});

test("remove-idle-loops takes a loop only if it ends, and nothing comes of it", () => {
  const loops = (condition: string, body: string, after = "") =>
    run(
      "--remove-idle-loops",
      `b0: jump b1
      b1: %i:i8 = phi b0 0, b2 %j | %more:bool = ${condition} | branch %more, b2, b3
      b2: %j:i8 = add %i, 1 | ${body} | jump b1
      b3: ${after} | return`,
    ).fn.blocks.length > 3;
  expect(loops("sle %i, 99:i8", "")).toBe(false);
  expect(loops("sle %i, 99:i8", "fence")).toBe(true);
  expect(loops("sle %i, 99:i8", "", `${USE} %i`)).toBe(true);
  expect(loops("sle %i, 127:i8", "")).toBe(true);
});

test("sink moves a load to the branch that uses it, but not past a store", () => {
  const firstBlock = (between: string) =>
    run(
      "--sink",
      `b0: %v:i64 = load %p | %w:i64 = add %v, 1 | ${between} | branch %c, b1, b2 | b1: ${USE} %w | return | b2: return`,
    ).fn.entry;
  expect(firstBlock("").instructions().length).toBe(1);
  expect(firstBlock("store %q, %a").instructions().length).toBe(4);
});
