# The mixins of schema/code.yml. After a change, run `osteon generate`.
base:
  - struct: FunctionCode
    typescript: { file: code.ts, export: functionCodeMixin }
    python: { file: code.py, export: FunctionCodeMixin }
  - struct: Block
    typescript: { file: code.ts, export: blockMixin }
    python: { file: code.py, export: BlockMixin }
  - struct: SwitchCase
    typescript: { file: code.ts, export: switchCaseMixin }
    python: { file: code.py, export: SwitchCaseMixin }
  - struct: Value
    typescript: { file: code.ts, export: valueMixin }
    python: { file: code.py, export: ValueMixin }
  - struct: FunctionCode
    typescript: { file: regions.ts, export: structureMixin }
    python: { file: regions.py, export: StructureMixin }
  - struct: Region
    typescript: { file: regions.ts, export: regionMixin }
    python: { file: regions.py, export: RegionMixin }
