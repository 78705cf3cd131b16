# The `cfg` artifact. After a change, run `osteon generate`.
version: 1
root_type: ControlFlow
definitions:
  - name: ControlFlow
    type: struct
    doc: The control-flow graphs of some functions' machine code.
    fields:
      - name: Functions
        doc: The functions that were asked for.
        sequence: { type: SortedVector, elementType: FunctionGraph }

  - name: MetaAddress
    type: scalar
    doc: An address in the binary, spelled as in its model. Empty when unset.
    format: address

  - name: FunctionGraph
    type: struct
    doc: One function's blocks.
    key: [Entry]
    fields:
      - name: Entry
        doc: The function's first instruction, and the start of its first block to run.
        type: MetaAddress
      - name: Name
        doc: Its name in C.
        type: string
      - name: Blocks
        doc: The blocks that can run, by address.
        sequence: { type: SortedVector, elementType: Block }

  - name: Block
    type: struct
    doc: Instructions that run one after another. A call ends a block only if it never returns or has a landing pad.
    key: [Start]
    fields:
      - name: Start
        doc: The first instruction.
        type: MetaAddress
      - name: Size
        doc: The number of bytes.
        type: uint32_t
      - name: InstructionCount
        doc: The number of instructions.
        type: uint32_t
      - name: Returns
        doc: Whether it ends with a return instruction.
        type: bool
      - name: Successors
        doc: The blocks that can run next.
        sequence: { type: std::vector, elementType: Edge }
      - name: Calls
        doc: Its calls and tail calls.
        sequence: { type: std::vector, elementType: Call }
      - name: Strings
        doc: The strings that it refers to.
        sequence: { type: std::vector, elementType: StringReference }
      - name: References
        doc: The variables, functions and other addresses that it refers to without calling them.
        sequence: { type: std::vector, elementType: Reference }

  - name: Edge
    type: struct
    doc: A way from one block to another.
    fields:
      - name: Target
        doc: The start of the other block.
        type: MetaAddress
      - name: Kind
        doc: When it is taken.
        type: EdgeKind

  - name: EdgeKind
    type: enum
    doc: When an edge is taken.
    members:
      - name: FallThrough
        doc: The other block comes next in memory, and no jump is taken.
      - name: Jump
        doc: Always.
      - name: Branch
        doc: When a condition holds.
      - name: Case
        doc: When an indirect jump picks it.
      - name: Exception
        doc: When the call that ends the block throws.

  - name: Call
    type: struct
    doc: A call, or a jump to another function.
    fields:
      - name: Address
        doc: The instruction.
        type: MetaAddress
      - name: Callee
        doc: The entry of the function called. Unset for an import, and for a computed destination.
        type: MetaAddress
      - name: Name
        doc: The callee's name in C. Empty for a computed destination.
        type: string
      - name: IsImport
        doc: Whether another library provides the callee.
        type: bool
      - name: IsTail
        doc: Whether the callee returns to this function's caller.
        type: bool
      - name: NeverReturns
        doc: Whether execution never continues after it.
        type: bool

  - name: StringReference
    type: struct
    doc: A use of a string.
    fields:
      - name: Address
        doc: The instruction.
        type: MetaAddress
      - name: Target
        doc: The first byte of the text.
        type: MetaAddress
      - name: Text
        doc: The text.
        type: string

  - name: Reference
    type: struct
    doc: A use of a fixed address.
    fields:
      - name: Address
        doc: The instruction.
        type: MetaAddress
      - name: Target
        doc: The address used. Unset for an import.
        type: MetaAddress
      - name: Name
        doc: What lies there, as C names it, with any offset into it, as in `table+8`. May be empty.
        type: string
      - name: Access
        doc: How it is used.
        type: Access

  - name: Access
    type: enum
    doc: How an instruction uses an address.
    members:
      - name: Address
        doc: It takes the address, or indexes from it.
      - name: Read
        doc: It loads from there.
      - name: Write
        doc: It stores there, perhaps after a load.
