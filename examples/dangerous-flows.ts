// Follows input from the network, files and the environment to commands and unbounded copies.
//   npx tsx examples/dangerous-flows.ts <project or binary>
import { Project } from "osteon/project";

const { model } = await Project.open(process.argv[2]);
const argumentsOf = (name: string, position: number) =>
  model.callsTo(name).map((call) => call.arguments[position]);
const sources = [
  ...model.callsTo("getenv").map((call) => call.result),
  ...argumentsOf("recv", 1),
  ...argumentsOf("read", 1),
];
const sinks = [...argumentsOf("system", 0), ...argumentsOf("memcpy", 2), ...argumentsOf("strcpy", 1)];

for (const { steps } of model.flows(sources, sinks)) {
  console.log(`${steps[0].name} -> ${steps[steps.length - 1].name}`);
  for (const { address, function: fn, kind, name } of steps)
    console.log(
      `  0x${address.toString(16)} in ${fn.name || fn.automaticNames()[0]}: ${kind} ${name}`.trimEnd(),
    );
}
