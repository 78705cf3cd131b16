# The `code` artifact. Values refer to each other by index, and to the model by path. After a change, run `osteon generate`.
version: 1
root_type: Code
definitions:
  - name: Code
    type: struct
    doc: The optimised IR of some functions, with the types that their C has.
    fields:
      - name: Functions
        doc: The functions that were asked for.
        sequence: { type: std::vector, elementType: FunctionCode }
        const: true

  - name: FunctionCode
    type: struct
    doc: One function in SSA form.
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
      - name: Failure
        doc: Why it could not be lifted, if it could not. It then has nothing else.
        type: string
        const: true
      - name: Blocks
        doc: Its basic blocks, numbered as in the `ir` artifact. Block 0 is the entry.
        sequence: { type: std::vector, elementType: Block }
        const: true
      - name: Values
        doc: Its parameters, then its instructions, then the constants and addresses that those use.
        sequence: { type: std::vector, elementType: Value }
        const: true
      - name: Regions
        doc: Its regions, each before those inside it. Region 0 is the whole function.
        sequence: { type: std::vector, elementType: Region }
        const: true
      - name: StructuredOrder
        doc: The blocks in a reverse post-order in which each loop's are consecutive.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true

  - name: Region
    type: struct
    doc: >-
      Blocks that are entered at one block and left towards one other, and that are not a sequence of
      smaller regions. The `regions` artifact has their parts too.
    key: [Index]
    fields:
      - name: Index
        doc: Its position in `Regions`.
        type: uint32_t
        const: true
      - name: Kind
        doc: What sort of control flow it is.
        type: RegionKind
        const: true
      - name: EntryIndex
        doc: Its first block.
        type: uint32_t
        const: true
      - name: ExitIndex
        doc: The block after it, unless it is the whole function.
        type: uint32_t
        optional: true
        const: true
      - name: ParentIndex
        doc: The region around it, unless it is the whole function.
        type: uint32_t
        optional: true
        const: true
      - name: ChildIndices
        doc: The regions directly inside it.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: OwnBlockIndices
        doc: Its blocks that are in no child.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true

  - name: RegionKind
    type: enum
    doc: What sort of control flow a region is.
    members:
      - name: Function
        doc: The whole function.
      - name: If
      - name: Switch
      - name: Loop
        doc: Control returns to its entry from within.
      - name: Unstructured
        doc: None of the others.

  - name: Block
    type: struct
    doc: Instructions that run one after the other.
    key: [Index]
    fields:
      - name: Index
        doc: Its position in `Blocks`.
        type: uint32_t
        const: true
      - name: Address
        doc: The machine instruction that it starts at.
        type: uint64_t
        optional: true
        const: true
      - name: ValueIndices
        doc: Its instructions, in order.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: PredecessorIndices
        doc: The blocks that lead to it, in the order of each phi's operands.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: SuccessorIndices
        doc: The blocks that it leads to. A branch's first is for true, and a switch's for the default.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: Cases
        doc: If it ends in a switch, the cases.
        sequence: { type: std::vector, elementType: SwitchCase }
        const: true

  - name: SwitchCase
    type: struct
    doc: Where a switch goes for one value.
    fields:
      - name: Constant
        doc: The value, read as signed.
        type: int64_t
        const: true
      - name: BlockIndex
        doc: The block that it leads to.
        type: uint32_t
        const: true

  - name: Value
    type: struct
    doc: A parameter, an instruction, a constant or an address.
    key: [Index]
    fields:
      - name: Index
        doc: Its position in `Values`.
        type: uint32_t
        const: true
      - name: Opcode
        doc: As the IR's text form spells it, such as `param`, `const`, `global`, `load` or `call`.
        type: string
        const: true
      - name: Type
        doc: Its recovered type, as C spells it. Empty if it gives no value.
        type: string
        const: true
      - name: Size
        doc: The size of the value in bytes.
        type: uint32_t
        const: true
      - name: Address
        doc: The machine instruction that it came from.
        type: uint64_t
        optional: true
        const: true
      - name: BlockIndex
        doc: The block that holds it, if it is an instruction.
        type: uint32_t
        optional: true
        const: true
      - name: OperandIndices
        doc: Its operands. A call's first is what it calls.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: UserIndices
        doc: The instructions that have it as an operand, each once.
        sequence: { type: std::vector, elementType: uint32_t }
        const: true
      - name: ArgumentIndices
        doc: For a call, its arguments in C's order; -1 for one that the code does not set.
        sequence: { type: std::vector, elementType: int32_t }
        const: true
      - name: Name
        doc: The name of a parameter or an intrinsic, or of what it calls or points into.
        type: string
        const: true
      - name: Constant
        doc: The number, if it is an integer constant. It is negative only if its type is signed.
        type: int128_t
        optional: true
        const: true
      - name: Real
        doc: The number, if it is a floating-point constant.
        type: double
        optional: true
        const: true
      - name: String
        doc: The text, if it points to a string that the program cannot change.
        type: string
        optional: true
        const: true
      - name: Target
        doc: The address, if it is a fixed one in the binary.
        type: uint64_t
        optional: true
        const: true
      - name: Offset
        doc: The offset of a `frame` or an `import`, the number of a `result`, or a `memcopy`'s element size.
        type: int64_t
        const: true
      - name: EntityPath
        doc: The function, import or variable that it calls or points into.
        type: string
        const: true
      - name: DefinitionPath
        doc: The definition that its type is, or points to.
        type: string
        const: true
      - name: FieldPaths
        doc: The fields that it reads, writes or passes the address of, and after them those around these.
        sequence: { type: std::vector, elementType: string }
        const: true
