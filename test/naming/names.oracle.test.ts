// Names and data of a stripped library, against its source.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { compile, run, scratch } from "../support/programs.ts";

const SOURCE = readFileSync(new URL("fixtures/queue.c", import.meta.url), "utf8");
const build = (compiler = "gcc") =>
  compile(SOURCE, { compiler, flags: ["-O1", "-fno-inline", "-shared", "-fPIC", "-s"] });
const fieldsOf = ({ model }, name) => model.typeDefinitions.named(name).fields.map((field) => field.name);

test.each(["gcc", "clang", "aarch64-linux-gnu-gcc"])("%s leaves evidence for names", (compiler) => {
  const project = Project.analyzeSync(build(compiler), { jobs: 1 });
  const { model } = project;
  expect(model.functions.named("total_cost").nameReason).toContain("assertion");
  expect(project.getArtifact("decompile", ["handle_end"]).text).toContain("stopping");
  expect(fieldsOf(project, "queue").slice(1)).toEqual(["fd", "limit", "depth", "owner"]);
  expect(project.getArtifact("decompile", ["total_cost"]).text).toMatch(/\(struct queue \*queue\).*->next/s);
  expect(model.globalVariables.named("listen_port").value()).toBe(21);
  expect(model.globalVariables.named("own_optind").nameReason).toContain('"optind"');
  run("gcc", ["-fsyntax-only", "-w", "all.c"], {
    cwd: scratch({ "all.c": project.getArtifact("decompile").text }),
  });
});

test("structs are named after imports and assertions, and members after their structs", () => {
  const source = `
    #include <assert.h>
    struct text { char *bytes; long used; };
    struct text *lib_text_new(void); void lib_text_free(struct text *); void lib_text_append(struct text *, int);
    struct parser { long depth; long line; int state; };
    struct reader { long count; char *name; struct parser parser; };
    long first(struct parser *parser) { assert(parser->depth < 9); return parser->depth++ + parser->line; }
    long second(struct parser *parser) { assert(parser->state != 2); return first(parser) + parser->state; }
    long third(struct reader *r) { return r->count + *r->name + second(&r->parser); }
    long fourth(int c) {
      struct text *t = lib_text_new();
      lib_text_append(t, c);
      long sum = t->used + *t->bytes;
      lib_text_free(t);
      return sum;
    }`;
  const binary = compile(source, { flags: ["-O1", "-fno-inline", "-shared", "-fPIC", "-s"] });
  const project = Project.analyzeSync(binary, { jobs: 1 });
  expect(project.getArtifact("decompile", ["third"]).text).toContain("second(&a1->parser)");
  expect(project.model.typeDefinitions.named("lib_text").nameReason).toContain("lib_text_new");
});

test("a message may end with its function's name, and a place in a list names no local", () => {
  const source = `
    #include <stdio.h>
    #include <stdlib.h>
    struct item { struct item *next; int size; };
    struct stock { struct item *first; int count; };
    static void check_size(int size) { if (size < 0) puts("negative size in check_size"); }
    static void complain(void) { puts("error in input"); }
    void add(struct stock *stock, int size) {
      struct item *item = malloc(sizeof *item);
      check_size(size);
      if (!item) complain();
      item->next = stock->first;
      item->size = size;
      stock->first = item;
    }
    long digits(const char *text) {
      long sum = 0;
      for (char c; (unsigned char)(c = *text++ - '0') < 10; ) sum = sum * 10 + c;
      return sum;
    }`;
  const binary = compile(source, { flags: ["-O1", "-fno-inline", "-shared", "-fPIC", "-s"] });
  const project = Project.analyzeSync(binary, { jobs: 1 });
  const textOf = (name) => project.getArtifact("decompile", [name]).text;
  project.rename(`${/add\((\w+) /.exec(textOf("add"))[1]}.field_0`, "first");
  expect(textOf("add")).toMatch(/check_size\(.*sub_\w+\(\).*->first = (?!first)/s);
  expect(textOf("digits")).toMatch(/< 10|<= 9|> 9|>= 10/);
});

test("an inferred name is no edit, gives way to the user's, and leaves the automatic ones working", () => {
  const folder = join(scratch(), "queue.osteon");
  const project = Project.analyzeSync(build(), { jobs: 1, output: folder });
  expect(project.model.history.edits.length).toBe(0);
  const { address } = project.model.functions.named("total_cost");
  project.rename(`sub_${address.toString(16)}`, "sum_up");
  project.rename("sum_up.a1", "line");
  project.rename("queue.field_8", "output");
  project.rename("queue.field_0", "depth");
  project.rename("handle_begin", "handle_end");
  expect(() => project.rename("handle_pause", "queue_new")).toThrow(/in use/);
  project.commit();
  project.analyze();
  const { model } = project;
  expect(model.functionAt(address)).toMatchObject({ name: "sum_up", inferredName: "total_cost" });
  expect(fieldsOf(project, "queue")).toEqual(["depth", "output", "limit", "", "owner"]);
  expect(project.getArtifact("decompile", ["sum_up"]).text).toContain("*line)");
  expect(project.getArtifact("decompile", ["handle_end"]).text).toContain("starting");
  project.close();
});

test("data has tables with their lengths, and the targets of relative ones", () => {
  const project = Project.analyzeSync(build("clang"), { jobs: 1 });
  const data = project.getArtifact("data").text.replace(/\s+/g, " ");
  expect(data).toMatch(
    /\[4\] = \{ \{ \.\w+ = "listen_port", \.\w+ = &listen_port \}, .*&own_optind \}, \{ 0 \}, \};/,
  );
  expect(data).toMatch(/int32_t listen_port = 21;|int listen_port = 21;/);
  expect(project.getArtifact("decompile", ["phase"]).text).toMatch(/^\/\/ .*"idle".*"cooling"/s);
  expect(project.getArtifact("strings").text).toContain("warming");
});
