# The graph that layout analysis works on. After a change, run `osteon generate`.
version: 1
root_type: LayoutGraph
definitions:
  - name: LayoutGraph
    type: struct
    doc: What is known so far of the memory that a binary's pointers lead to.
    fields:
      - name: Nodes
        doc: One for each set of values that are known to point to one type.
        sequence: { type: SortedVector, elementType: Node }
      - name: Equalities
        doc: The data flow between nodes that are still apart.
        sequence: { type: std::vector, elementType: Equality }

  - name: Node
    type: struct
    doc: The memory that some values point to.
    key: [ID]
    fields:
      - name: ID
        doc: Its number, which holds until the next step. A new node takes any that is free.
        type: uint32_t
      - name: Uses
        doc: >-
          The parameters and results among its values, as in `0x9000(1)` for the second argument register
          of the function at 0x9000, `0x9000(result)` and `malloc(result)`. Changes are ignored.
        sequence: { type: std::vector, elementType: string }
      - name: Role
        doc: What sort of memory it is. Changes are ignored, and so are all changes to a `Declared` node.
        type: Role
      - name: Size
        doc: Its size in bytes, or 0 if that is not known.
        type: uint32_t
      - name: Limit
        doc: A size that it cannot exceed, or 0.
        type: uint32_t
      - name: Period
        doc: For an array's element, the size modulo which offsets count; otherwise 0.
        type: uint32_t
      - name: Instances
        doc: What it contains, by offset.
        sequence: { type: std::vector, elementType: Instance }
      - name: Slots
        doc: >-
          For a function, its result (offset -1) and arguments. Offsets count integer registers and then
          stack words from 0, and vector registers from 65536.
        sequence: { type: std::vector, elementType: Instance }

  - name: Role
    type: enum
    doc: What sort of memory a node is.
    members:
      - name: Inferred
        doc: It becomes a struct, a scalar or a prototype.
      - name: Declared
        doc: Its type comes from debug info, the C library or the user.
      - name: Area
        doc: A stack frame, or the binary's data with offsets from its first segment.

  - name: Instance
    type: struct
    doc: An instance edge. A node holds a scalar or another node at `Offset + Stride * i`.
    fields:
      - name: Offset
        doc: In bytes.
        type: int32_t
      - name: Size
        doc: The scalar's size in bytes, or 0 where a node is embedded.
        type: uint8_t
      - name: Stride
        doc: The distance between elements, or 0 if it is not indexed.
        type: uint32_t
      - name: Count
        doc: The number of elements, once `find-arrays` has run; 0 for an array without an end.
        type: uint32_t
        default: 1
      - name: Accesses
        doc: How many functions show it; 0 if only a container, a member or a copy does.
        type: uint32_t
      - name: Traits
        doc: What those show.
        sequence: { type: SortedVector, elementType: Trait }
      - name: Targets
        doc: >-
          The IDs of the nodes that are embedded here or, as pointer edges, that the scalar points to.
          `merge-flows` makes one of several.
        sequence: { type: std::vector, elementType: uint32_t }
      - name: IsPolymorphic
        doc: Whether its targets have different types, and stay apart.
        type: bool

  - name: Trait
    type: enum
    doc: Something that the code shows of a scalar.
    members:
      - name: Signed
      - name: Unsigned
      - name: Float
      - name: Number
        doc: It is computed with, in a way that pointers are not.
      - name: Pointer
      - name: Text
        doc: It is a character of a string.
      - name: Read
      - name: Write
      - name: Firm
        doc: The size is the field's own. That of a copy or of a constant store may not be.
      - name: Bits
        doc: Some bits of it are tested or changed.
      - name: Integer
        doc: An instruction reads or writes it as an integer, and not merely as bits.
      - name: Tag
        doc: The code switches on it.
      - name: Boundary
        doc: No variable of an area runs across this offset.

  - name: Equality
    type: struct
    doc: An equality edge. A value of one node becomes a value of another, so they may have one type.
    fields:
      - name: From
        doc: The ID of the node where the value comes from.
        type: uint32_t
      - name: To
        doc: The ID of the node where it goes.
        type: uint32_t
      - name: IsCertain
        doc: Set this to merge the two at once, with no test.
        type: bool
