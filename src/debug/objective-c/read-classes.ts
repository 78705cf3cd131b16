// The types that the Objective-C runtime knows: a struct for each class, and a prototype for each method.
import type { ObjectiveCClass } from "../../binary/tables.ts";
import { present } from "../../support/errors.ts";
import { alignUp } from "../../support/numbers.ts";
import { type DebugInfo, type DebugSymbol, settleDebugInfo } from "../debug-info.ts";
import { DEFINED, memberOf, newTypeShape, plain, spellBytes } from "../types/shape.ts";
import { TypeGraph } from "../types/type-graph.ts";
import { EncodingReader, pointerTo, WORD } from "./encodings.ts";

const MAX_DEPTH = 16;

export function readClasses(classes: readonly ObjectiveCClass[]): DebugInfo {
  const graph = new TypeGraph();
  const defined = new Map(classes.flatMap((each) => (each.size > 0 ? [[each.name, each]] : [])));
  const nodes = new Map([...defined.keys()].map((name) => [name, graph.reserve()]));
  const encodings = new EncodingReader(graph, nodes);

  const sizeOf = ({ size }: ObjectiveCClass) => alignUp(size, WORD);
  const fieldsOf = ({ size, variables }: ObjectiveCClass) =>
    variables.flatMap((variable) => {
      // Bit-fields share their bytes, and say nothing of which bits are theirs.
      if (variable.encoding.startsWith("b") || variable.size === 0 || variable.offset + variable.size > size)
        return [];
      const [type] = encodings.read(variable.encoding) ?? [];
      return memberOf(
        type?.size === variable.size ? type : plain(spellBytes(variable.size)),
        variable.name,
        8 * variable.offset,
      );
    });

  for (const [name, each] of defined) {
    let members = fieldsOf(each);
    const roomBefore = () => (members.at(0)?.bitOffset ?? 8 * sizeOf(each)) / 8;
    // A class may put its variables in the padding at the end of its superclass, whose fields it then repeats.
    let base = defined.get(each.superclass);
    for (let depth = 0; base && sizeOf(base) > roomBefore(); depth++) {
      const isSound = depth < MAX_DEPTH && base.size <= roomBefore();
      if (isSound) members = [...fieldsOf(base), ...members];
      base = isSound ? defined.get(base.superclass) : undefined;
    }
    if (base)
      members.unshift(
        memberOf({ spelling: DEFINED, definition: present(nodes.get(base.name)) }, "base", 0, 0, true),
      );
    else if (roomBefore() >= WORD) members.unshift(memberOf(encodings.handle("#"), "isa"));
    graph.define(
      present(nodes.get(name)),
      newTypeShape("struct", { name, size: sizeOf(each), members, passing: "c" }),
    );
  }

  const functions = classes.flatMap(({ name: className, methods }) =>
    methods.flatMap(({ address, encoding, isOfClass }): DebugSymbol | [] => {
      const types = encodings.read(encoding);
      const isPassable = types?.every(
        ({ size, spelling }, index) => (size > 0 || (size === 0 && index === 0)) && !spelling.startsWith("["),
      );
      if (!types || !isPassable || types.length < 3) return [];
      const definition = nodes.get(className);
      const instance = definition === undefined ? types[1] : pointerTo({ spelling: DEFINED, definition });
      const members = types.map((type) => memberOf(type));
      members[1] = memberOf(isOfClass ? encodings.handle("#") : instance, "self");
      members[2].name = "_cmd";
      return {
        name: "",
        symbolName: "",
        address,
        otherParts: [],
        isThreadLocal: false,
        isInstance: false,
        mayLackParameters: false,
        isNoReturn: false,
        shape: graph.add(newTypeShape("prototype", { members })),
        locals: [],
      };
    }),
  );
  return settleDebugInfo(graph, functions, [], { pointerSize: WORD, lowersClasses: false });
}
