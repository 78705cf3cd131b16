// Thread-local variables get types as other variables do, whichever way the code reaches them.
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { compile } from "../support/programs.ts";
import { spell } from "./support.ts";

const SOURCE = `
#define API __attribute__((noinline))
struct node { struct node *next; int key; };
static __thread double ratio = 1;
static __thread struct node *head;
static __thread int depth;
API void push(struct node *node) { node->next = head; node->key = ++depth; head = node; }
API double scale(double by) { return ratio *= by; }
int main(int argc, char **argv) { push((struct node *)argv); return scale(argc); }`;

test.each(["gcc -pie", "clang -shared"])("%s: stripped thread-local variables have types", async (build) => {
  const [compiler, kind] = build.split(" ");
  const pic = kind === "-pie" ? "-fPIE" : "-fPIC";
  const { model } = await Project.open(compile(SOURCE, { compiler, flags: ["-O2", "-s", pic, kind] }));
  const types = model.globalVariables.filter((each) => each.isThreadLocal).map(({ type }) => spell(type));
  expect(types.sort()).toEqual(["Float8", "Signed4", "struct*"]);
});
