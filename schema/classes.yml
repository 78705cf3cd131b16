# The data of the `classes` artifact. After a change, run `osteon generate`.
version: 1
root_type: Classes
definitions:
  - name: Classes
    type: struct
    doc: C++ classes, with their bases, vtables and methods.
    fields:
      - name: Classes
        doc: Those that were asked for, by name.
        sequence: { type: std::vector, elementType: ClassSummary }
        const: true

  - name: ClassSummary
    type: struct
    doc: One class.
    key: [Name]
    fields:
      - name: Name
        doc: That of its struct, with its namespace.
        type: string
        const: true
      - name: Size
        doc: The size of its struct, which may end before the class does. 0 if it has none.
        type: uint64_t
        const: true
      - name: TypePath
        doc: The path of that struct in the model.
        type: string
        const: true
      - name: TypeInfo
        doc: The address of its RTTI, or 0.
        type: uint64_t
        const: true
      - name: IsImported
        doc: Whether another library defines it, so that its own bases are unknown.
        type: bool
        const: true
      - name: Bases
        doc: Its direct bases, in the order of the source.
        sequence: { type: std::vector, elementType: BaseSummary }
        const: true
      - name: Derived
        doc: The names of the classes that have it as a direct base.
        sequence: { type: std::vector, elementType: string }
        const: true
      - name: Vtables
        doc: By their offset in the object.
        sequence: { type: std::vector, elementType: VtableSummary }
        const: true
      - name: Methods
        doc: Its own functions, by address.
        sequence: { type: std::vector, elementType: MethodSummary }
        const: true

  - name: BaseSummary
    type: struct
    doc: A class that another derives from.
    fields:
      - name: Name
        doc: The base's name.
        type: string
        const: true
      - name: Offset
        doc: Where it lies in a complete object, or -1 for a virtual base whose place is unknown.
        type: int64_t
        const: true
      - name: IsVirtual
        doc: Whether all that derive from it share one copy.
        type: bool
        const: true

  - name: VtableSummary
    type: struct
    doc: A table of virtual functions.
    key: [Address]
    fields:
      - name: Address
        doc: Its first slot.
        type: uint64_t
        const: true
      - name: Offset
        doc: Where the pointer to it lies in the object.
        type: uint32_t
        const: true
      - name: Base
        doc: The base that lies there, unless the offset is 0.
        type: string
        const: true
      - name: Slots
        doc: In order.
        sequence: { type: std::vector, elementType: SlotSummary }
        const: true

  - name: SlotSummary
    type: struct
    doc: One entry of a vtable.
    key: [Index]
    fields:
      - name: Index
        doc: Its position, from 0.
        type: uint32_t
        const: true
      - name: Name
        doc: That of its field in the vtable's struct, if there is one.
        type: string
        const: true
      - name: Target
        doc: The entry of its function; 0 for an import, or an empty slot.
        type: uint64_t
        const: true
      - name: Function
        doc: That function's or import's name in C.
        type: string
        const: true
      - name: IsPure
        doc: Whether the class leaves it to those that derive from it.
        type: bool
        const: true

  - name: MethodSummary
    type: struct
    doc: A function that belongs to a class.
    key: [Entry]
    fields:
      - name: Entry
        doc: Its first instruction.
        type: uint64_t
        const: true
      - name: Name
        doc: Its name in C.
        type: string
        const: true
      - name: Role
        doc: One of the model's `MethodRole`s, such as `Constructor`.
        type: string
        const: true
