# Which export of which file is mixed into which struct of schema/model.yml. Paths are relative to this
# file. After a change, run `osteon generate`.
base:
  - struct: Binary
    typescript: { file: base/binary.ts, export: binaryMixin }
  - struct: Function
    typescript: { file: base/function.ts, export: functionMixin }
  - struct: Type
    typescript: { file: base/sizes.ts, export: sizeMixin }
  - struct: TypeDefinition
    typescript: { file: base/sizes.ts, export: sizeMixin }
  - struct: StructDefinition
    typescript: { file: base/struct.ts, export: structMixin }
