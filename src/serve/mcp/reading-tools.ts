// The tools that change nothing.
import { z } from "zod";
import type { Call, CallValue, FlowStep, Limit } from "../../../generated/typescript/query.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { counted } from "../../draw/text.ts";
import { columns, quote } from "../../project/artifacts/listing.ts";
import { listMatches } from "../../project/artifacts/search.ts";
import { findEntities } from "../../project/entities.ts";
import type { Project } from "../../project/index.ts";
import { mappedAddress, readInSegment } from "../../project/mapped.ts";
import { formatAddress } from "../../support/address.ts";
import { type Tool, tool } from "./tool.ts";

const MOST_NAMES = 50;
const MOST_BYTES = 4096;
const BYTES_IN_A_ROW = 16;
const FIND_IT = "Use `search` to find the name or the address.";

const names = (what: string) =>
  z.array(z.string()).max(MOST_NAMES).describe(`${what}, each by name or by an address such as "0x1450"`);

const callEnd = z.object({
  function: z.string().describe("The function or import that is called"),
  argument: z.int().min(1).optional().describe("Which argument, from 1. Leave it out for the result."),
});

const nameOf = ({ model }: Project, fn: Call["caller"]): string => currentTable(model).names.of(fn);

function spellArgument({ string, target, constant }: CallValue): string {
  if (string !== undefined) return quote(string);
  return target === undefined ? `${constant ?? "?"}` : formatAddress(target);
}

function callsTo({ model }: Project, callee: string): readonly Call[] {
  return findEntities(model, callee, ["Function", "DynamicFunction"]).flatMap((each) => model.callsTo(each));
}

function describeFlows(project: Project, ends: z.infer<typeof callEnd>[][], budget?: number): string {
  const [sources, sinks] = ends.map((side) =>
    side.flatMap(({ function: callee, argument }) =>
      callsTo(project, callee).flatMap((call) =>
        argument === undefined ? call.result : (call.arguments[argument - 1] ?? []),
      ),
    ),
  );
  const flows = project.model.flows(sources, sinks, { budget });
  const place = ({ address, function: fn, kind, name }: FlowStep | Limit): string =>
    `  ${formatAddress(address)} in ${nameOf(project, fn)}: ${kind} ${name}`.trimEnd();
  return [
    `${counted(flows.length, "flow")} from ${counted(sources.length, "source")} to ${counted(sinks.length, "sink")}.`,
    ...flows.flatMap(({ steps }, index) => [`Flow ${index + 1}:`, ...steps.map(place)]),
    ...(flows.limits.length > 0 ? ["The search stopped at:", ...flows.limits.map(place)] : []),
  ].join("\n");
}

function hexRows({ model }: Project, address: string, size: number): string {
  const start = mappedAddress(model, address);
  const { bytes } = readInSegment(model, start, size);
  const rows = Array.from({ length: Math.ceil(bytes.length / BYTES_IN_A_ROW) }, (_, row) => {
    const part = bytes.subarray(row * BYTES_IN_A_ROW, (row + 1) * BYTES_IN_A_ROW);
    return [
      formatAddress(start + BigInt(row * BYTES_IN_A_ROW)),
      part.toString("hex").replace(/..\B/g, "$& "),
      part.toString("latin1").replace(/[^ -~]/g, "."),
    ];
  });
  return columns(["address", "bytes", "text"], rows);
}

export const READING_TOOLS: readonly Tool[] = [
  tool({
    name: "overview",
    description:
      "Start here. What the binary is, its libraries, how many functions and structs it has, where its code starts, and its largest functions and most used structs.",
    input: {},
    advice: "The target must be an executable, a library, an object file or a project's folder.",
    run: (project) =>
      `${project.getArtifact("overview").text}\nproject: ${project.directory ?? "in memory only"}`,
  }),
  tool({
    name: "search",
    description:
      "Finds functions, imports, variables, types, fields, enum constants and strings that hold all the words, in any case, and what lies at an address. The best matches come first. An empty query with a kind lists all of that kind.",
    input: {
      query: z.string().describe('Words such as "login failed", or an address such as "0x8e75"'),
      kind: z
        .enum([
          "function",
          "import",
          "variable",
          "struct",
          "union",
          "enum",
          "typedef",
          "field",
          "constant",
          "string",
        ])
        .optional(),
    },
    advice: "Try fewer or shorter words.",
    run({ model }, { query, kind }) {
      const found = model.search(query).data.filter((row) => kind === undefined || row.kind === kind);
      return found.length === 0 ? "Nothing matches. Try fewer or shorter words." : listMatches(found);
    },
  }),
  tool({
    name: "decompile",
    description:
      "Functions as C, with recovered structs. Names such as sub_1450, a1, v1, struct_849a and field_8 are automatic, and `edit` changes them. `types` gives the structs that the C uses.",
    input: {
      functions: names("The functions").min(1),
      addresses: z.boolean().optional().describe("Whether each line shows its address, for comments"),
    },
    advice: `${FIND_IT} An import has no code; \`calls\` shows how it is used.`,
    run: (project, { functions, addresses }) =>
      project.getArtifact("decompile", functions, { addresses }).text,
  }),
  tool({
    name: "disassemble",
    description: "Functions as machine instructions, with names for what they refer to. Prefer `decompile`.",
    input: { functions: names("The functions").min(1) },
    advice: FIND_IT,
    run: (project, { functions }) => project.getArtifact("disassemble", functions).text,
  }),
  tool({
    name: "uses",
    description:
      "Every call, read, write and address taken of one thing, with the function that makes it, also through tables in data and known indirect calls.",
    input: {
      target: z
        .string()
        .describe(
          'A function, import, variable or struct; a field such as "struct_849a.field_8"; an address; or the whole text of a string, in double quotes',
        ),
    },
    advice: FIND_IT,
    run: (project, { target }) => project.getArtifact("xrefs", [target]).text,
  }),
  tool({
    name: "calls",
    description:
      "Each call to a function or import, with its caller and those of its arguments that are constants, strings or addresses. Others show as ?.",
    input: { callee: z.string().describe("A name or an address") },
    advice: FIND_IT,
    run: (project, { callee }) =>
      columns(
        ["address", "caller", "arguments"],
        callsTo(project, callee).map((call) => [
          formatAddress(call.address),
          nameOf(project, call.caller),
          call.arguments.map(spellArgument).join(", "),
        ]),
      ),
  }),
  tool({
    name: "types",
    description:
      "C declarations of types or functions, with all the types that they need. With `evidence`, the instructions that read and write each field of the structs instead.",
    input: { names: names("Types or functions").min(1), evidence: z.boolean().optional() },
    advice: FIND_IT,
    run: (project, input) => project.getArtifact(input.evidence ? "evidence" : "header", input.names).text,
  }),
  tool({
    name: "data",
    description:
      "Variables with their initial values, as typed C initialisers; for a function, the variables that it names. Or, with `address`, raw bytes as they are loaded.",
    input: {
      names: names("Variables or functions").optional(),
      address: z.string().optional().describe('Where to read bytes, such as "0x4010"'),
      size: z.int().min(1).max(MOST_BYTES).default(128).describe("How many bytes to read there, at most"),
    },
    advice: FIND_IT,
    run: (project, input) =>
      input.address === undefined
        ? project.getArtifact("data", input.names).text
        : hexRows(project, input.address, input.size),
  }),
  tool({
    name: "flows",
    description:
      "Follows data from calls' results or arguments to other calls' arguments, through functions, fields, globals and library copies. As a source, a pointer argument means what the call leaves behind it: {function: 'recv', argument: 2}. Checks on the data are not weighed, so read the C before you trust a flow.",
    input: {
      sources: z.array(callEnd).min(1).max(MOST_NAMES),
      sinks: z.array(callEnd.required()).min(1).max(MOST_NAMES),
      budget: z.int().min(1).max(2_000_000).optional().describe("The most steps to take; 200,000 by default"),
    },
    advice: `${FIND_IT} \`calls\` shows which calls there are.`,
    run: (project, { sources, sinks, budget }) => describeFlows(project, [sources, sinks], budget),
  }),
  tool({
    name: "history",
    description:
      "The edits that people and agents have made, each with its author, its value and what the analysis had said.",
    input: {},
    advice: "Use `overview` to check the project.",
    run: (project) => project.getArtifact("edits").text,
  }),
];
