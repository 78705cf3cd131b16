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
