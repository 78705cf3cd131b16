import { describe, expect, test } from "vitest";
import { Equality, Instance } from "../../generated/typescript/layout.ts";
import { Binary } from "../../generated/typescript/model.ts";
import { Alignments } from "../../src/abi/alignment.ts";
import { LINUX_X64 } from "../../src/abi/data-model.ts";
import { SYSTEM_V } from "../../src/abi/system-v-x64.ts";
import { TypeMaker } from "../../src/layout/back/types.ts";
import { LayoutGraph as Graph } from "../../src/layout/graph/graph.ts";
import { Part } from "../../src/layout/graph/shape.ts";
import { Positions, RESULT_POSITION } from "../../src/layout/summary/positions.ts";
import { Trait } from "../../src/layout/traits.ts";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { pointeeOf } from "./support.ts";

const BINARY = packagePath("examples/inventory-stripped");
const analyse = async (after, run) =>
  (await Project.analyze(BINARY, { steps: after ? [{ name: "mine", after, run }] : [] })).model;
const structsOf = (model) =>
  model.typeDefinitions.filter(({ kind, origin }) => kind === "StructDefinition" && origin === "Inferred");

/** The nodes of structs that a first parameter points to, the largest first. */
function parameterNodes(graph) {
  return graph.nodes
    .filter(
      ({ role, uses, instances }) =>
        role === "Inferred" && instances.length > 2 && uses.some((use) => /^0x\w+\(0\)$/.test(use)),
    )
    .sort((a, b) => b.instances.length - a.instances.length);
}

function firstParameter(model, node) {
  const [entry] = node.uses.find((use) => /^0x\w+\(0\)$/.test(use)).split("(");
  return pointeeOf(model.functionAt(BigInt(entry)).prototype.resolved().arguments.at(0).type);
}

describe("a user's step on the layout graph", () => {
  test.each(["collect-evidence", "merge-flows", "nest-members"])(
    "changes nothing by looking after %s",
    async (after) => {
      let nodes = 0;
      const model = await analyse(after, (graph) => {
        nodes = graph.nodes.length;
        return false;
      });
      expect(nodes).toBeGreaterThan(10);
      expect(model.toYaml()).toBe((await analyse()).toYaml());
    },
  );

  test("adds a field", async () => {
    let node = null;
    const model = await analyse("match-shapes", (graph) => {
      node = parameterNodes(graph).find(({ period }) => period === 0);
      node.instances = [
        ...node.instances,
        new Instance({ offset: 4000, size: 2, traits: ["Firm", "Signed"] }),
      ];
      return true;
    });
    expect(firstParameter(model, node).fields.get(4000n).type).toMatchObject({
      primitiveKind: "Signed",
      size: 2,
    });
  });

  test.each(["match-shapes", "nest-members"])("merges two nodes after %s", async (after) => {
    let nodes = [];
    const model = await analyse(after, (graph) => {
      nodes = parameterNodes(graph);
      graph.equalities = [
        ...graph.equalities,
        new Equality({ from: nodes[0].id, to: nodes[1].id, isCertain: true }),
      ];
      return true;
    });
    expect(firstParameter(model, nodes[0])).toBe(firstParameter(model, nodes[1]));
    expect(model.verify()).toEqual([]);
  });

  test("is told of a node that does not exist", async () => {
    const run = (graph) => {
      graph.equalities = [new Equality({ from: 999_999, to: graph.nodes.at(1).id })];
      return true;
    };
    await expect(analyse("merge-flows", run)).rejects.toThrow(
      "refers to node 999999, which it does not have",
    );
  });
});

test("the evidence lists instructions of the function that it names, for nearly every field", async () => {
  const model = await analyse();
  const { types } = model.evidence().model;
  const fields = structsOf(model).flatMap(({ id }) => [...types.get(id).fields]);
  expect(fields.length).toBeGreaterThan(10);
  expect(fields.filter(({ accesses }) => accesses.length > 0).length).toBeGreaterThan(0.8 * fields.length);
  const listing = model.disassemble().text;
  for (const access of fields.flatMap(({ accesses }) => accesses)) {
    const address = Number.parseInt(access.address, 16);
    const isInside = ({ start, size }) =>
      address >= Number.parseInt(start, 16) && address < Number.parseInt(start, 16) + size;
    expect(model.functions.get(access.function).codeRanges.some(isInside)).toBe(true);
    if (access.kind !== "Address") expect(listing).toMatch(new RegExp(`${address.toString(16)}\\b.*\\[`));
  }
});

test("the evidence ties each parameter of a struct to the first, with reasons", async () => {
  const project = await Project.analyze(BINARY);
  const item = pointeeOf(project.model.functionAt(0x1370).prototype.resolved().arguments.at(0).type);
  const parametersOf = (options) => [
    ...project.getArtifact("evidence", [item], options).model.types.get(item.id).parameters,
  ];
  const [first, ...others] = parametersOf({ reasons: true });
  const byPlace = new Map([first, ...others].map((each) => [`${each.function} ${each.index}`, each]));
  const rootOf = (each) =>
    each.joinedFunction ? rootOf(byPlace.get(`${each.joinedFunction} ${each.joinedIndex}`)) : each;
  expect(others.length).toBeGreaterThan(2);
  for (const other of others) expect(rootOf(other)).toBe(first);
  expect(others.flatMap(({ reasons }) => [...reasons])).toContain("Argument");
  expect(parametersOf({})).toEqual([]);
});

test("a recovered prototype leaves out a slot that no register could hold", () => {
  const graph = new Graph(8);
  const node = graph.addNode(Trait.Pointer);
  graph.touch(node).addSlot(new Part(RESULT_POSITION, 32, 0, Trait.None, 1));
  const model = new Binary({ architecture: "x86_64" });
  const types = new TypeMaker(model, graph, new Positions(SYSTEM_V, new Alignments(LINUX_X64)));
  const prototype = types.pointee(node, "anchor").resolved();
  types.finish();
  expect([prototype.kind, prototype.returnType]).toEqual(["CABIFunctionDefinition", undefined]);
});
