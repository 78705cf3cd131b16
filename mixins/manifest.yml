# Which export of which file is mixed into which struct of schema/model.yml. Paths are relative to this
# file. After a change, run `osteon generate`.
base:
  - struct: Binary
    typescript: { file: base/binary.ts, export: binaryMixin }
    python: { file: base/binary.py, export: BinaryMixin }
  - struct: Function
    typescript: { file: base/function.ts, export: functionMixin }
    python: { file: base/function.py, export: FunctionMixin }
  - struct: Type
    typescript: { file: base/sizes.ts, export: sizeMixin }
    python: { file: base/sizes.py, export: SizeMixin }
  - struct: TypeDefinition
    typescript: { file: base/sizes.ts, export: sizeMixin }
    python: { file: base/sizes.py, export: SizeMixin }
  - struct: StructDefinition
    typescript: { file: base/struct.ts, export: structMixin }
    python: { file: base/struct_layout.py, export: StructMixin }

project:
  - struct: Binary
    typescript: { file: project/binary.ts, export: transactionMixin }
  - struct: Binary
    typescript: { file: project/artifacts.ts, export: artifactMixin }
  - struct: Function
    typescript: { file: project/artifacts.ts, export: artifactMixin }
  - struct: TypeDefinition
    typescript: { file: project/artifacts.ts, export: artifactMixin }
  - struct: GlobalVariable
    typescript: { file: project/artifacts.ts, export: artifactMixin }
  - struct: DynamicFunction
    typescript: { file: project/artifacts.ts, export: artifactMixin }

artifacts: ../schema/artifacts.yml
