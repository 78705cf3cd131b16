/** The reference page of a schema, in Markdown. */
import { readFileSync } from "node:fs";
import Handlebars from "handlebars";
import { packagePath } from "../../src/support/package-path.ts";
import { fullDoc } from "../docs.ts";
import type { ResolvedField, ResolvedModel, ResolvedStruct, ResolvedType, Typing } from "../resolved.ts";

export function generateReference(model: ResolvedModel, note: string): string {
  const template = readFileSync(packagePath("generator", "reference", "reference.hbs"), "utf8");
  return Handlebars.compile(template, { noEscape: true })({
    note: prose(note),
    version: model.version,
    root: model.root.names.wire,
    rootAnchor: anchor(model.root.names.wire),
    structs: model.structs.map((struct) => structView(struct, model)),
    enums: model.enums.map((each) => ({
      name: each.names.wire,
      doc: prose(fullDoc(each)),
      members: each.members.map((member) => ({
        name: member.names.wire,
        value: member.value === undefined ? "" : ` = ${member.value}`,
        doc: prose(fullDoc(member)),
      })),
    })),
    scalars: model.scalars.map((each) => ({ name: each.names.wire, doc: prose(fullDoc(each)) })),
  });
}

/** One line that can stand in a table's cell. Code spans keep their meaning; other markup is shown as text. */
function prose(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ");
  const pieces = line.split(/((?<!`)`[^`]+`(?!`))/);
  const escaped = pieces.map((piece, at) =>
    at % 2 === 1 ? piece.replaceAll("|", "\\|") : piece.replace(/[\\|<>[\]`#*&~]/g, "\\$&"),
  );
  return escaped.join("");
}

const anchor = (name: string): string => name.toLowerCase().replaceAll(":", "");

function link(type: ResolvedType): string {
  return "name" in type ? `\`${type.name}\`` : `[${type.names.wire}](#${anchor(type.names.wire)})`;
}

const SHAPES: Record<Typing["shape"], string> = {
  scalar: "",
  kind: "",
  embedded: "",
  polymorphic: "",
  reference: "reference to ",
  keyed: "keyed list of ",
  positional: "list of ",
  references: "list of references to ",
  map: "map from ",
};

function typingText({ shape, type, constraints: { minimum, maximum, pattern }, entry }: Typing): string {
  if (entry) return `${SHAPES[shape]}${typingText(entry.key)} to ${typingText(entry.value)}`;
  const limits = [
    minimum !== undefined && `at least ${minimum}`,
    maximum !== undefined && `at most ${maximum}`,
    pattern !== undefined && `matching ${prose(pattern.includes("`") ? pattern : `\`${pattern}\``)}`,
  ];
  return [SHAPES[shape] + link(type), ...limits.filter(Boolean)].join(", ");
}

function presenceText({ shape, isOptional, isRequired }: ResolvedField): string {
  return isRequired ? "required " : isOptional || shape === "polymorphic" ? "optional " : "";
}

function structView(struct: ResolvedStruct, { project }: ResolvedModel): object {
  const facts = [
    struct.parent && `Has the fields of ${link(struct.parent)} too.`,
    struct.abstract && `Its \`Kind\` is one of ${struct.concrete.map(link).join(", ")}.`,
    struct.key.length > 0 && `Key: ${struct.key.map(({ names }) => `\`${names.wire}\``).join(", ")}.`,
  ];
  return {
    name: struct.names.wire,
    doc: prose(fullDoc(struct)),
    facts: facts.filter(Boolean).join(" "),
    fields: struct.ownFields.map((field) => ({
      names: field.names,
      type: `${field.isConst ? "constant " : ""}${presenceText(field)}${typingText(field)}`,
      default: field.default && !field.isOptional && !field.isRequired ? prose(String(field.default)) : "",
      doc: prose(fullDoc(field)),
    })),
    accessors: project?.accessors
      .filter((accessor) => accessor.struct === struct)
      .map(({ names, doc }) => ({ names, doc: prose(doc) })),
  };
}
