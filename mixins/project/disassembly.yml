# The mixins of schema/disassembly.yml. After a change, run `osteon generate`.
base:
  - struct: Instruction
    typescript: { file: disassembly.ts, export: instructionMixin }
    python: { file: disassembly.py, export: InstructionMixin }
