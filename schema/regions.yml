# The `regions` artifact. After a change, run `osteon generate`.
version: 1
root_type: Regions
definitions:
  - name: Regions
    type: struct
    doc: The single-entry, single-exit regions of some functions' optimised IR.
    fields:
      - name: Functions
        doc: The functions that were asked for.
        sequence: { type: SortedVector, elementType: FunctionRegions }

  - name: MetaAddress
    type: scalar
    doc: An address in the binary, spelled as in its model. Empty when unset.
    format: address

  - name: FunctionRegions
    type: struct
    doc: One function's blocks and region tree. Both are numbered from 0, and refer to each other by index.
    key: [Entry]
    fields:
      - name: Entry
        doc: The function's first instruction.
        type: MetaAddress
      - name: Name
        doc: Its name in the model or, if it has none, as in `sub_9000`.
        type: string
      - name: Failure
        doc: Why it could not be lifted, if it could not. It then has no blocks.
        type: string
      - name: Blocks
        doc: Its basic blocks, numbered as in the `ir` artifact. Block 0 is the entry.
        sequence: { type: SortedVector, elementType: Block }
      - name: Regions
        doc: Its regions, each before those inside it. Region 0 is the whole function.
        sequence: { type: SortedVector, elementType: Region }

  - name: Block
    type: struct
    doc: Instructions that run one after the other.
    key: [Index]
    fields:
      - name: Index
        doc: Its number.
        type: uint32_t
      - name: Address
        doc: The machine instruction that it starts at.
        type: MetaAddress
      - name: Successors
        doc: The blocks that it leads to. A branch's first is for true, and a switch's for the default.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: Instructions
        doc: Its IR instructions, in order.
        sequence: { type: std::vector, elementType: Instruction }

  - name: Instruction
    type: struct
    doc: An IR instruction.
    fields:
      - name: Opcode
        doc: As the IR's text form spells it, such as `load`, `add` or `call`.
        type: string
      - name: Address
        doc: The machine instruction that it came from.
        type: MetaAddress
      - name: Callee
        doc: The name of the function, import or intrinsic that it calls. Empty for an indirect call.
        type: string
      - name: CalleeEntry
        doc: The callee's entry, if it is one of the binary's own functions.
        type: MetaAddress

  - name: Region
    type: struct
    doc: >-
      Blocks that are entered at one block and left towards one other, and that are not a sequence of
      smaller regions.
    key: [Index]
    fields:
      - name: Index
        doc: Its number.
        type: uint32_t
      - name: Kind
        doc: What sort of control flow it is.
        type: RegionKind
      - name: LoopForm
        doc: For a loop, where it is tested.
        type: LoopForm
      - name: EntryBlock
        doc: Its first block.
        type: uint32_t
      - name: ExitBlock
        doc: The block after it, which is not part of it; -1 for the whole function.
        type: int32_t
        default: -1
      - name: Parent
        doc: The region around it; -1 for the whole function.
        type: int32_t
        default: -1
      - name: Children
        doc: The regions directly inside it.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: OwnBlocks
        doc: Its blocks that are in no child.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: Condition
        doc: The blocks that decide an if (several for `&&` and `||`), a switch, or a loop's next round.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: Then
        doc: What an if runs when its last test holds.
        sequence: { type: std::vector, elementType: Element }
      - name: Otherwise
        doc: What an if runs when it does not.
        sequence: { type: std::vector, elementType: Element }
      - name: Arms
        doc: What a switch runs for each successor of its block.
        sequence: { type: std::vector, elementType: Sequence }
      - name: Body
        doc: All of a loop but its test, or all of a function or an unstructured region, as sequences.
        sequence: { type: std::vector, elementType: Sequence }

  - name: Sequence
    type: struct
    doc: Blocks and regions that always run one after the other.
    fields:
      - name: Elements
        doc: In order.
        sequence: { type: std::vector, elementType: Element }

  - name: Element
    type: struct
    doc: A block or a region, as a part of the region around it.
    fields:
      - name: IsRegion
        doc: Whether `Index` numbers a region, and not a block.
        type: bool
      - name: Index
        doc: Its number.
        type: uint32_t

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

  - name: LoopForm
    type: enum
    doc: Where a loop is tested.
    members:
      - name: While
        doc: At its top, or only in its middle.
      - name: DoWhile
        doc: At its bottom.
      - name: For
        doc: At its top, on a counter that steps by a constant.
