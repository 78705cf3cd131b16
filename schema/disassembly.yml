# The data of the `disassemble` artifact. After a change, run `osteon generate`.
version: 1
root_type: Disassembly
definitions:
  - name: Disassembly
    type: struct
    doc: The machine code of some functions.
    fields:
      - name: Functions
        doc: The functions that were asked for.
        sequence: { type: std::vector, elementType: FunctionDisassembly }
        const: true

  - name: FunctionDisassembly
    type: struct
    doc: One function's machine code.
    key: [Entry]
    fields:
      - name: Entry
        doc: The function's first instruction.
        type: uint64_t
        const: true
      - name: Name
        doc: Its name in C.
        type: string
        const: true
      - name: Instructions
        doc: In the order of their addresses.
        sequence: { type: std::vector, elementType: Instruction }
        const: true

  - name: Instruction
    type: struct
    doc: A machine instruction.
    key: [Address]
    fields:
      - name: Address
        doc: Where it starts.
        type: uint64_t
        const: true
      - name: Size
        doc: Its length in bytes.
        type: uint32_t
        const: true
      - name: Hex
        doc: Its bytes, as hexadecimal digits.
        type: string
        const: true
      - name: Text
        doc: Its assembly.
        type: string
        const: true
      - name: Mnemonic
        doc: The first word of that.
        type: string
        const: true
      - name: Flow
        doc: One of `next`, `jump`, `branch`, `indirect-jump`, `call`, `indirect-call`, `return`, `trap` and `invalid`.
        type: string
        const: true
      - name: Successors
        doc: Where control can go next within the function.
        sequence: { type: std::vector, elementType: uint64_t }
        const: true
      - name: Targets
        doc: The addresses in the binary that it calls or refers to.
        sequence: { type: std::vector, elementType: uint64_t }
        const: true
      - name: EntityPaths
        doc: The functions, imports and variables that it calls or refers to.
        sequence: { type: std::vector, elementType: string }
        const: true
      - name: Notes
        doc: What the listing says of it, its comment included.
        sequence: { type: std::vector, elementType: string }
        const: true
