import { describe, expect, test } from "vitest";
import { Builder } from "../../src/ir/builder.ts";
import { IRFunction } from "../../src/ir/function.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { parseModule } from "../../src/ir/text/parse.ts";
import { I32 } from "../../src/ir/types.ts";
import { PLAIN_CALL } from "../../src/ir/value.ts";
import { decompileIr } from "./support.ts";

/** The body of the C for these blocks of a function of `%a` and `%b`, on one line. */
function body(blocks) {
  const source = `function "f"(%a:i32, %b:i32) -> i32 {\nentry:\n${blocks.replaceAll("; ", "\n")}\n}\n`;
  const lines = decompileIr(parseModule(source, "test.ir").functions[0]).trim().split("\n");
  return lines
    .slice(1, -1)
    .map((line) => line.trim())
    .join(" ");
}

const say = (number) => `call import("say"), ${number}:i32`;

describe("conditions", () => {
  test("tests that share a destination become && and ||", () => {
    expect(
      body(`%p:bool = sgt %a, 0:i32; branch %p, second, done
        second:; %q:bool = eq %b, 1:i32; branch %q, yes, third
        third:; %r:bool = eq %a, %b; branch %r, yes, done
        yes:; ${say(1)}; jump done
        done:; ${say(2)}; return %a`),
    ).toBe("if (a1 > 0 && (a2 == 1 || a1 == a2)) say(1); say(2); return a1;");
  });

  test("a phi of two arms is ?:", () => {
    expect(
      body(`%p:bool = slt %a, %b; branch %p, load, done
        load:; %x:i32 = load import("memory"); jump done
        done:; %y:i32 = phi entry 7, load %x; call import("say"), %y; return %a`),
    ).toBe("say(a1 < a2 ? *(int *)memory : 7); return a1;");
  });

  test("a merged return goes back to its paths", () => {
    expect(
      body(`%p:bool = eq %a, 0:i32; branch %p, done, work
        work:; ${say(1)}; jump done
        done:; %y:i32 = phi entry -1, work %b; return %y`),
    ).toBe("if (!a1) return -1; say(1); return a2;");
  });

  test("a small shared tail is copied in place of a goto", () => {
    const text = body(`%p:bool = eq %a, 0:i32; branch %p, fail, work
      work:; ${say(1)}; %q:bool = eq %b, 0:i32; branch %q, fail, more
      more:; ${say(2)}; jump done
      fail:; ${say(3)}; jump done
      done:; ${say(4)}; ${say(5)}; ${say(6)}; return %a`);
    expect(text).not.toContain("goto");
    expect(text.match(/say\(3\)/g)).toHaveLength(2);
  });

  test("a compare tree is a switch", () => {
    expect(
      body(`%p:bool = sgt %a, 5:i32; branch %p, high, low
        low:; %q:bool = eq %a, 1:i32; branch %q, one, next
        next:; %r:bool = eq %a, 3:i32; branch %r, three, done
        high:; %d:i32 = add %a, -8; %s:bool = ule %d, 1:i32; branch %s, eight, done
        one:; ${say(1)}; jump three
        three:; ${say(3)}; jump done
        eight:; ${say(8)}; jump done
        done:; ${say(0)}; return %b`),
    ).toBe(
      "switch (a1) { case 1: say(1); /* fall through */ case 3: say(3); break; case 8: case 9: say(8); break; } say(0); return a2;",
    );
  });
});

describe("loops", () => {
  test("a guarded do-while that counts is a for", () => {
    expect(
      body(`%p:bool = sle %a, 0:i32; branch %p, done, loop
        loop:; %i:i32 = phi entry 0, loop %n; %n:i32 = add %i, 1; call import("say"), %i
        %q:bool = ne %n, %a; branch %q, loop, done
        done:; return %b`),
    ).toBe("for (int i = 0; i < a1; i++) say(i); return a2;");
  });

  test("a loop with no guard stays a do-while", () => {
    expect(
      body(`jump loop
        loop:; %i:i32 = phi entry %a, loop %n; call import("say"), %i; %n:i32 = add %i, 1
        %q:bool = ne %n, %b; branch %q, loop, done
        done:; return %b`),
    ).toBe("do { say(a1); a1++; } while (a1 != a2); return a2;");
  });

  test("phis that swap go through a temporary", () => {
    expect(
      body(`jump loop
        loop:; %x:i32 = phi entry %a, again %y; %y:i32 = phi entry %b, again %x
        %r:i32 = call import("more"), %x; %q:bool = ne %r, 0:i32; branch %q, again, done
        again:; jump loop
        done:; return %y`),
    ).toMatch(/^while \(more\(a1\)\) \{ int v1 = a\d; a\d = a\d; a\d = v1; \} return a2;$/);
  });
});

describe("order of evaluation", () => {
  test("a load stays before a call that may change it", () => {
    expect(
      body(`%x:i32 = load import("memory"); %y:i32 = call import("next"); %z:i32 = add %x, %y; return %z`),
    ).toBe("int v1 = *(int *)memory; return v1 + next();");
  });

  test("a call that only reads may share an expression with a load", () => {
    expect(
      body(`%n:i32 = call import("strlen"); %x:i32 = load import("memory"); %z:i32 = add %x, %n; return %z`),
    ).toBe("return *(int *)memory + strlen();");
  });

  test("a call is not folded into an arm that may be skipped", () => {
    expect(
      body(`%x:i32 = call import("next"); %p:bool = slt %a, %b; %z:i32 = select %p, %x, %a; return %z`),
    ).toBe("int v1 = next(); return a1 < a2 ? v1 : a1;");
  });
});

describe("huge functions", () => {
  const SIZE = 3000;

  function generate(build) {
    const fn = new IRFunction("huge");
    const builder = new Builder(fn);
    const parameter = fn.addParameter(I32);
    const ask = (value) => builder.call(fn.importAddress("ask"), [value], [I32], PLAIN_CALL);
    fn.results = [{ type: I32, place: "" }];
    build(fn, builder, parameter, ask);
    return decompileIr(fn);
  }

  test.each(["else-if", "nested", "or"])("%s tests by the thousand keep every call", (kind) => {
    const text = generate((fn, builder, parameter, ask) => {
      let join = fn.addBlock();
      builder.atEnd(join).return([ask(ask(ask(ask(parameter))))]);
      builder.atEnd(fn.entry);
      for (let index = 0; index < SIZE; index++) {
        const [side, next] = [fn.addBlock(), fn.addBlock()];
        builder.branch(builder.binaryWith(Op.SGt, ask(fn.constant(I32, index)), 0), side, next);
        builder.atEnd(side);
        if (kind !== "or") ask(parameter);
        builder.jump(join);
        if (kind === "nested") join = side;
        builder.atEnd(next);
      }
      ask(parameter);
      builder.jump(join);
    });
    expect(new Set(text.match(/ask\((0x)?[\da-f]+\) [<>]/g)).size).toBe(SIZE);
  });

  test("past the budget of liveness, variables are copied and the function says so", () => {
    const COUNT = 1300;
    const text = generate((fn, builder, parameter, ask) => {
      const header = fn.addBlock();
      builder.jump(header);
      const phis = Array.from({ length: COUNT }, (_, index) =>
        builder.phi(header, I32, [fn.constant(I32, index)]),
      );
      builder.atEnd(header);
      for (let index = 0; index < COUNT; index++) {
        const next = fn.addBlock();
        builder.jump(next);
        builder.atEnd(next);
      }
      for (const phi of phis) phi.operands.push(ask(phi));
      const exit = fn.addBlock();
      builder.branch(builder.binaryWith(Op.Ne, ask(parameter), 0), header, exit);
      builder.atEnd(exit).return([parameter]);
    });
    expect(text).toContain("/* This function is too large to merge all its variables. */");
    expect(text.match(/ask\(/g)).toHaveLength(COUNT + 1);
  });

  test("a long chain of operations is cut into statements", () => {
    const text = generate((_, builder, parameter) => {
      let value = parameter;
      for (let index = 0; index < SIZE; index++)
        value = builder.binary(index % 2 ? Op.Mul : Op.Xor, value, parameter);
      builder.return([value]);
    });
    expect(text.match(/[*^] a1/g).length).toBeGreaterThan(SIZE - 10);
    expect(Math.max(...text.split("\n").map((line) => line.length))).toBeLessThan(300);
  });
});
