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
  - struct: Function
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: FunctionNames }
  - struct: GlobalVariable
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: VariableNames }
  - struct: TypeDefinition
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: DefinitionNames }
  - struct: StructField
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: FieldNames }
  - struct: BitField
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: BitFieldNames }
  - struct: UnionField
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: UnionFieldNames }
  - struct: Argument
    typescript: { file: base/automatic-names.ts, export: automaticNameMixin }
    python: { file: base/automatic_names.py, export: ArgumentNames }

project:
  - struct: Binary
    typescript: { file: project/binary.ts, export: transactionMixin }
    python: { file: project/artifacts.py, export: TransactionMixin }
  - struct: Binary
    typescript: { file: project/artifacts.ts, export: artifactMixin }
    python: { file: project/artifacts.py, export: ArtifactMixin }
  - struct: Function
    typescript: { file: project/artifacts.ts, export: artifactMixin }
    python: { file: project/artifacts.py, export: ArtifactMixin }
  - struct: TypeDefinition
    typescript: { file: project/artifacts.ts, export: artifactMixin }
    python: { file: project/artifacts.py, export: ArtifactMixin }
  - struct: GlobalVariable
    typescript: { file: project/artifacts.ts, export: artifactMixin }
    python: { file: project/artifacts.py, export: ArtifactMixin }
  - struct: DynamicFunction
    typescript: { file: project/artifacts.ts, export: artifactMixin }
    python: { file: project/artifacts.py, export: ArtifactMixin }
  - struct: Binary
    typescript: { file: project/inquiry.ts, export: programInquiryMixin }
    python: { file: project/inquiry.py, export: ProgramInquiryMixin }
  - struct: Function
    typescript: { file: project/inquiry.ts, export: functionInquiryMixin }
    python: { file: project/inquiry.py, export: FunctionInquiryMixin }
  - struct: Function
    typescript: { file: project/inquiry.ts, export: calleeInquiryMixin }
    python: { file: project/inquiry.py, export: CalleeInquiryMixin }
  - struct: DynamicFunction
    typescript: { file: project/inquiry.ts, export: calleeInquiryMixin }
    python: { file: project/inquiry.py, export: CalleeInquiryMixin }
  - struct: GlobalVariable
    typescript: { file: project/inquiry.ts, export: variableInquiryMixin }
    python: { file: project/inquiry.py, export: VariableInquiryMixin }
  - struct: Function
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }
  - struct: DynamicFunction
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }
  - struct: GlobalVariable
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }
  - struct: ImportedVariable
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }
  - struct: StructField
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }
  - struct: BitField
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }
  - struct: UnionField
    typescript: { file: project/inquiry.ts, export: usesMixin }
    python: { file: project/inquiry.py, export: UsesMixin }

artifacts: ../schema/artifacts.yml
