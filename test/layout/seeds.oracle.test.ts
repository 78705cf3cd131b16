// Declared types spread, and never change.
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { compile } from "../support/programs.ts";
import { fieldOf, parameterOf, pointeeOf, spans, spell } from "./support.ts";

const SOURCE = `
#include <stdio.h>
#include <sys/stat.h>
#define API __attribute__((noinline, visibility("protected")))
struct log { long lines; FILE *file; struct stat status; };
struct job { int id; long cost; };
API void put(FILE *file) { fputc('x', file); fflush(file); }
API void note(struct log *log) { log->lines++; put(log->file); stat("a", &log->status); log->lines++; }
API void *payload(void **slot) { return *slot; }
API long cost(struct job *job) { return job->cost + job->id; }
API long total(void **slot) { struct job *job = payload(slot); return cost(job) + job->id; }
`;
const open = async (...flags) =>
  Project.open(compile(SOURCE, { flags: ["-O2", "-shared", "-fPIC", ...flags] }));

test("the C library's types reach parameters, fields and members", async () => {
  const { model } = await open("-s");
  const file = parameterOf(model, "put");
  const log = parameterOf(model, "note");
  expect(file.origin).toBe("Library");
  expect(pointeeOf(fieldOf(log, 8))).toBe(file);
  expect(fieldOf(log, 16)).toMatchObject({ name: "stat", origin: "Library" });
});

test("debug info stays as it is, and types the result that a function casts", async () => {
  const { model } = await open("-g");
  expect(spell(parameterOf(model, "payload"))).toBe("void*");
  expect(
    model.typeDefinitions.filter(({ kind, origin }) => kind === "StructDefinition" && origin === "Inferred"),
  ).toEqual([]);
  expect(model.functions.named("total").localVariables.map(({ type }) => pointeeOf(type))).toContain(
    parameterOf(model, "cost"),
  );
});

test("a type that the C library keeps opaque takes no struct's place", async () => {
  const source = `
#include <dirent.h>
#define API __attribute__((noinline, visibility("protected")))
struct job { int id; long cost; };
API long cost(struct job *job) { return job->cost + job->id; }
API long either(void *handle, int isFolder) { return isFolder ? dirfd(handle) : cost(handle); }`;
  const { model } = await Project.open(compile(source, { flags: ["-O2", "-shared", "-fPIC", "-s"] }));
  expect(spans(parameterOf(model, "cost"))).toBe("0:4 8:8");
});

test("a call through a pointer that is declared as one to data gives a model that verifies", async () => {
  const source = `
    struct blob { long size; char bytes[8]; };
    int run(struct blob *code, int n) { return ((int (*)(int))code)(n) + 1; }`;
  const warnings = [];
  const binary = compile(source, { flags: ["-O2", "-g", "-shared", "-fPIC"] });
  const { model } = await Project.open(binary, { warn: (text) => warnings.push(text) });
  expect(warnings).toEqual([]);
  expect(model.functions.named("run").callSites.at(0).prototype).toBeUndefined();
});
