# The `evidence` artifact. After a change, run `osteon generate`.
version: 1
root_type: Evidence
definitions:
  - name: Evidence
    type: struct
    doc: The instructions that read and write the fields of some structs and unions.
    fields:
      - name: Types
        doc: The structs and unions that were asked for.
        sequence: { type: SortedVector, elementType: TypeEvidence }

  - name: MetaAddress
    type: scalar
    doc: An address in the binary, spelled as in its model. Empty when unset.
    format: address

  - name: TypeEvidence
    type: struct
    doc: The accesses to one struct or union.
    key: [ID]
    fields:
      - name: ID
        doc: The definition's ID in the binary's model.
        type: uint64_t
      - name: Name
        doc: Its name in C.
        type: string
      - name: Fields
        doc: Each of its fields, also those that no instruction touches.
        sequence: { type: SortedVector, elementType: FieldEvidence }
      - name: Parameters
        doc: With the option `reasons`, the parameters that point to it, and why they do.
        sequence: { type: std::vector, elementType: Parameter }

  - name: Parameter
    type: struct
    doc: A parameter, and another to which data flow or likeness ties it. Following those leads from any to the first.
    fields:
      - name: Function
        doc: The entry of its function.
        type: MetaAddress
      - name: Index
        doc: Its position among the prototype's arguments, from 0.
        type: uint32_t
      - name: JoinedFunction
        doc: The other's function. Empty for the first, and for one that only a declaration, a slot or an edit ties.
        type: MetaAddress
      - name: JoinedIndex
        doc: The other's position.
        type: uint32_t
      - name: Reasons
        doc: The joins on the way from this one to the other. Several of one kind in a row count once.
        sequence: { type: std::vector, elementType: Reason }

  - name: Reason
    type: enum
    doc: Why two values have one type.
    members:
      - name: Declared
        doc: A declaration or a user's step says so.
      - name: Argument
        doc: One is passed as the other.
      - name: Result
        doc: One is returned as the other.
      - name: Choice
        doc: They meet in a phi.
      - name: Field
        doc: One field holds both.
      - name: Variable
        doc: One global variable holds both.
      - name: FrameSlot
        doc: One slot of a frame holds both.
      - name: Member
        doc: Both are the address of one member or variable.
      - name: Element
        doc: They point to elements of one array.
      - name: Nested
        doc: One is in a field of a member, and the other in the same bytes of the struct around it.
      - name: Slot
        doc: They are one argument, or the result, of functions that one pointer may call.
      - name: Copy
        doc: One is copied to the other as a block.
      - name: Table
        doc: They are tables with the same function in the same place.
      - name: Method
        doc: One holds a function in a field, and the other is that function's first parameter.
      - name: Likeness
        doc: Their fields are alike, and so are the functions around them.
      - name: Class
        doc: A vtable, a constructor or a symbol shows that both point to one C++ class.

  - name: FieldEvidence
    type: struct
    doc: The accesses to one field, or to anything inside it.
    key: [Index]
    fields:
      - name: Index
        doc: Its position among the definition's `Fields`, from 0.
        type: uint32_t
      - name: Offset
        doc: Its distance in bytes from the start of the struct.
        type: uint64_t
      - name: Name
        doc: Its name in C.
        type: string
      - name: Accesses
        doc: The accesses, in the order of their addresses.
        sequence: { type: std::vector, elementType: Access }

  - name: Access
    type: struct
    doc: One instruction's use of a field.
    fields:
      - name: Address
        doc: The instruction.
        type: MetaAddress
      - name: Function
        doc: The entry of the function that holds the instruction.
        type: MetaAddress
      - name: Kind
        doc: What it does.
        type: AccessKind
      - name: Size
        doc: How many bytes it moves, which may be more than the field's; 0 if it only passes the address.
        type: uint32_t

  - name: AccessKind
    type: enum
    doc: What an instruction does with a field.
    members:
      - name: Read
        doc: It loads from it.
      - name: Write
        doc: It stores into it.
      - name: Address
        doc: It passes, stores or returns its address.
